"""What is selling."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.engine.product_rows import PRODUCT_NAME
from indicators.engine.summary import Summary
from indicators.figures.progress import known
from indicators.model.contract import DISCOUNT, REFUNDS, SALES, UNITS

LAUNCH_DAYS = 30


@dataclass(frozen=True)
class Seller:
    """A brand, a category or a product. Its id is None if the product is not listed, or has none."""

    id: str | None
    name: str | None
    amount: int
    sales: int
    refunds: int | None
    discount: int | None
    units: int | None
    discount_depth: float | None = None
    refund_rate: float | None = None
    margin: float | None = None
    baseline: int | None = None
    change: float | None = None


@dataclass(frozen=True)
class Market:
    """An online platform, or a region. Its brands are best first."""

    is_platform: bool
    id: str
    name: str
    brands: Sequence[Seller]

    @property
    def amount(self) -> int:
        return sum(each.amount for each in self.brands)


@dataclass(frozen=True)
class Launch:
    """Its figures run from `since`: the launch, or else the first day that the tables hold."""

    sku: str
    name: str
    launched_on: date
    since: date
    amount: int
    share: float | None
    regions: int


@dataclass(frozen=True)
class Products:
    amount: int
    brands: Sequence[Seller]
    markets: Sequence[Market]
    categories: Sequence[Seller] = ()
    top: Sequence[Seller] = ()
    launches: Sequence[Launch] = ()
    has_regions: bool = False
    # The first day that the tables hold.
    since: date | None = None
    # For one store: the brands of the stores that it is measured against.
    peers: Sequence[Seller] = ()


def sellers_of(summary: Summary, attribute: str) -> list[Seller]:
    """Best first."""
    return sellers_within(summary, attribute).get(None, [])


def sellers_within(summary: Summary, attribute: str, level: str = "") -> dict[str | None, list[Seller]]:
    """By each value of that other dimension."""
    sales, cells = summary.sales, np.flatnonzero(summary.sales.has_rows)
    labels, codes = summary.columns[level] if level else ([None], np.zeros(summary.size, np.int64))
    ids, names = (
        [own.labels[each] for each in own.codes[cells].tolist()]
        for own in (summary.columns[attribute], summary.columns.get(PRODUCT_NAME, summary.columns[attribute]))
    )
    unknown, fields = np.full(len(cells), None), (REFUNDS, DISCOUNT, UNITS)
    others = [np.where(sales.has(each)[cells], sales.of(each)[cells], unknown) for each in fields]
    for measure in map(summary.days.business.measures.share, ("discount_rate", "refund_rate", "margin")):
        shares = sales.floats_of(measure)[cells]
        others.append(np.where(np.isnan(shares), unknown, shares))
    before = summary.compared[1].amounts[cells] if summary.compared else unknown
    columns = (each.tolist() for each in (sales.amounts[cells], sales.of(SALES)[cells], *others, before))
    found = map(
        Seller,
        ids,
        [name or own for own, name in zip(ids, names, strict=True)],
        *columns,
        map(known, summary.change[cells].tolist()),
    )
    within = defaultdict[str | None, list[Seller]](list)
    for code, seller in zip(codes[cells].tolist(), found, strict=True):
        within[labels[code]].append(seller)
    return {key: sorted(own, key=lambda each: (-each.amount, each.id or "")) for key, own in within.items()}
