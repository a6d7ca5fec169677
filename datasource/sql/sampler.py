"""Reads a little of a table that is not loaded, to compare with the route on screen."""

import random

import numpy as np
import sqlalchemy as sa

from datasource.decode.rows import Decoding
from datasource.sql.indicator_table import IndicatorTable
from datasource.sql.mirror import current_slot
from datasource.sql.rounds import Rounds, spans_of
from indicators.checks.samples import Sample
from indicators.ledger.daybook import DayBook
from indicators.ledger.ledger import day_of_block
from indicators.model.calendar import SLOTS

# With its history's checks, a board then makes the database examine under 250 rows a second.
_ROWS_A_SECOND = 70
_NEWEST_ROWS = 30
_NEWEST_MILLISECONDS = 60_000


class Sampler:
    def __init__(self, decoding: Decoding) -> None:
        # Each board starts at another hour, so that a fleet soon covers them all.
        self._decoding, self._rounds = decoding, Rounds(random.randrange(SLOTS))

    def take(
        self,
        connection: sa.Connection,
        table: IndicatorTable,
        book: DayBook,
        database_now: int,
        seconds: float,
    ) -> list[Sample]:
        """The newest rows show a feed that has stopped, and the hours' sums one that has lost rows."""
        indicator, day = table.indicator, book.day
        spans = spans_of(table, day, book.indicator_days.get(indicator), current_slot(self._decoding, day))
        samples = [
            Sample(indicator, day, each.slots, None, table.checksum(connection, day, each.slots)[0][1])
            for each in self._rounds.take(spans, _ROWS_A_SECOND * seconds)
        ]
        if not any(each.slots == table.whole_day for each in samples):
            newest = table.newest_rows(connection, database_now - _NEWEST_MILLISECONDS, _NEWEST_ROWS)
            for block in np.unique(newest.blocks).tolist():
                rows, slot = newest.blocks == block, block % SLOTS
                if day_of_block(block) == day:
                    sales = sum(newest.values[0, rows].tolist())
                    samples.append(Sample(indicator, day, range(slot, slot + 1), newest.series[rows], sales))
        return samples
