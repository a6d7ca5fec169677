"""Explore's figures in the report's JSON."""

import math
from collections.abc import Callable
from typing import Any

from indicators.engine.summary import Summary
from indicators.figures.pivot import Pivot
from indicators.model.formula import Ratios
from indicators.model.measures import Measure
from widgets.content.wording import Wording

Json = dict[str, Any]


def explore_json(pivot: Pivot, wording: Wording) -> Json:
    hides_money = wording.snapshot.is_masked
    names = list(map(pivot.total.days.chain.dimensions.short_name, pivot.layout.dimensions))

    def keys(cell: int) -> Json:
        found = (value and wording.public(name, value) for name, value in summary.key(cell).items())
        return dict(zip(names, found, strict=True))

    def values(summary: Summary) -> Callable[[int], Json]:
        each_measure = {each.name: _of_measure(pivot, summary, each, hides_money) for each in pivot.measures}
        return lambda cell: {name: own(cell) for name, own in each_measure.items()}

    summary, cells = pivot.innermost
    of_cell = values(summary)
    rows = [{"keys": keys(each), "values": of_cell(each)} for each in cells]
    return {"rows": rows, "total": values(pivot.total)(0)}


def _of_measure(pivot: Pivot, summary: Summary, measure: Measure, hides_money: bool) -> Callable[[int], Json]:
    rough, target, alike = (
        pivot.values(summary, measure),
        summary.target_of(measure),
        summary.change_alike(measure),
    )
    is_against_target, change = summary.query.baseline == "target", rough.change
    value, baseline = (
        summary.sales.value(measure),
        None if is_against_target or not summary.compared else summary.compared[1].value(measure),
    )

    def amount(near: float, exact: Ratios | None = None, cell: int = 0) -> str | None:
        if math.isnan(near) or (hides_money and measure.kind == "money"):
            return None
        found = exact.at(cell) if exact else None
        return f"{near + 0:.4f}".rstrip("0").removesuffix(".") if found is None else f"{found:f}"

    return lambda cell: {
        "value": amount(rough.value[cell], value, cell),
        "baseline": amount(rough.baseline[cell], baseline, cell),
        "change": _share(change[cell]),
        "like_for_like": _share(alike[cell]),
        "target": amount(target[cell]),
    }


def _share(share: float) -> float | None:
    return None if math.isnan(share) else round(float(share), 6) + 0
