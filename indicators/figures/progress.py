"""How far sales have come towards a target."""

import math
from dataclasses import dataclass

from indicators.engine.summary import Summary


@dataclass(frozen=True)
class TargetProgress:
    """`attained` and `due` are shares of the target."""

    target: int
    attained: float
    due: float | None

    @property
    def pace(self) -> float | None:
        return self.attained / self.due if self.due else None


def progress(summary: Summary, cell: int = 0, *, has_pace: bool = True) -> TargetProgress | None:
    """A period that is over has no pace."""
    if not (target := float(summary.target[cell])) > 0:
        return None
    is_over = summary.days.cut.is_whole_day and not summary.period.later
    due = float(summary.due[cell]) if has_pace and not is_over else math.nan
    return TargetProgress(round(target), summary.sales.amounts.item(cell) / target, known(due))


def known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
