"""Explore's figures: rows within rows, across columns, with every subtotal."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from indicators.arrays import Floats, Ints
from indicators.engine.days import Days
from indicators.engine.product_rows import PRODUCT_NAME
from indicators.engine.summary import Summary, Values, summarise
from indicators.engine.sums import Merged
from indicators.figures.comparison import growth
from indicators.figures.progress import known
from indicators.model.contract import RouteName
from indicators.model.doubts import Doubt
from indicators.model.measures import Measure
from indicators.model.period import TIME_PARTS, WEEKDAYS
from indicators.model.query import Query

MOST_CELLS, MOST_COLUMNS = 2_000_000, 1000


class TooLargeError(ValueError):
    pass


class Row(NamedTuple):
    # How many dimensions it has. The total has none.
    depth: int
    cell: int
    # It is all the rows past the top few, under that cell of the level above.
    is_others: bool = False


TOTAL = Row(0, 0)


class Figure(NamedTuple):
    value: float | None
    baseline: float | None
    change: float | None
    # What the change is of, since both sides stop at the same minute.
    compared: float | None


class Pivot:
    def __init__(self, days: Days, query: Query) -> None:
        self.query, self.layout, business = query, query.layout, days.business
        self.measures = [business.measures.by_name[each] for each in self.layout.measures]
        by, across = (
            tuple(map(attribute_of, each))
            for each in (self.layout.by, self.layout.dimensions[len(self.layout.by) :])
        )
        self.levels = [summarise(days, query, by[:depth]) for depth in range(len(by) + 1)]
        # The same levels, split by the columns too.
        self.crossed = [summarise(days, query, (*each.by, *across)) for each in self.levels] if across else []
        if max(each.size for each in (*self.levels, *self.crossed)) > MOST_CELLS:
            raise TooLargeError
        # Set where its rows do not add up to the sales.
        self.doubts: tuple[Doubt, ...] = ()
        self._values: dict[tuple[Summary, Measure], Values] = {}
        self._others: dict[tuple[Row, Measure, bool], Values] = {}
        self._usual: dict[tuple[Measure, bool], float] = {}
        # Cells of the total, split by the columns alone.
        self.columns: list[int] = self._in_order(self.crossed[0], -1).tolist() if across else []
        if len(self.columns) > MOST_COLUMNS or self.levels[-1].size * len(self.columns) > 4 * MOST_CELLS:
            raise TooLargeError
        self._grids = [self._grid(*each) for each in zip(self.levels, self.crossed, strict=False)]
        self._children = [self._sorted(depth) for depth in range(1, len(self.levels))]

    @property
    def total(self) -> Summary:
        return self.levels[0]

    @property
    def innermost(self) -> tuple[Summary, list[int]]:
        """Every combination of all the dimensions that has figures."""
        summary = (self.crossed or self.levels)[-1]
        return summary, _with_figures(summary).tolist()

    @cached_property
    def has_baseline(self) -> bool:
        return any(np.isfinite(self.values(each, self.measures[0]).baseline).any() for each in self.levels)

    @cached_property
    def is_compared_in_part(self) -> bool:
        """Whether its changes leave out its latest sales, which the baseline has nothing to meet."""
        total, spans = self.total, self.total.pairing.spans if self.total.pairing else None
        if not (spans and self.has_baseline) or self.query.baseline == "target":
            return False
        if spans[0].cut and not spans[0].cut.is_whole_day and total.days.book.route is not RouteName.FILE:
            # Even while they happen to be equal, so that a live table keeps its columns.
            return True
        value, compared, _baseline = self.values(self.levels[-1], self.measures[0])
        return not np.allclose(value, compared, rtol=0, atol=1e-6, equal_nan=True)

    def values(self, summary: Summary, measure: Measure) -> Values:
        if (summary, measure) not in self._values:
            self._values[summary, measure] = summary.values(measure)
        return self._values[summary, measure]

    def usual(self, measure: Measure, is_crossed: bool) -> float:
        """The middling size of its finest figures, in the crossed columns or in their total."""
        if (key := (measure, is_crossed)) not in self._usual:
            sizes = np.abs(self.values((self.crossed if is_crossed else self.levels)[-1], measure).value)
            self._usual[key] = float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 0
        return self._usual[key]

    def work_out(self) -> None:
        """All that a screen will ask for, so that it need not wait."""
        for summary in (*self.levels, *self.crossed):
            for measure in self.measures:
                self.values(summary, measure)
        self.usual(self.measures[0], bool(self.crossed))

    def rows(self, is_open: Callable[[Row], bool], under: Row = TOTAL) -> Iterator[Row]:
        for row in self.children(under):
            yield row
            if self.can_open(row) and is_open(row):
                yield from self.rows(is_open, row)

    def can_open(self, row: Row) -> bool:
        return not row.is_others and row.depth < len(self.layout.by)

    def children(self, row: Row) -> list[Row]:
        if not self.can_open(row):
            return []
        listed, others = self._under(row)
        rows = [Row(row.depth + 1, each) for each in listed.tolist()]
        return [*rows, Row(row.depth + 1, row.cell, True)] if len(others) else rows

    def others_in(self, row: Row) -> Ints:
        return self._under(Row(row.depth - 1, row.cell))[1]

    def key(self, row: Row) -> dict[str, str | None]:
        """Of all the others, it is that of the row above them."""
        return self.levels[row.depth - row.is_others].key(row.cell)

    def product_name(self, summary: Summary, cell: int) -> str | None:
        names = summary.columns.get(PRODUCT_NAME)
        return names.labels[names.codes[cell]] if names else None

    def figure(self, row: Row, measure: Measure, column: int | None = None) -> Figure:
        """`column` is a place among `columns`."""
        if row.is_others:
            values, cell = self._of_others(row, measure, column is not None), column or 0
        elif found := self._cell(row, column):
            values, cell = self.values(found[0], measure), found[1]
        else:
            return Figure(None, None, None, None)
        value, compared, baseline = (known(each[cell]) for each in values)
        change = None if compared is None or baseline is None else growth(compared, baseline)
        return Figure(value, baseline, change, compared)

    def link(self, row: Row, column: int | None = None) -> Query | None:
        """The view whose headline is that figure. No filter can ask for those that lack an attribute."""
        if (
            row.is_others
            or not (found := self._cell(row, column))
            or None in (key := found[0].key(found[1])).values()
        ):
            return None
        query, stretch, total = self.query, found[0].stretch(found[1]), self.total
        if self.measures[0] != total.days.business.headline_measure:
            query = replace(query, measure=self.measures[0].name)
        for name, value in key.items():
            query = query if name in TIME_PARTS else query.narrowed(name, str(value))
        if not stretch.key:
            return query
        if stretch.period:
            query = query.opening(stretch.period, total.period, total.baseline)
        times = tuple((name, str(stretch.key[name])) for name in ("weekday", "hour") if name in stretch.key)
        if (query.period != "day" or stretch.local) and times:
            # No other page can show only Mondays, so Explore lists them.
            return replace(
                query, layout=replace(self.layout, by=("day",), across=None, sorted_by="", times=times)
            )
        return query.narrowed("hour", *(value for name, value in times if name == "hour")) if times else query

    def _cell(self, row: Row, column: int | None) -> tuple[Summary, int] | None:
        if column is None:
            return self.levels[row.depth], row.cell
        cell = int(self._grids[row.depth][row.cell, column])
        return (self.crossed[row.depth], cell) if cell >= 0 else None

    def _of_others(self, row: Row, measure: Measure, is_crossed: bool) -> Values:
        if (key := (row, measure, is_crossed)) not in self._others:
            cells = self.others_in(row)
            summary, merged = self.levels[row.depth], Merged(cells, np.zeros(len(cells), np.int64), 1)
            if is_crossed:
                grid = self._grids[row.depth][cells]
                summary, merged = (
                    self.crossed[row.depth],
                    Merged(grid[grid >= 0], (grid >= 0).nonzero()[1], len(self.columns)),
                )
            self._others[key] = summary.values(measure, merged)
        return self._others[key]

    def _under(self, row: Row) -> tuple[Ints, Ints]:
        """Those that are listed, and all the others. One alone is listed."""
        cells, parents, places = self._children[row.depth]
        own = slice(*parents.searchsorted([row.cell, row.cell + 1]))
        top = self.layout.top if self.layout.by[row.depth] not in TIME_PARTS else 0
        if not top or own.stop - own.start <= top + 1:
            return cells[own], cells[:0]
        is_top = places[own].argsort().argsort() < top
        return cells[own][is_top], cells[own][~is_top]

    def _sorted(self, depth: int) -> tuple[Ints, Ints, Ints]:
        """A level's cells, the row above each, and each one's place in the usual order."""
        summary, layout = self.levels[depth], self.layout
        cells = self._in_order(summary, depth - 1)
        parents, order = _cells_in(self.levels[depth - 1], summary)[cells], np.arange(len(cells))
        if (values := self._sort_values(depth)) is not None:
            order = np.argsort(values[cells] if layout.is_ascending else -values[cells], kind="stable")
        order = order[np.argsort(parents[order], kind="stable")]
        return cells[order], parents[order], order

    def _sort_values(self, depth: int) -> Floats | None:
        (kind, _colon, name), summary = self.layout.sorted_by.partition(":"), self.levels[depth]
        if kind == "name":
            return self._label_places(summary, summary.by[-1])
        keys = [str(self.crossed[0].key(each)[self.crossed[0].by[0]]) for each in self.columns]
        if kind == "column" and name in keys:
            cells = self._grids[depth][:, keys.index(name)]
            return np.where(
                cells >= 0, self.values(self.crossed[depth], self.measures[0]).value[cells], np.nan
            )
        for measure in (each for each in self.measures if each.name == name):
            values = self.values(summary, measure)
            change = values.compared - values.baseline if measure.kind == "share" else values.change
            return {**values._asdict(), "change": change}.get(kind)
        return None

    def _in_order(self, summary: Summary, dimension: int) -> Ints:
        """Time runs forwards, and anything else is best first."""
        cells, name = _with_figures(summary), summary.by[dimension]
        order = self._label_places(summary, name)[cells]
        if name in TIME_PARTS:
            return cells[np.argsort(order, kind="stable")]
        return cells[np.lexsort((order, -self.values(summary, self.measures[0]).value[cells]))]

    def _label_places(self, summary: Summary, name: str) -> Floats:
        (labels, codes), business = (
            summary.columns[PRODUCT_NAME if name == "sku" else name],
            summary.days.business,
        )
        dimensions = summary.days.chain.dimensions

        def place(label: str) -> tuple[int, str]:
            if name == "weekday":
                return (WEEKDAYS.index(label) - business.fiscal.week_starts) % 7, ""
            if name == "hour":
                return (int(label) - business.calendar.cutoff_hour) % 24, ""
            if name in ("id", "channel"):
                label = (dimensions.store(label) if name == "id" else dimensions.channel(label)).name
            return 0, label.casefold()

        order = sorted(range(len(labels)), key=lambda each: place(own) if (own := labels[each]) else (99, ""))
        found: Floats = np.argsort(order).astype(np.float64)[codes]
        return found

    def _grid(self, level: Summary, crossed: Summary) -> Ints:
        """Cells of the level × columns: the crossed cell of each, or −1."""
        places, cells = np.full(self.crossed[0].size, len(self.columns)), _with_figures(crossed)
        places[self.columns] = np.arange(len(self.columns))
        grid = np.full((level.size, len(self.columns) + 1), -1)
        grid[_cells_in(level, crossed)[cells], places[_cells_in(self.crossed[0], crossed)[cells]]] = cells
        return grid[:, :-1]


def attribute_of(dimension: str) -> str:
    return "id" if dimension == "store" else dimension


def _with_figures(summary: Summary) -> Ints:
    has_figures = summary.sales.has_rows | (summary.target > 0) * (summary.query.baseline == "target")
    if summary.compared and summary.query.baseline != "target":
        has_figures |= summary.compared[1].has_rows
    return np.flatnonzero(has_figures)


def _cells_in(coarse: Summary, fine: Summary) -> Ints:
    """For each of the finer split's cells, the one that it is part of."""
    ours, theirs = np.zeros(fine.size, np.int64), np.zeros(coarse.size, np.int64)
    for name in coarse.by:
        (labels, codes), own = coarse.columns[name], fine.columns[name]
        places = {label: place for place, label in enumerate(labels)}
        theirs = theirs * len(labels) + codes
        ours = (
            ours * len(labels) + np.array([places.get(each, 0) for each in own.labels], np.int64)[own.codes]
        )
    order = np.argsort(theirs)
    found: Ints = order[np.searchsorted(theirs[order], ours).clip(0, max(len(order) - 1, 0))]
    return found
