"""The settings that declare a site's own measures."""

import keyword
import re
from collections.abc import Mapping

from app.settings.mapping import Section
from datasource.decode.layout import DATE, DAY_SALES, MEMBER_RATIO
from datasource.problem import Problem
from indicators.model.contract import COST, WITH_DETAILS
from indicators.model.formula import Formula, Size
from indicators.model.measures import BUILT_IN, FIXED, MOST_SUMMED, USUAL, Measure, MeasureKind, Measures

_MOST_PARTS, _MOST_FACTORS, _MOST_MEASURES = 5000, 24, 200

# Columns of order lines, files and change logs, beside which a summed measure is read.
_TAKEN = {
    *(field.name for each in WITH_DETAILS.values() for field in each.fields),
    *(DATE, DAY_SALES, MEMBER_RATIO, "updated_at", "packed", "deleted", "operation", "id", "lane"),
    *(
        "amount",
        "quantity",
        "order_id",
        "member_joined",
        "paid_at",
        "refunded_at",
        "cancelled_at",
    ),
    *(
        "time",
        "created",
        "refund_time",
        "store",
        "store_name",
        "region",
        "order",
        "price",
        "discount_rate",
        "till",
        "refund",
    ),
    *("member", "status", "type", "cancelled", "currency", "product", "category"),
}


class MeasureSettings(Section):
    name: str | None = None
    """Its title on screen."""
    kind: MeasureKind = "money"
    """`money`, `count`, `quantity` or, for a formula, `share`."""
    formula: str | None = None
    """Arithmetic on the measures above it. With none, the field of this name is summed."""


def measures_of(given: Mapping[str, MeasureSettings]) -> Measures:
    if len(given) > _MOST_MEASURES:
        raise Problem(f"there are more than {_MOST_MEASURES} measures.")
    declared: dict[str, Measure] = {}
    usual = dict[str, Measure]()
    for name, each in given.items():
        if name in FIXED:
            if each.formula or ("kind" in each.model_fields_set and each.kind != BUILT_IN[name].kind):
                raise Problem(f"measures.{name} is built in, so it takes only a name.")
            declared[name] = Measure(name, BUILT_IN[name].kind, BUILT_IN[name].formula, each.name)
            continue
        _check_key(name, each)
        for other, own in USUAL.items():
            # It may be used once all that it is made of is settled.
            is_ready = not own.formula or own.formula.names <= {*FIXED, *usual, *declared}
            usual |= {other: own} if other not in given and is_ready else {}
        formula = None if each.formula is None else Formula(each.formula.strip())
        try:
            if formula:
                formula.check([*FIXED, *usual, *declared])
        except ValueError as error:
            raise Problem(f"measures.{name}.formula is wrong: {error}.") from None
        declared[name] = Measure(name, each.kind, formula, each.name)
    measures = Measures(tuple(declared.values()))
    _check_sizes(measures)
    if len(measures.summed) > MOST_SUMMED:
        raise Problem(f"there are more than {MOST_SUMMED} measures with no formula.")
    return measures


def _check_key(name: str, given: MeasureSettings) -> None:
    is_taken = keyword.iskeyword(name) or (
        name in _TAKEN and not (name in USUAL and (given.formula or name == COST.name))
    )
    if is_taken or not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise Problem(
            f"measures.{name} needs another key: lower-case letters, digits and _, "
            "and no column of order lines."
        )
    if given.formula is None and given.kind == "share":
        raise Problem(f"measures.{name} is a share, which cannot be added up: give it a formula.")


def _check_sizes(measures: Measures) -> None:
    """Short formulas that build on one another can multiply in cost."""
    sizes: dict[str, Size] = {}
    parts = 0
    for each in dict.fromkeys(own for measure in measures.declared for own in measures.steps(measure)):
        name = each.name
        sizes[name] = each.formula.size(sizes.__getitem__) if each.formula else Size()
        parts += 0 if each == BUILT_IN.get(name) or name in FIXED else sizes[name].parts
        if sizes[name].factors > _MOST_FACTORS:
            raise Problem(
                f"measures.{name}.formula is too large: written out in full, it multiplies or divides "
                f"more than the limit of {_MOST_FACTORS} factors."
            )
        if parts > _MOST_PARTS:
            raise Problem(
                f"measures.{name}.formula is too large: written out in full, it and those above it have "
                f"more than the limit of {_MOST_PARTS:,} names, numbers and signs."
            )
