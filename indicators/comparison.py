"""A day against its baseline, both cut at the same times."""

from dataclasses import dataclass

import numpy as np

from indicators.business import Baseline
from indicators.catalog import Floats, Mask
from indicators.contract import REFUNDS, SALES, Indicator
from indicators.cut import Cut, can_cut_inside_hours, sum_through
from indicators.daybook import DayBook
from indicators.roster import Roster


@dataclass(frozen=True, eq=False)
class Comparison:
    """Both days' sales by series of `indicator`, within the scope."""

    baseline: Baseline
    indicator: Indicator
    is_whole_day: bool
    ours: Floats
    theirs: Floats
    their_close: float

    @property
    def change(self) -> float | None:
        return _change(float(self.ours.sum()), float(self.theirs.sum()))

    @property
    def share_of_day_done(self) -> float | None:
        return float(self.theirs.sum()) / self.their_close if self.their_close > 0 else None

    def change_within(self, series: Mask) -> float | None:
        return _change(float(self.ours[series].sum()), float(self.theirs[series].sum()))


def compare(
    book: DayBook, past: DayBook, baseline: Baseline, cut: Cut, roster: Roster, net: bool
) -> Comparison | None:
    """None when no indicator can be cut alike on both days."""
    usable = book.sheets_with(*roster.filtered_ids, hours=not cut.is_whole_day)
    indicator = next((sheet.indicator for sheet in usable if sheet.indicator in past.sheets), None)
    if indicator is None:
        return None
    if not (can_cut_inside_hours(book, indicator) and can_cut_inside_hours(past, indicator)):
        cut = cut.to_whole_hours()
    chosen = roster.in_scope(indicator)

    def so_far(day: DayBook) -> Floats:
        sales = sum_through(day, day.sheets[indicator], SALES, cut, roster)
        refunds = sum_through(day, day.sheets[indicator], REFUNDS, cut, roster) if net else 0.0
        return (sales - refunds) * chosen

    sheet = past.sheets[indicator]
    close = sheet.by_series(SALES, len(chosen)) - net * sheet.by_series(REFUNDS, len(chosen))
    their_close = float(close[chosen].sum(dtype=np.float64))
    return Comparison(baseline, indicator, cut.is_whole_day, so_far(book), so_far(past), their_close)


def _change(ours: float, theirs: float) -> float | None:
    return ours / theirs - 1 if theirs > 0 else None
