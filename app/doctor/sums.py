"""Each route's sums beside its witnesses."""

from collections.abc import Iterator

from app.doctor.findings import Finding
from datasource.feed.feed import Feed
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR, RouteName
from indicators.model.doubts import Outcome, Witness
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot, State, Status
from widgets.content.doubt_wording import DoubtWording, copy_name


def check_sums(feed: Feed) -> Iterator[Finding]:
    status = Status(State.LIVE, feed.clock.now())
    wording = DoubtWording(Snapshot(feed.source.business, feed.decoding.today(), Query(), status))
    for name, condition in feed.conditions.items():
        if not condition.is_loaded:
            continue
        verdict = condition.verdict
        subject = f"{copy_name(verdict.checks[0].subject)}: " if verdict.checks else ""
        for doubt in verdict.doubts:
            yield Finding(
                "note" if doubt.is_minor else "FAIL", name, "sums", subject + wording.why(doubt, name)
            )
        for indicator, since in verdict.stalled_parts.items():
            stalled = copy_name(Witness(name, indicator))
            yield Finding("FAIL", name, "sums", f"{stalled} has stood still since {wording.time(since)}.")
        yield from _emptied(feed, name)
        if agreeing := [copy_name(each.against) for each in verdict.checks if each.outcome is Outcome.AGREES]:
            text = f"They agree with {', '.join(agreeing)}."
            yield Finding("note" if verdict.doubts else "ok", name, "sums", text)
        elif not (verdict.doubts or verdict.checks) and name is not RouteName.STANDBY:
            yield Finding("note", name, "sums", "Nothing else holds the same sales, so they are not checked.")


def _emptied(feed: Feed, route: RouteName) -> Iterator[Finding]:
    """The total is then summed from a lesser indicator. A coarse feed may leave `store_hour` unused."""
    book = feed.routes[route].book(feed.decoding.today())
    if not (
        book
        and book.paid
        and (indicator_day := next(book.indicator_days_with())).indicator in book.indicators
    ):
        return
    for each in book.indicators[: book.indicators.index(indicator_day.indicator)]:
        if each != STORE_HOUR or indicator_day.indicator is CHANNEL_MINUTE:
            empty, full = copy_name(Witness(route, each)), indicator_day.indicator.name
            yield Finding("FAIL", route, "sums", f"{empty} has no rows for today, though {full} has sales.")
