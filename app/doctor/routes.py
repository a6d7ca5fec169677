"""Topics, tables, fields, heartbeats and clocks, as a real board finds them."""

import asyncio
import time
from collections.abc import Iterator

from app.doctor.findings import Finding, Results, Verdict, at_hop
from app.doctor.sums import check_sums
from datasource.feed.feed import Feed, Request
from datasource.feed.filters import unconvertible, unknown_levels
from datasource.feed.route import Route, unreadable_source
from datasource.feed.source_report import SourceReporter
from indicators.engine.exchange import Exchange, has_other_currencies
from indicators.engine.local_time import cutoff_warning
from indicators.engine.roster import Roster
from indicators.model.contract import RouteName
from indicators.model.query import Query
from indicators.snapshot.sources import JobState
from themes.formats import Formats

_SKEW_SECONDS = 30
_LOADING_SECONDS = 120


def check_routes(feed: Feed, *, expects_job: bool) -> Iterator[Finding]:
    asyncio.run(_watch(feed))
    for route in feed.routes.values():
        yield from _check_route(feed, route)
    for each in feed.stream.suspicions if feed.stream else ():
        yield Finding("note", "stream", "time", each)
    for problem in feed.sql.problems(is_only_source=feed.source.kafka is None) if feed.sql else ():
        yield Finding.of(problem, "database", "table")
    for sample in feed.decoding.rejects.samples()[-3:]:
        yield Finding("FAIL", "records", "field", f"Skipped in {sample}")
    yield from (Finding("FAIL", "settings", "hierarchy", each) for each in unknown_levels(feed))
    yield from _check_currencies(feed)
    warning = cutoff_warning(feed.dimensions, feed.business.calendar, feed.decoding.today())
    yield from [Finding("note", "settings", "cutoff", warning)] * bool(warning)
    yield from check_sums(feed)
    yield from at_hop("clocks", "clock skew", _check_clock(feed))
    report = SourceReporter(feed).report()
    for channel in (each.channel for each in report.channels if each.is_overdue):
        yield Finding("FAIL", "channels", "heartbeat", f"Channel {channel.name} is dead or overdue.")
    if (job := report.job) and report.has_job(feed.clock.now()):
        verdict: Verdict = "FAIL" if job.is_faulty else "ok" if job.state is JobState.COLD else "note"
        yield Finding(verdict, "standby", "job", f"{job.state.capitalize()} on {job.host}. {job.detail}")
    elif feed.sql and (job or expects_job):
        yield Finding("FAIL", "standby", "job", "The standby job is not running: start `salesdeck standby`.")
    if feed.switch.is_disputed and not feed.switch.is_master:
        yield Finding("FAIL", "primary", "sums", "The standby job last found the primary's sums wrong.")
    if feed.pin:
        text = f"Pinned to {feed.pin.link} by {feed.switch.changed_by}: {feed.switch.reason}"
        yield Finding("note", "fleet", "switch", text)


async def _watch(feed: Feed) -> None:
    """Until every primary route is fresh or has failed, or has had its time to beat and be compared."""
    feed.ask(_watch, Request(compared=frozenset([RouteName.TABLES])))
    began, loaded = time.monotonic(), None
    async with feed.running():
        while time.monotonic() - began < _LOADING_SECONDS:
            feed.tick()
            primary = [name for name in feed.routes if name is not RouteName.STANDBY]
            working = [feed.conditions[name] for name in primary if not feed.routes[name].health.problem]
            reference = feed.sql.reference if feed.sql else None
            has_looked = all(each.health.last_look or each.health.problem for each in feed.routes.values())
            if (
                has_looked
                and all(each.is_ready for each in working)
                and (
                    not reference
                    or reference.has_records
                    or (feed.sql and feed.sql.beside_switch.health.problem)
                )
            ):
                loaded = loaded or time.monotonic()
                waited = (time.monotonic() - loaded) / feed.source.rules.stale_after
                is_comparing = any(each.verdict.is_waiting for each in working) and waited < 2
                if (all(each.is_alive for each in working) or waited > 1) and not is_comparing:
                    return
            await asyncio.sleep(0.1)


def _check_route(feed: Feed, route: Route) -> Iterator[Finding]:
    health, place = route.health, route.name.value
    holder = "topic" if route.name is RouteName.STREAM else "table"
    if health.problem:
        yield Finding.of(health.problem, place, "connection")
        return
    yield Finding("ok", place, holder, f"Found {', '.join(route.sources)}.")
    unreadable, is_alive = unreadable_source(route, feed.decoding), feed.conditions[route.name].is_alive
    if unreadable:
        # That alone stops the route, and is no fault of its heartbeat.
        is_alive = health.is_alive(feed.clock.elapsed(), feed.clock.now())
    for fault in filter(None, (unreadable, *route.notices)):
        yield Finding("FAIL", place, "field", str(fault))
    yield from at_hop(place, "heartbeat", _check_heartbeat(feed, route, is_alive))


def _check_heartbeat(feed: Feed, route: Route, is_alive: bool) -> Results:
    health = route.health
    age = Formats.age((feed.clock.now() - health.as_of) / 1000) if health.as_of else None
    if is_alive and health.has_heartbeat:
        yield "ok", f"The newest beat is {age} old."
    elif route.name is RouteName.STANDBY and health.has_heartbeat and not feed.switch.is_master:
        yield "FAIL", "It is stale while in use: check the standby job."
    elif route.name is RouteName.STANDBY:
        yield "ok", "It is cold."
    elif is_alive:
        yield "note", "There is none, so a stopped feed looks like a quiet one."
    elif health.is_replaying:
        yield "FAIL", "The beats went backwards: the job is replaying."
    else:
        what = "newest beat" if health.has_heartbeat else "last change"
        yield "FAIL", f"The {what} is {age} old." if age else "Nothing has ever arrived."


def _check_clock(feed: Feed) -> Results:
    now = feed.clock.now()
    ahead = max(((route.health.as_of or 0) - now for route in feed.routes.values()), default=0) / 1000
    skew = time.time() - now / 1000
    if ahead > _SKEW_SECONDS:
        yield "FAIL", f"Beats are dated {ahead:.0f} s ahead: check the order systems' clocks."
    if not feed.clock.is_trusted:
        yield "note", "No server told the time. Give the heartbeat topic LogAppendTime."
    elif abs(skew) > _SKEW_SECONDS:
        side = "ahead of" if skew > 0 else "behind"
        yield "FAIL", f"This computer is {abs(skew):.0f} s {side} the server, whose time boards go by."
    else:
        yield "ok", f"This computer is within {abs(skew) + 0.5:.0f} s of the server."


def _check_currencies(feed: Feed) -> Iterator[Finding]:
    catalog, known, today = feed.decoding.catalog, feed.dimensions, feed.decoding.today()
    if not has_other_currencies(catalog, known, reporting := feed.business.currency or ""):
        return
    exchange, chain = Exchange(catalog, known, reporting, reporting), Roster(catalog, known, today)
    if fault := unconvertible(exchange, chain, None, Query()):
        yield Finding("FAIL", "settings", "currency", fault)
        return
    for currency in sorted({*map(exchange.name, known.currencies), *catalog.currencies.ids} - {reporting}):
        if rate := exchange.rate(currency, today):
            yield Finding(
                "ok", "settings", "currency", f"Today 1 {currency} is {float(rate):.6g} {reporting}."
            )
        else:
            yield Finding("FAIL", "settings", "currency", f"There is no rate for {currency} today.")
