"""All that must be said beside a snapshot's figures, as one list. None of them hides another."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Literal

from indicators.details.answers import FRESH_MILLISECONDS, Answer
from indicators.details.stock import Stock
from indicators.figures.figures import Figures
from indicators.model.contract import RouteName
from indicators.model.dimensions import Channel
from indicators.model.doubts import Doubt, Reason
from indicators.model.period import days_from
from indicators.snapshot.snapshot import Snapshot, State

About = Literal["figure", "baseline"]


class Kind(StrEnum):
    """Those that are not a doubt's reason."""

    STALE = "stale"
    # A channel is overdue, or is only as late as it usually is.
    PARTIAL = "partial"
    DELAYED = "delayed"
    # A past day is not all in.
    PROVISIONAL = "provisional"
    # Days with no figures, where that is no fault.
    NO_FIGURES = "no_figures"
    # A row that was deleted from a past day since then may not have been noticed.
    OLD = "old"
    # Sales of stores that the list lacks, which therefore are in no region.
    UNLISTED = "unlisted"
    # Likewise of products, under a filter by brand or the like.
    UNLISTED_PRODUCTS = "unlisted_products"
    ESTIMATED = "estimated"
    # Some places' stock was last counted over a day before the others'.
    OLD_COUNT = "old_count"


@dataclass(frozen=True)
class Caveat:
    kind: Kind | Reason
    about: About = "figure"
    days: tuple[date, ...] = ()
    channel: Channel | None = None
    since: int | None = None
    amount: int | None = None
    # Where it is one.
    doubt: Doubt | None = None

    @property
    def is_warning(self) -> bool:
        return self.kind not in (Kind.DELAYED, Kind.OLD, Kind.ESTIMATED)


def caveats_of(snapshot: Snapshot) -> list[Caveat]:
    """The gravest first."""
    status, figures, day = snapshot.status, snapshot.figures, (snapshot.day,)
    found = [Caveat(Kind.STALE, days=day, since=status.as_of)] if status.state is State.STALE else []
    doubts: list[tuple[About, Doubt]] = [("figure", each) for each in status.doubts if not each.is_minor]
    doubts += [("baseline", each) for each in status.baseline_doubts]
    for about, each in doubts:
        (channel,) = each.channels if len(each.channels) == 1 else ("",)
        named = figures.roster.dimensions.channel(channel) if figures and channel else None
        found.append(Caveat(each.reason, about, each.days or day, named, each.since, each.amount, each))
    found += _lateness(snapshot)
    found += _of_figures(snapshot, figures) if figures else ()
    found += [Caveat(Kind.OLD, since=status.history_as_of)] if status.history_as_of else []
    return found


def caveats_of_details(answer: Answer, snapshot: Snapshot) -> list[Caveat]:
    """Products, stock and members have these as well as the sales'."""
    is_old = answer.as_of is None or snapshot.status.now - answer.as_of > FRESH_MILLISECONDS
    is_replay = snapshot.status.state is State.CLOSED and answer.ask.is_open
    is_stale = answer.result is not None and is_old and not (is_replay or are_whole_days(answer, snapshot))
    last = answer.ask.last
    stopped_on = snapshot.business.calendar.day_of(answer.as_of) if answer.as_of else last
    days = tuple(days_from(min(max(answer.ask.first, stopped_on), last), last))
    found = [Caveat(Kind.STALE, days=days, since=answer.as_of)] if is_stale else []
    found += (
        Caveat(each.reason, days=each.days, since=each.since, amount=each.amount, doubt=each)
        for each in answer.doubts
    )
    if isinstance(answer.result, Stock) and answer.result.old_counts:
        found.append(Caveat(Kind.OLD_COUNT, since=min(answer.result.old_counts.values())))
    return found + ([Caveat(Kind.OLD, since=answer.history_as_of)] if answer.history_as_of else [])


def are_whole_days(answer: Answer, snapshot: Snapshot) -> bool:
    ends = snapshot.business.calendar.day_end(answer.ask.last)
    return not answer.ask.is_open and (answer.as_of or 0) >= ends


def _lateness(snapshot: Snapshot) -> Iterator[Caveat]:
    status, figures, scope = snapshot.status, snapshot.figures, snapshot.scope
    delays = [each for each in status.delays if scope.covers_channel(each.channel)]
    is_past = not (snapshot.is_today or status.is_rewound or status.route is RouteName.FILE)
    unclosed = figures.trend.unclosed if figures else ()
    if is_past and figures and figures.is_provisional and (delays or not unclosed):
        channel, since = (delays[0].channel, delays[0].through) if delays else (None, None)
        yield Caveat(Kind.PROVISIONAL, days=(snapshot.day,), channel=channel, since=since)
        delays = delays[1:]
    if unclosed:
        yield Caveat(Kind.PROVISIONAL, days=unclosed)
    roster = figures.roster if figures and scope.wanted and not status.is_loading_history else None
    for each in delays:
        if each.is_overdue or not (roster and roster.sells_elsewhere_only(each.channel)):
            kind = Kind.PARTIAL if each.is_overdue else Kind.DELAYED
            yield Caveat(kind, days=(snapshot.day,), channel=each.channel, since=each.through)


def _of_figures(snapshot: Snapshot, figures: Figures) -> Iterator[Caveat]:
    status, change = snapshot.status, figures.change
    missing: dict[About, tuple[date, ...]] = {
        "figure": figures.trend.missing if figures.headline else (),
        "baseline": change.missing if change and change.ratio is not None else (),
    }
    for (about, days), doubts in zip(missing.items(), (status.doubts, status.baseline_doubts), strict=True):
        doubted = {day for each in doubts if each.marks for day in each.days}
        if others := tuple(each for each in days if each not in doubted):
            yield Caveat(Kind.NO_FIGURES, about, others)
    for kind, (own, before) in (
        (Kind.UNLISTED, figures.unlisted),
        (Kind.UNLISTED_PRODUCTS, status.unlisted_products),
    ):
        if own or before:
            is_as_sent = kind is Kind.UNLISTED_PRODUCTS and status.has_several_currencies
            yield Caveat(kind, "figure" if own else "baseline", amount=None if is_as_sent else own or before)
    if figures.is_shared_out:
        yield Caveat(Kind.ESTIMATED, days=(snapshot.day,))
