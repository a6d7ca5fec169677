"""The words of the Explore page, and its ready-made questions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from indicators.engine.summary import Summary
from indicators.figures.answerable import dimensions_of, lacked_by
from indicators.figures.pivot import Figure, Pivot, Row
from indicators.language import _, dotted
from indicators.model.contract import COST, STORE
from indicators.model.dimensions import Group
from indicators.model.measures import Measure
from indicators.model.money import SCALE
from indicators.model.period import TIME_PARTS, WEEKDAYS
from indicators.model.query import Layout, Query
from themes.formats import Formats
from widgets.content.table import measure_column, spell
from widgets.content.wording import Wording, group_name, level_words

_A_MONDAY = date(2024, 1, 1)
_FOUR_WEEKS = timedelta(days=27)


def dimension_name(name: str) -> str:
    return {
        "store": _("Store"),
        "channel": _("Channel"),
        "channel_group": _("Online or offline"),
        "brand": _("Brand"),
        "category": _("Category"),
        "manager": _("Manager"),
        "day": _("Day"),
        "week": _("Week"),
        "month": _("Month"),
        "quarter": _("Quarter"),
        "year": _("Year"),
        "weekday": _("Weekday"),
        "hour": _("Hour"),
    }.get(name) or level_words(name).singular


def time_label(name: str, value: str) -> str:
    if name == "weekday":
        return Formats.weekday(_A_MONDAY + timedelta(WEEKDAYS.index(value)))
    if name == "hour":
        return f"{int(value):02}:00"
    return Formats.day(date.fromisoformat(value)) if name == "day" else value


class ExploreWording:
    def __init__(self, pivot: Pivot, wording: Wording) -> None:
        self.pivot, self._wording, self.formats = pivot, wording, wording.formats

    def label(self, summary: Summary, cell: int, dimension: int = -1) -> str:
        name, known = summary.by[dimension], summary.days.chain.dimensions
        if (value := summary.key(cell)[name]) is None:
            return (
                _("Days with no pair") if name in TIME_PARTS else level_words(name).lacking or _("None given")
            )
        if name in TIME_PARTS:
            return time_label(name, value)
        if name in ("id", "channel"):
            return (known.store if name == "id" else known.channel)(value).name
        if name == "sku":
            return self.pivot.product_name(summary, cell) or value
        return group_name(Group(value)) if name == "channel_group" else self.formats.attribute(name, value)

    def row_name(self, row: Row) -> str:
        if row.is_others:
            return _("All others, {count}", count=self.formats.count(len(self.pivot.others_in(row))))
        return self.label(self.pivot.levels[row.depth], row.cell) if row.depth else _("All")

    def headings(self, column: int, *, is_brief: bool = False) -> tuple[str, str]:
        """A week is known by its number and its first day."""
        summary, cell = self.pivot.crossed[0], self.pivot.columns[column]
        label, days = self.label(summary, cell), summary.stretch(cell).days
        if summary.by == ("week",) and days:
            return label.partition("-")[2], self.formats.day_of_month(days[0])
        return label.removesuffix(":00") if is_brief and summary.by == ("hour",) else label, ""

    def brief(self, amount: float) -> str:
        """To two digits, and with no currency."""
        return self.formats.axis(round(float(f"{round(amount):.2g}") * SCALE))

    def baseline(self) -> str:
        baseline = self.pivot.total.baseline
        if self.pivot.query.baseline == "target":
            return (
                _("target")
                if self.pivot.total.days.cut.is_whole_day and not self.pivot.total.period.later
                else _("target so far")
            )
        return self._wording.baseline(baseline) if baseline else ""

    def baseline_heading(self) -> str:
        return (name := self.baseline())[:1].upper() + name[1:]

    def compared_heading(self) -> str:
        stops_at = self.pivot.total.pairing.stops_at if self.pivot.total.pairing else None
        if stops_at:
            return _("Up to {time}", time=self._wording.minute_of_day(stops_at))
        return _("Compared")

    def title(self) -> str:
        pivot, name = self.pivot, self.pivot.measures[0].title
        if pivot.has_baseline and not pivot.layout.is_chart:
            name = _("{measure}, with the change on {baseline}", measure=name, baseline=self.baseline())
        return dotted(name, *(time_label(*each) for each in pivot.layout.times))

    def listed(self, measure: Measure, value: float | None, *, is_crossed: bool) -> str:
        if value is not None and measure.kind == "money":
            return self.formats.money_among(
                round(value * SCALE), round(self.pivot.usual(measure, is_crossed) * SCALE)
            )
        return spell(as_cell(measure, value), measure_column(measure).kind, self.formats)

    def change(self, measure: Measure, figure: Figure, places: int = 1) -> str:
        if measure.kind == "share":
            return self.formats.points(difference(figure))
        return self.formats.change(figure.change, places)

    def tip(self, measure: Measure, figure: Figure) -> str:
        value, compared, baseline = (
            spell(as_cell(measure, each), measure_column(measure).kind, self.formats, is_exact=True)
            for each in (figure.value, figure.compared, figure.baseline)
        )
        if figure.baseline is None:
            return value
        pair = dotted(self._wording.pair(compared, baseline), self.change(measure, figure))
        return pair if compared == value else f"{value}\n{pair}"

    def remarks(self) -> Iterator[str]:
        """What is missing, and why some figures are."""
        pivot, total = self.pivot, self.pivot.total
        for measure in pivot.measures:
            if lacking := lacked_by(total.days, total.query, measure):
                yield _lack(measure, lacking, of_products=bool(total.days.products))
            elif pivot.figure(Row(0, 0), measure).value is None and total.sales.has_rows.any():
                yield _(
                    "{measure} is not known for all sales, so some rows have none.", measure=measure.title
                )
        measures, is_listed = total.days.business.measures, total.days.chain.dimensions.products.has_costs
        if is_listed and any(COST in measures.fields_of(each) for each in pivot.measures):
            yield _("A cost that comes from the product list is not reduced by refunds.")
        if weeks := self._part_weeks():
            yield _("Only part of {weeks} is in the period.", weeks=", ".join(weeks))
        is_compared = pivot.has_baseline or (total.compared and total.query.baseline != "target")
        yield from self._about_baselines() if is_compared else [self._why_no_baseline()]

    def _part_weeks(self) -> list[str]:
        pivot = self.pivot
        if pivot.layout.times or not {"day", "weekday"}.isdisjoint(pivot.layout.dimensions):
            return []
        days = defaultdict[str | None, set[date]](set)
        for each in (pivot.crossed or pivot.levels)[-1].stretches:
            days[each.key.get("week")].update(each.days)
        return [week for week, own in days.items() if week and len(own) < len(WEEKDAYS)]

    def _about_baselines(self) -> Iterator[str]:
        total, finest = self.pivot.total, (self.pivot.crossed or self.pivot.levels)[-1]
        if total.query.baseline == "target":
            yield from [_("No targets are set for this split.")] * bool(np.isnan(finest.target).all())
        elif total.pairing and (spans := total.pairing.spans):
            change = self._wording.figures.change if self._wording.figures else None
            if change and change.trading_days[0] != change.trading_days[1]:
                yield _(
                    "The period has {ours} trading days, and the baseline {theirs}.",
                    ours=change.trading_days[0],
                    theirs=change.trading_days[1],
                )
            cut = spans[1].cut
            if spans[1].shares is not None:
                yield _("The baseline's last day is estimated to this time.")
            elif cut and cut != cut.to_whole_hours() and STORE in finest.grouping.ids:
                yield _(
                    "Both sides of a change stop at the same time. "
                    "A place's part of the baseline's last hour is an estimate."
                )
            elif not total.days.cut.is_whole_day:
                yield _("Both sides of a change stop at the same time of day.")

    def why_empty(self) -> str:
        has_rows = self.pivot.total.sales.has_rows.any() or self.pivot.has_baseline
        return self.why_unanswered() or (
            "" if has_rows else _("There are no rows for this period and filter.")
        )

    def why_unanswered(self) -> str:
        pivot, status = self.pivot, self._wording.snapshot.status
        finest = (pivot.crossed or pivot.levels)[-1].sales
        if status.is_loading_history and not finest.is_answered.all():
            return _("Loading the period's earlier days")
        if pivot.query.is_by_hour and not all(each.is_known for each in finest.spans):
            return _("The hours of so many days and stores are too many to hold. Choose a shorter period.")
        if pivot.query.like_for_like and not pivot.total.compared:
            return _("Like for like needs the baseline's figures by store, and there are none.")
        if not finest and any(
            each.filled or (each.last and each.last.indicator_days) for each in finest.spans
        ):
            return _("This source has no figures that can be split this way.")
        return ""

    def _why_no_baseline(self) -> str:
        figures = self._wording.figures
        if self.pivot.query.baseline == "target":
            has_products = self.pivot.total.days.products or self.pivot.query.scope.products
            return (
                _("Products have no targets.")
                if has_products
                else _("No target has been set for these figures.")
            )
        change, days = figures.change if figures else None, self.pivot.total.days
        is_lacking = change and change.reason == "no_figures" and not days.history.is_loading
        if change and is_lacking and any(map(days.rows, change.baseline.days)):
            return _(
                "Too little of {baseline} is on record. Choose a shorter period.", baseline=self.baseline()
            )
        text = (
            self._wording.against(change)
            if not change or change.reason
            else _("No figures for {baseline}", baseline=self.baseline())
        )
        return _("{moved}.", moved=text)


def _lack(measure: Measure, parts: Sequence[Measure], *, of_products: bool) -> str:
    names = ", ".join(each.title.lower() for each in parts)
    lack = (
        _("Products have no {parts}", parts=names)
        if of_products
        else _("This source gives no {parts}", parts=names)
    )
    if list(parts) == [measure]:
        return _("{moved}.", moved=lack)
    return _("{lack}, so {measure} is unknown.", lack=lack, measure=measure.title.lower())


def is_rise_good(measure: Measure) -> bool:
    """Discounts, refunds and costs rise with sales, so their changes are neither good news nor bad."""
    return measure.name not in ("discount", "discount_rate", "refunds", "refund_rate", COST.name)


def difference(figure: Figure) -> float | None:
    return None if figure.compared is None or figure.baseline is None else figure.compared - figure.baseline


def as_cell(measure: Measure, value: float | None) -> float | None:
    """As a table holds it."""
    return value if value is None or measure.kind == "share" else round(value * SCALE)


def questions(wording: Wording, *, has_products: bool) -> Mapping[str, Query]:
    """Those that this source can answer, within the period and filter in view."""
    if (figures := wording.figures) is None:
        return {}
    snapshot, days = wording.snapshot, figures.total.days
    query = replace(
        snapshot.query, baseline=None if snapshot.query.baseline == "target" else snapshot.query.baseline
    )
    places, _channels, products, times = dimensions_of(days, has_products=has_products)
    level = snapshot.level if snapshot.level in places else "store"
    kind = next((each for each in places if each in ("format", "type", "store_type", "业态")), level)
    first = snapshot.day - _FOUR_WEEKS
    # All the days of a file have nothing to be compared with.
    is_unfit = snapshot.period.is_one_day or (snapshot.period.first < first and not figures.total.compared)
    weeks = query.over("range", query.day, first) if is_unfit else query

    def ask(
        start: Query, *by: str, across: str | None = None, show: tuple[str, ...] = (), is_chart: bool = False
    ) -> Query | None:
        measures = (days.business.measures.by_name[each] for each in show)
        if any(lacked_by(days.in_full or days, Query(), each) for each in measures):
            return None
        return replace(start, layout=Layout(by, across, show, is_chart=is_chart))

    names = level_words("id" if level == "store" else level)
    found = {
        _("{places} against target", places=names.plural): figures.roster.dimensions.targets
        and ask(replace(query, baseline="target", like_for_like=False), level),
        _("Categories by week"): products and ask(weeks, "category", level, across="week"),
        _("Busy hours, by weekday"): "hour" in times and ask(weeks, "weekday", across="hour", is_chart=True),
        _("Basket by {dimension}", dimension=dimension_name(kind).lower()): ask(
            query, kind, show=("average_paid", "units_per_order", "orders")
        )
        or ask(query, kind, show=("average_paid", "orders")),
        _("Margin by {dimension}", dimension=dimension_name("category" if products else level).lower()): ask(
            query, "category" if products else level, show=("gross_profit", "margin", "net")
        ),
        _("Sales per unit of area"): ask(query, "store", show=("sales_per_area", "net", "floor_area")),
        _("What discounts cost"): ask(
            query, "category" if products else level, show=("discount", "discount_rate", "net")
        ),
    }
    return {name: each for name, each in found.items() if isinstance(each, Query)}
