"""What a board needs of anything that holds past days."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Protocol

from datasource.problem import Problem
from indicators.ledger.folding import DayTotals

# Past this, those that are not wanted are let go.
MOST_DAYS_KEPT = 900


class Archive(Protocol):
    # Why it cannot go on just now.
    problem: Problem | None

    def totals(self, urgent: Sequence[date], others: Sequence[date]) -> Mapping[date, DayTotals]:
        """It never waits: a day that it does not hold yet comes on a later call."""
