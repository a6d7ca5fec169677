"""Cuts any day at the times through which today's channels are in, so that like meets like."""

from dataclasses import dataclass

import numpy as np

from indicators.arrays import Floats, Ints
from indicators.engine.roster import Roster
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


def shares_before(book: DayBook, indicator: Indicator, field: Field, cut: Cut, roster: Roster) -> Floats:
    """Slots × channels: how much of each hour came before the cut. With no channels there is one column.

    The hour that the cut falls in follows its channel's minutes, or else is shared out evenly.
    """
    slot, minute = np.divmod(cut.by_channel if CHANNEL in indicator.ids else (cut.overall,), 60)
    inside = minute / 60
    if can_cut_inside_hours(book, indicator):
        inside = _share_of_hour(book.indicator_days[CHANNEL_MINUTE], field, cut, roster)
    return np.where(np.c_[:SLOTS] == slot, inside, np.c_[:SLOTS] < slot)


def sum_before(day: IndicatorDay, field: Field, shares: Floats, roster: Roster) -> Floats:
    """Each series' sum, with so much of each hour."""
    axes = roster.axes[day.indicator]
    sums = np.zeros(len(axes))
    for slot, block in day.blocks.items() if field in day.indicator.values else ():
        own = block.values[day.indicator.values.index(field), : len(axes)]
        if shares[slot].any():
            sums[: len(own)] += (
                own if (shares[slot] == 1).all() else own * shares[slot][axes.channel[: len(own)]]
            )
    return sums


def _share_of_hour(minutes: IndicatorDay, field: Field, cut: Cut, roster: Roster) -> Floats:
    """For each channel, how much of the cut's hour came before the cut."""
    axes = roster.axes[CHANNEL_MINUTE]
    if not minutes.carries(field):
        field = SALES
    slot, minute = np.divmod(cut.minutes(CHANNEL_MINUTE, roster), 60)
    amounts = minutes.grid(field, len(axes))[np.minimum(slot, SLOTS - 1), np.arange(len(axes))]
    count = len(roster.channels)
    before = np.bincount(axes.channel, amounts * (axes.minute < minute), count)
    hour = np.bincount(axes.channel, amounts, count)
    share: Floats = np.divide(before, hour, out=np.zeros(count), where=hour != 0)
    return share
