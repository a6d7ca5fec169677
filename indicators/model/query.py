"""All that a viewer chooses. A click on a row or a bar is a change to it."""

from dataclasses import dataclass, field, replace
from datetime import date, time

from indicators.model.business import BaselineKind
from indicators.model.dimensions import Scope
from indicators.model.period import PeriodKind

# What a click on something leads to: the arguments of `Query.narrowed`.
Narrowing = tuple[str, *tuple[str, ...]]


@dataclass(frozen=True)
class Query:
    scope: Scope = field(default_factory=Scope)
    # The last day that is counted. None follows today.
    day: date | None = None
    period: PeriodKind = "day"
    # None takes the best baseline that has figures.
    baseline: BaselineKind | None = None
    # What is charted and ranked. None is the headline.
    measure: str | None = None
    # Where a range begins.
    first: date | None = None
    # Rewinds the last day to this time, and replays it from there so many times faster.
    at: time | None = None
    speed: float = 0
    # Another part of the chain, to stand beside the scope.
    beside: Scope | None = None

    @property
    def is_rewound(self) -> bool:
        return self.at is not None or self.speed > 0

    def over(self, period: PeriodKind, day: date | None, first: date | None = None) -> "Query":
        """The same filters, over other days."""
        scope = self.scope if period == "day" else replace(self.scope, hour=None)
        return replace(self, scope=scope, period=period, day=day, first=first, at=None, speed=0)

    def narrowed(self, attribute: str, *values: str) -> "Query":
        """To a day, a clock hour, or any of an attribute's values. With none, that filter is lifted."""
        if attribute == "day":
            return self.over("day", date.fromisoformat(values[0]))
        if attribute == "hour":
            return replace(self, scope=replace(self.scope, hour=int(values[0]) if values else None))
        scope = self.scope.at(attribute, values[0] if len(values) == 1 else None)
        several = [(attribute, each) for each in values if len(values) > 1]
        return replace(self, scope=replace(scope, where=(*scope.where, *several)))
