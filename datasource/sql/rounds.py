"""Takes the hours of some days in turn, as many at a time as a budget of rows allows."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from datasource.sql.indicator_table import IndicatorTable
from indicators.ledger.indicator_day import IndicatorDay

# A day of no more rows is one statement.
SMALL_DAY_ROWS = 2000
# What a statement costs, in rows, however few it finds.
_LEAST_ROWS = 50


class Span(NamedTuple):
    day: date
    slots: range
    rows: int


def spans_of(
    table: IndicatorTable, day: date, indicator_day: IndicatorDay | None, current_slot: int
) -> list[Span]:
    """The newest first."""
    if indicator_day is None or indicator_day.rows <= SMALL_DAY_ROWS:
        return [Span(day, table.whole_day, max(indicator_day.rows if indicator_day else 0, _LEAST_ROWS))]
    return [
        Span(
            day,
            slots,
            max(
                sum(block.rows for slot, block in indicator_day.blocks.items() if slot in slots), _LEAST_ROWS
            ),
        )
        for slots in reversed(table.hours(current_slot))
    ]


class Rounds:
    def __init__(self, turn: int = 0) -> None:
        self._turn, self._credit = turn, 0.0

    def take(self, spans: Sequence[Span], rows: float) -> Iterator[Span]:
        """A span that costs more than is left is taken all the same, and paid for by later calls."""
        self._credit = min(self._credit, 0) + rows
        for _each in spans:
            if self._credit <= 0:
                return
            span = spans[self._turn % len(spans)]
            self._turn, self._credit = self._turn + 1, self._credit - span.rows
            yield span
