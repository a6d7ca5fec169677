"""Cuts any day at the times through which today's channels are in, so that like meets like."""

from dataclasses import dataclass

import numpy as np

from indicators.figures.roster import Roster
from indicators.ledger.catalog import Floats, Ints
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.calendar import MINUTES, SLOTS, Calendar
from indicators.model.contract import CHANNEL, CHANNEL_MINUTE, SALES, Field, Indicator


@dataclass(frozen=True)
class Cut:
    """Minutes into the business day: for each channel in the roster's order, and for all of them."""

    by_channel: tuple[int, ...]
    overall: int

    @classmethod
    def of(cls, book: DayBook, roster: Roster, calendar: Calendar) -> "Cut":
        throughs = [book.through(channel.id, roster.dimensions) for channel in roster.channels]
        return cls(
            tuple(calendar.minute_of_day(book.day, each) for each in throughs),
            calendar.minute_of_day(book.day, book.all_through(roster.dimensions)),
        )

    @classmethod
    def at(cls, minute: int, like: "Cut") -> "Cut":
        return cls((minute,) * len(like.by_channel), minute)

    @property
    def is_whole_day(self) -> bool:
        return min((self.overall, *self.by_channel)) == MINUTES

    def settled(self, roster: Roster) -> int:
        """The minute through which every channel in the scope is in."""
        in_scope = [
            minute for minute, chosen in zip(self.by_channel, roster.in_channel, strict=True) if chosen
        ]
        return min(in_scope) if roster.scope.has_channels and in_scope else self.overall

    def to_whole_hours(self) -> "Cut":
        return Cut(tuple(minute // 60 * 60 for minute in self.by_channel), self.overall // 60 * 60)

    def minutes(self, indicator: Indicator, roster: Roster) -> Ints:
        """The cut of each series."""
        axes = roster.axes[indicator]
        if CHANNEL in indicator.ids:
            return np.array(self.by_channel, np.int64)[axes.channel]
        return np.full(len(axes), self.overall)


def can_cut_inside_hours(book: DayBook, indicator: Indicator) -> bool:
    return CHANNEL in indicator.ids and CHANNEL_MINUTE in book.indicator_days


def share_before(book: DayBook, indicator: Indicator, field: Field, cut: Cut, roster: Roster) -> Floats:
    """Slots × series: how much of each hour came before the cut.

    The hour that the cut falls in follows its channel's minutes, or else is shared out evenly.
    """
    slot, minute = np.divmod(cut.minutes(indicator, roster), 60)
    inside = minute / 60
    if can_cut_inside_hours(book, indicator):
        inside = _share_of_hour(book.indicator_days[CHANNEL_MINUTE], field, cut, roster)[
            roster.axes[indicator].channel
        ]
    return np.where(np.c_[:SLOTS] == slot, inside, np.c_[:SLOTS] < slot)


def sum_through(book: DayBook, indicator_day: IndicatorDay, field: Field, cut: Cut, roster: Roster) -> Floats:
    """Each series' sum up to the cut."""
    width = len(roster.axes[indicator_day.indicator])
    if cut.is_whole_day:
        return indicator_day.by_series(field, width).astype(np.float64)
    share = share_before(book, indicator_day.indicator, field, cut, roster)
    sums: Floats = np.einsum("sl,sl->l", indicator_day.grid(field, width), share)
    return sums


def _share_of_hour(minutes: IndicatorDay, field: Field, cut: Cut, roster: Roster) -> Floats:
    """For each channel, how much of the cut's hour came before the cut."""
    axes = roster.axes[CHANNEL_MINUTE]
    if not minutes.carries(field, len(axes)).any():
        field = SALES
    slot, minute = np.divmod(cut.minutes(CHANNEL_MINUTE, roster), 60)
    amounts = minutes.grid(field, len(axes))[np.minimum(slot, SLOTS - 1), np.arange(len(axes))]
    count = len(roster.channels)
    before = np.bincount(axes.channel, amounts * (axes.minute < minute), count)
    hour = np.bincount(axes.channel, amounts, count)
    share: Floats = np.divide(before, hour, out=np.zeros(count), where=hour != 0)
    return share
