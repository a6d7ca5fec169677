"""The simulated chain as a source, for the demo's board and for its standby job."""

import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from datasource.feed.clock import ScriptedClock
from datasource.feed.feed import Feed
from datasource.feed.health import Rules
from datasource.feed.opening import open_feed
from datasource.feed.source import Source
from indicators.model.business import Business
from pipeline.embedded.database import results_database
from pipeline.lab.simulator.chain import BUSINESS
from pipeline.lab.simulator.names import ENGLISH, Names

# Quicker than the defaults, so that nobody waits a minute to watch a failover.
_RULES = Rules(stale_after=6, failback_after=6, start_after=1)


def simulated_feed(
    folder: Path, opening: datetime, started: float, poll_every: float, names: Names = ENGLISH
) -> Feed:
    business = replace(
        BUSINESS,
        name=names.of(BUSINESS.name) if BUSINESS.campaign_on(opening.date()) else Business.name,
        campaigns=tuple(replace(each, name=names.of(each.name)) for each in BUSINESS.campaigns),
        events=tuple(replace(each, name=names.of(each.name)) for each in BUSINESS.events),
    )
    instant = business.calendar.instant(opening)
    clock = ScriptedClock(lambda: instant + round((time.time() - started) * 1000))
    return open_feed(
        Source(business, database=results_database(folder), rules=_RULES, poll_every=poll_every), clock
    )
