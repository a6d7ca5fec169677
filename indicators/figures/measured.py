"""The measures that a view shows: in total, by store and by hour."""

from decimal import Decimal

from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import sums_by_hour, sums_over
from indicators.model.contract import COST
from indicators.model.formula import Ratios
from indicators.model.measures import Measure


class Measured:
    def __init__(self, total: Summary) -> None:
        self._total, self._days, self._query = total, total.days, total.query
        measures = total.days.business.measures
        # What is charted and ranked in place of the headline.
        self.chosen = measures.by_name[total.query.measure] if total.query.measure else None
        # Where room is short, a formula says more than the sums that it is made of.
        declared = sorted(measures.declared, key=lambda each: each.formula is None)
        margin = measures.by_name["margin"] if any(total.sales.carrying(COST).indicators) else None
        self.shown = tuple(dict.fromkeys(filter(None, [self.chosen, *declared, margin])))

    def total(self, measure: Measure) -> Decimal | None:
        return self._total.sales.value(measure).at(0)

    def by_store(self, measure: Measure) -> Ratios:
        return summarise(self._days, self._query, ("id",)).sales.value(measure)

    def of_store(self, number: int, measure: Measure) -> Decimal | None:
        return self.by_store(measure).at(number)

    def by_slot(self, measure: Measure, *, of_baseline: bool = False) -> Ratios:
        day = self._total.baseline.day if of_baseline and self._total.baseline else self._days.book.day
        return sums_by_hour(self._days, self._query.scope, day).value(measure)

    def before(self, measure: Measure) -> Decimal | None:
        """Of the baseline, with the whole of its last day."""
        days = self._total.baseline.days if self._total.baseline else ()
        return sums_over(self._days, self._query.scope, days).value(measure).at(0)
