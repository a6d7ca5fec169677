"""Explore's figures in the report's JSON."""

import math
from collections.abc import Callable
from typing import Any

from indicators.engine.summary import Summary
from indicators.figures.pivot import Pivot
from indicators.model.formula import Ratios
from indicators.model.measures import Measure
from themes.formats import Formats
from widgets.content.wording import Wording

Json = dict[str, Any]


def explore_json(pivot: Pivot, wording: Wording) -> Json:
    names = list(map(pivot.total.days.chain.dimensions.short_name, pivot.layout.dimensions))

    def keys(cell: int) -> Json:
        found = (
            value and wording.formats.attribute(name, value) for name, value in summary.key(cell).items()
        )
        return dict(zip(names, found, strict=True))

    def values(summary: Summary) -> Callable[[int], Json]:
        each_measure = {
            each.name: _of_measure(pivot, summary, each, wording.formats) for each in pivot.measures
        }
        return lambda cell: {name: own(cell) for name, own in each_measure.items()}

    summary, cells = pivot.innermost
    of_cell = values(summary)
    rows = [{"keys": keys(each), "values": of_cell(each)} for each in cells]
    return {"rows": rows, "total": values(pivot.total)(0)}


def _of_measure(pivot: Pivot, summary: Summary, measure: Measure, formats: Formats) -> Callable[[int], Json]:
    rough, target, alike = (
        pivot.values(summary, measure),
        summary.target_of(measure),
        summary.change_alike(measure),
    )
    is_against_target, change = summary.query.baseline == "target", rough.change
    value, sides = summary.sales.value(measure), None if is_against_target else summary.compared
    compared, baseline = (each.value(measure) for each in sides) if sides else (None, None)

    def amount(near: float, exact: Ratios | None = None, cell: int = 0) -> str | None:
        if math.isnan(near):
            return None
        found = exact.at(cell) if exact else None
        text = f"{near + 0:.4f}".rstrip("0").removesuffix(".") if found is None else f"{found:f}"
        return formats.private(text, None) if measure.kind == "money" else text

    return lambda cell: {
        "value": amount(rough.value[cell], value, cell),
        "compared": amount(rough.compared[cell], compared, cell),
        "baseline": amount(rough.baseline[cell], baseline, cell),
        "change": json_share(change[cell]),
        "like_for_like": json_share(alike[cell]),
        "target": amount(target[cell]),
    }


def json_share(share: float | None) -> float | None:
    return None if share is None or math.isnan(share) else round(float(share), 6) + 0
