"""The simulated chain as a source, for the demo's board and for its standby job."""

import time
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from datasource.clock import ScriptedClock
from datasource.connections.source import Source
from datasource.days.made import MadeDays
from datasource.decode.rows import Decoding
from datasource.feed.feed import Feed, Routes
from datasource.feed.opening import open_feed
from datasource.health import Rules
from indicators.model.business import Business
from indicators.model.contract import RouteName
from pipeline.embedded.database import results_database
from pipeline.lab.simulator.chain import BUSINESS, build_chain
from pipeline.lab.simulator.history import past_books
from pipeline.lab.simulator.names import ENGLISH, Names

# Quicker than the defaults, so that nobody waits a minute to watch a failover.
_RULES = Rules(stale_after=6, failback_after=6, start_after=1)


def simulated_feed(
    folder: Path,
    opening: datetime,
    started: float,
    poll_every: float,
    names: Names = ENGLISH,
    seed: int | None = None,
) -> Feed:
    """Given its `seed`, it also has the chain's days before the opening."""
    business = replace(
        BUSINESS,
        name=names.of(BUSINESS.name) if BUSINESS.campaign_on(opening.date()) else Business.name,
        campaigns=tuple(replace(each, name=names.of(each.name)) for each in BUSINESS.campaigns),
        events=tuple(replace(each, name=names.of(each.name)) for each in BUSINESS.events),
    )
    instant = business.calendar.instant(opening)
    clock = ScriptedClock(lambda: instant + round((time.time() - started) * 1000))
    source = Source(business, database=results_database(folder), rules=_RULES, poll_every=poll_every)
    decoding = Decoding(business.calendar, clock)
    books = None if seed is None else partial(past_books, build_chain(seed), seed, decoding.catalog)
    past = (
        Routes(made=MadeDays(RouteName.TABLES, books, decoding), made_before=opening.date())
        if books
        else None
    )
    return open_feed(source, clock, decoding, others=past)
