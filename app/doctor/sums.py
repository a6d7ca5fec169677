"""Each route's sums beside its witnesses."""

from collections.abc import Iterator

from app.doctor.findings import Finding
from datasource.feed import Feed
from indicators.contract import RouteName
from indicators.doubts import Outcome, Witness
from indicators.focus import Focus
from indicators.snapshot import Snapshot, State, Status
from themes.doubt_wording import DoubtWording, copy_name


def check_sums(feed: Feed) -> Iterator[Finding]:
    status = Status(State.LIVE, feed.clock.now())
    wording = DoubtWording(Snapshot(feed.source.business, feed.decoding.today(), Focus(), status))
    for name, condition in feed.conditions.items():
        if not (condition.is_alive and condition.is_ready):
            continue
        verdict = condition.verdict
        for doubt in verdict.doubts:
            against = f" See {copy_name(doubt.witness)}." if doubt.witness else ""
            yield Finding(
                "note" if doubt.is_minor else "FAIL", name, "sums", wording.why(doubt, name) + against
            )
        for indicator, since in verdict.stalled_parts.items():
            stalled = copy_name(Witness(name, indicator))
            yield Finding("FAIL", name, "sums", f"{stalled} has stood still since {wording.time(since)}.")
        if agreeing := [copy_name(each.against) for each in verdict.checks if each.outcome is Outcome.AGREES]:
            yield Finding(
                "note" if verdict.doubts else "ok", name, "sums", f"They agree with {', '.join(agreeing)}."
            )
        elif not verdict.doubts and name is not RouteName.STANDBY:
            yield Finding("note", name, "sums", "Nothing else holds the same sales, so they are not checked.")
