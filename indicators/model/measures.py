"""What can be measured: a field that is summed, or a formula over other measures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Literal

from indicators.language import _
from indicators.model.contract import COST, SALES_VALUES, Field, Kind
from indicators.model.formula import Formula, Ratios

MeasureKind = Literal["money", "count", "quantity", "share"]
# Each has a bit in a row's record of the fields that it was sent.
MOST_SUMMED = 32 - len(SALES_VALUES)
FLOOR_AREA = "floor_area"


@dataclass(frozen=True)
class Measure:
    name: str
    kind: MeasureKind
    formula: Formula | None = None
    given_title: str | None = None
    # It is a number that each store has, and not one that sales have.
    is_of_stores: bool = False

    @property
    def field(self) -> Field:
        """The one that it sums."""
        return _FIELDS.get(self.name) or Field(self.name, Kind(self.kind), "A site's own.")

    @property
    def title(self) -> str:
        titles = {
            "net": _("Net sales"),
            "sales": _("Paid sales"),
            "refunds": _("Refunds"),
            "orders": _("Orders"),
            "units": _("Units"),
            "discount": _("Discount"),
            "member_sales": _("Member sales"),
            "new_member_sales": _("New members' sales"),
            "average_paid": _("Average paid"),
            "member_share": _("Member share"),
            "cost": _("Cost"),
            "gross_profit": _("Gross profit"),
            "margin": _("Margin"),
            "discount_rate": _("Discount rate"),
            "refund_rate": _("Refund rate"),
            "units_per_order": _("Units per order"),
            "average_price": _("Average price"),
            FLOOR_AREA: _("Floor area"),
            "sales_per_area": _("Sales per unit of area"),
        }
        return self.given_title or titles.get(self.name) or self.name.replace("_", " ").capitalize()


_FIELDS = {each.name: each for each in SALES_VALUES if each.kind is not Kind.INSTANT}
_KINDS: dict[Kind, MeasureKind] = {Kind.MONEY: "money", Kind.COUNT: "count", Kind.QUANTITY: "quantity"}
# These names mean the same at every site.
FIXED = {
    each.name: each
    for each in (
        *(Measure(name, _KINDS[each.kind]) for name, each in _FIELDS.items() if each is not COST),
        Measure("net", "money", Formula("sales - refunds")),
        Measure("average_paid", "money", Formula("sales / orders")),
        Measure("member_share", "share", Formula("member_sales / sales")),
    )
}
# A site's own measure of the same name takes the place of any of these.
USUAL = {
    each.name: each
    for each in (
        Measure(COST.name, "money"),
        Measure("gross_profit", "money", Formula("net - cost")),
        Measure("margin", "share", Formula("(net - cost) / net")),
        Measure("discount_rate", "share", Formula("discount / (sales + discount)")),
        Measure("refund_rate", "share", Formula("refunds / sales")),
        Measure("units_per_order", "quantity", Formula("units / orders")),
        Measure("average_price", "money", Formula("sales / units")),
        Measure(FLOOR_AREA, "quantity", is_of_stores=True),
        Measure("sales_per_area", "money", Formula("net / floor_area")),
    )
}
BUILT_IN = FIXED | USUAL


@dataclass(frozen=True)
class Measures:
    # In settings, and so shown. One may be a built-in.
    declared: tuple[Measure, ...] = ()

    @cached_property
    def by_name(self) -> Mapping[str, Measure]:
        return BUILT_IN | {each.name: each for each in self.declared}

    @cached_property
    def summed(self) -> tuple[Field, ...]:
        """Those that the contract lacks."""
        own = (each for each in self.declared if not (each.formula or each.is_of_stores))
        return tuple(each.field for each in own if each.name not in _FIELDS)

    @cached_property
    def as_written(self) -> tuple[Field, ...]:
        return (COST, *self.summed)

    def share(self, name: str) -> Measure:
        """For a column of percentages, which a site's own measure of that name may not be."""
        return own if (own := self.by_name[name]).kind == "share" else USUAL[name]

    def parts_of(self, measure: Measure) -> list[Measure]:
        """The sums that it is made of."""
        return [each for each in self.steps(measure) if each.formula is None]

    def fields_of(self, measure: Measure) -> list[Field]:
        return [each.field for each in self.parts_of(measure) if not each.is_of_stores]

    def value(self, measure: Measure, sums: Callable[[Measure], Ratios]) -> Ratios:
        """A formula divides sums: it is never worked out for each row and then added up."""
        found: dict[str, Ratios] = {}
        for each in self.steps(measure):
            found[each.name] = each.formula.value(found.__getitem__) if each.formula else sums(each)
        return found[measure.name].within_range()

    def steps(self, measure: Measure) -> list[Measure]:
        """The measures that it is made of, each once and after its own parts, and then itself."""
        parts: dict[str, frozenset[str]] = {}
        wanted = [measure.name]
        while wanted:
            if (name := wanted.pop()) not in parts:
                parts[name] = own.names if (own := self.by_name[name].formula) else frozenset()
                wanted += parts[name]
        return [self.by_name[each] for each in TopologicalSorter(parts).static_order()]
