"""All that a viewer chooses. A click on a row or a bar is a change to it."""

from dataclasses import dataclass, field, replace
from datetime import date, time
from typing import Any

from indicators.model.business import Baseline, BaselineKind, Business
from indicators.model.dimensions import Dimensions, Scope, is_of_products
from indicators.model.period import WEEKDAYS, Period, PeriodKind, YearBy

MOST_LEVELS = 4
# A query's fields that are on or off, and are shown beside its filters.
SWITCHES = ("like_for_like", "constant_currency", "local_currency", "local_time")
_TIMES = {"weekday": WEEKDAYS, "hour": tuple(map(str, range(24)))}


@dataclass(frozen=True)
class Layout:
    """Of the Explore page."""

    # Its rows, outermost first, and its columns.
    by: tuple[str, ...] = ()
    across: str | None = None
    # With none, it is the query's own.
    measures: tuple[str, ...] = ()
    # With 0, every row is listed.
    top: int = 0
    # The key of a column. With none, time runs forwards and other rows are best first.
    sorted_by: str = ""
    is_ascending: bool = False
    is_chart: bool = False
    # Narrows it to a weekday or an hour.
    times: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        if len(self.by) > MOST_LEVELS or len(set(self.dimensions)) < len(self.dimensions):
            raise ValueError(f"a view has up to {MOST_LEVELS} levels of rows, and names each dimension once")
        if self.top < 0 or not all(value in _TIMES.get(name, ()) for name, value in self.times):
            raise ValueError("a view's top rows or its times are out of range")

    @property
    def dimensions(self) -> tuple[str, ...]:
        return (*self.by, *filter(None, [self.across]))

    @property
    def has_products(self) -> bool:
        return any(map(is_of_products, self.dimensions))

    @property
    def has_hours(self) -> bool:
        return "hour" in (*self.dimensions, *dict(self.times))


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
    # Counts each store only on the days on which it can be compared with the baseline.
    like_for_like: bool = False
    # How many days back the previous period lies. With 0, it is the usual one.
    shift: int = 0
    layout: Layout = field(default_factory=Layout)
    # How its days meet last year's. With None, that depends on the period.
    year_by: YearBy | None = None
    # The baseline is converted at the rates of the days that it is set against.
    constant_currency: bool = False
    # If all its stores sell in one currency, it is shown in that.
    local_currency: bool = False
    # Hours and weekdays are each store's own.
    local_time: bool = False

    @property
    def is_rewound(self) -> bool:
        return self.at is not None or self.speed > 0

    @property
    def is_by_hour(self) -> bool:
        """Whether Explore needs each day's hours. In local time, a business day has parts of two weekdays."""
        layout = self.layout
        has_weekdays = "weekday" in (*layout.dimensions, *dict(layout.times))
        return layout.has_hours or (self.local_time and has_weekdays and not layout.has_products)

    def by_whole(self, business: Business) -> "Query":
        """A source that has only totals of weeks or months has no single day to show."""
        if business.grain == "day" or self.period != "day":
            return self
        return self.over(business.grain, self.day and business.fiscal.period(business.grain, self.day).last)

    def with_full_names(self, dimensions: Dimensions) -> "Query":
        if not dimensions.products.attributes:
            return self
        full = dimensions.full_name

        def renamed(scope: Scope) -> Scope:
            return replace(scope, where=tuple((full(name), value) for name, value in scope.where))

        across = self.layout.across and full(self.layout.across)
        by = tuple(each for each in dict.fromkeys(map(full, self.layout.by)) if each != across)
        layout = replace(self.layout, by=by, across=across)
        return replace(
            self, scope=renamed(self.scope), beside=self.beside and renamed(self.beside), layout=layout
        )

    def period_through(self, day: date, business: Business) -> Period | None:
        """None if it asks for a campaign, and none has that day."""
        if (period := business.period(self.period, day, self.first)) is None:
            return None
        is_over = self.day is not None and not (period.later or self.is_rewound)
        # That is what finance reports.
        is_dated = is_over and period.kind in ("month", "quarter", "year") and not business.fiscal.pattern
        year_by = self.year_by or business.year_by or ("dates" if is_dated else "weekdays")
        return replace(period, shift=self.shift, year_by=year_by)

    def opening(self, part: Period, whole: Period, baseline: Baseline | None) -> "Query":
        """Part of its period, set against the same days as it is there."""
        query = self.over(part.kind, part.day, part.first if part.kind == "range" else None)
        if "dates" in (whole.year_by, self.year_by) or part.kind in ("month", "quarter", "year"):
            query = replace(query, year_by=whole.year_by)
        if baseline is None or whole.is_one_day or not whole.first <= part.first <= whole.day:
            return query
        if baseline.kind != "previous":
            return replace(query, baseline=baseline.kind)
        return replace(query, baseline="previous", shift=(whole.first - baseline.days[0]).days)

    def over(self, period: PeriodKind, day: date | None, first: date | None = None) -> "Query":
        """The same filters, over other days."""
        scope = self.scope if period == "day" else replace(self.scope, hour=None)
        return replace(
            self, scope=scope, period=period, day=day, first=first, at=None, speed=0, shift=0, year_by=None
        )

    def narrowed(self, attribute: str, *values: str) -> "Query":
        """To a day, a clock hour, or any of an attribute's values. With none, that filter is lifted."""
        if attribute == "day":
            return self.over("day", date.fromisoformat(values[0]))
        if attribute in SWITCHES:
            changed: dict[str, Any] = {attribute: bool(values)}
            return replace(self, **changed)
        if attribute == "hour":
            return replace(self, scope=replace(self.scope, hour=int(values[0]) if values else None))
        scope = self.scope.at(attribute, values[0] if len(values) == 1 else None)
        several = [(attribute, each) for each in values if len(values) > 1]
        return replace(self, scope=replace(scope, where=(*scope.where, *several)))


# What a click on something leads to: the arguments of `Query.narrowed`, or else a whole query.
Narrowing = tuple[str, *tuple[str, ...]] | Query
