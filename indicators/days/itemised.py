"""Details beside the sales that they should add up to. A heartbeat does not show that they are written."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date

from indicators.arrays import Ints
from indicators.checks.accounts import MINOR_SHARE
from indicators.checks.agreement import SETTLING_MILLISECONDS
from indicators.days.copies import StoredDay
from indicators.engine.roster import Roster
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import Calendar
from indicators.model.contract import Field, Indicator
from indicators.model.doubts import Doubt, Reason, Witness

# Lines with no product, such as delivery, may be left out of the details.
_UNITEMISED_SHARE = 0.1
# Details are written in batches, a little after the sales.
_LATE_MILLISECONDS = 60_000


@dataclass(frozen=True)
class Sold:
    """A day's sales on the board."""

    so_far: int
    # In hours that the details have had time to take in.
    settled: int
    # There was a sale at this instant, or later.
    last_at: int
    witness: Witness
    # The board is not behind, so details cannot hold much more.
    is_whole: bool = True

    @classmethod
    def on_closed_day(
        cls, day: StoredDay, wanted: Field, calendar: Calendar, part: Roster | None = None
    ) -> "Sold | None":
        """Of the whole chain, or of that `part`."""
        own = day.totals.keyed_by(*(part.scope.fields if part else ()))
        if own is None or not (
            amount := _within(own.by_series(wanted, len(own.present)), own.indicator, part)
        ):
            return None
        return cls(
            amount,
            amount,
            calendar.day_end(day.copy.day),
            Witness(day.copy.route, own.indicator),
            day.is_sound,
        )

    @classmethod
    def of(
        cls, book: DayBook, wanted: Field, calendar: Calendar, part: Roster | None = None, *, is_whole: bool
    ) -> "Sold | None":
        indicator_day = next(book.indicator_days_with(*(part.scope.fields if part else ())), None)
        if indicator_day is None or wanted not in indicator_day.indicator.values:
            return None
        row = indicator_day.indicator.values.index(wanted)
        if not indicator_day.sent >> row & 1:
            return None
        slots = {
            slot: total
            for slot, block in indicator_day.blocks.items()
            if (
                total := _within(block.values[row], indicator_day.indicator, part)
                if part
                else block.total(row)
            )
        }
        now = calendar.minute_of_day(book.day, book.read_at - SETTLING_MILLISECONDS) // 60
        last_hour = calendar.instant(calendar.slot_start(book.day, max(slots, default=0)))
        is_open = book.read_at < calendar.day_end(book.day)
        return cls(
            sum(slots.values()),
            sum(total for slot, total in slots.items() if slot < now),
            max(last_hour, book.changed_at.get(indicator_day.indicator, 0) if is_open else 0),
            Witness(book.route, indicator_day.indicator),
            is_whole,
        )


def _within(by_series: Ints, indicator: Indicator, part: Roster | None) -> int:
    if part is None:
        return int(by_series.sum())
    chosen = part.in_scope(indicator)[: len(by_series)]
    return int(by_series[: len(chosen)][chosen].sum())


def is_short(held: float, sold: float) -> bool:
    return held < (1 - _UNITEMISED_SHARE) * sold


@dataclass(frozen=True)
class Itemised:
    # The paid sales of each day that has rows.
    paid: Mapping[date, int]
    # When a row was last written, where the details could have stopped by themselves.
    last_written: Callable[[], int | None] = lambda: None

    def doubt(self, day: date, sold: Sold | None, calendar: Calendar) -> Doubt | None:
        """If they differ by more than lag can explain."""
        held = self.paid.get(day, 0)
        if sold is None or not sold.so_far:
            return None
        # They may be ahead of the board, but hardly by as much as all of the open hour's sales.
        most = (1 + _UNITEMISED_SHARE) * sold.so_far + sold.so_far - sold.settled
        is_over = sold.is_whole and sold.settled and held > most
        if not (is_over or is_short(held, sold.settled)):
            return None
        reason, amount = Reason.OVER if is_over else Reason.SHORT, abs(sold.so_far - held)
        return Doubt(reason, calendar.day_start(day), amount, sold.witness, days=(day,))

    def doubts(self, days: Collection[date], sold: Mapping[date, Sold], calendar: Calendar) -> list[Doubt]:
        return list(filter(None, (self.doubt(each, sold.get(each), calendar) for each in days)))

    def stopped_at(self, day: date, sold: Sold | None, all_sales: Sold | None) -> int | None:
        """Where the board cannot say how much they should hold, its last sale says when a write was due."""
        latest = sold or all_sales
        is_level = sold and sold.so_far - self.paid.get(day, 0) <= MINOR_SHARE * sold.so_far
        if is_level or not (latest and latest.so_far) or (written := self.last_written()) is None:
            return None
        return written if written < latest.last_at - _LATE_MILLISECONDS else None
