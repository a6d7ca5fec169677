"""What is selling."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from indicators.figures.comparison import growth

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
    baseline: float | None = None

    @property
    def change(self) -> float | None:
        return None if self.baseline is None else growth(self.amount, self.baseline)

    @property
    def discount_depth(self) -> float | None:
        """The share of the list price that was taken off."""
        return (
            self.discount / (self.sales + self.discount)
            if self.discount is not None and self.sales > 0
            else None
        )

    @property
    def refund_rate(self) -> float | None:
        return self.refunds / self.sales if self.refunds is not None and self.sales > 0 else None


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
