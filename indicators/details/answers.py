"""A page's question, and the answer so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from indicators.days.itemised import Sold
from indicators.details.members import Members
from indicators.details.products import Products
from indicators.details.stock import Stock
from indicators.engine.days import Days
from indicators.engine.exchange import Exchange
from indicators.figures.pivot import Pivot
from indicators.model.business import Baseline
from indicators.model.contract import Field
from indicators.model.dimensions import Dimensions, Scope
from indicators.model.doubts import Doubt, Reason
from indicators.model.period import days_from
from indicators.model.query import Query

DETAIL_PAGES = ("products", "stock", "members")
# These show sales, with brands beside them where there are any.
BRAND_PAGES = ("trends", "store", "review")
# Details are read less often than sales, so they may be this old before they are shown as stale.
FRESH_MILLISECONDS = 300_000

Result = Products | Stock | Members | Pivot


@dataclass(frozen=True)
class DetailQuery:
    scope: Scope
    first: date
    last: date
    # The last day is not all in.
    is_open: bool = False
    # Its day pairs with `last`.
    baseline: Baseline | None = None
    is_on_standby: bool = False
    # Past days whose sales are taken from the standby.
    standby_days: frozenset[date] = frozenset()
    # It moves all the time, and is no reason to ask again.
    now: int = field(default=0, compare=False)
    dimensions: Dimensions = field(default_factory=Dimensions)
    # With none, amounts are as they were sent.
    exchange: Exchange | None = None
    # The chain's sales, by which the days are paired and cut.
    days: Days | None = field(default=None, compare=False)
    # The paid sales, and the members' part, that the board has for the whole chain on each day.
    sold: Mapping[tuple[Field, date], Sold] = field(default_factory=dict, compare=False)
    # The same for the stores and channels in its scope, if that is not all of them.
    sold_in_scope: Mapping[tuple[Field, date], Sold] = field(default_factory=dict, compare=False)
    # Some of them are still to come.
    is_loading: bool = field(default=False, compare=False)
    # Every day is first compared with its source, and not only when its turn comes.
    is_thorough: bool = field(default=False, compare=False)
    query: Query = field(default_factory=Query)
    # Explore's question is one for the rows of products.
    is_itemised: bool = False
    # What the board's figures stood on. An answer from before a change in it is not shown.
    standing: object = None
    # The version of each closed day's sales. When one comes in or is restated, the details are checked again.
    closed_days: tuple[object, ...] = ()

    @property
    def all_days(self) -> list[date]:
        return [*days_from(self.first, self.last), *(self.baseline.days if self.baseline else ())]


@dataclass(frozen=True)
class Answer:
    ask: DetailQuery
    result: Result | None = None
    # The time through which the tables were whole, if they say.
    as_of: int | None = None
    # More is to come, or it is being read again.
    is_reading: bool = False
    problem: str = ""
    # One for each day on which they do not add up to the board's sales.
    doubts: tuple[Doubt, ...] = ()
    # When the closed day that has waited longest was last compared with its source, if that is long ago.
    history_as_of: int | None = None

    @property
    def lacking(self) -> int:
        """The paid sales that they lack on those days. It is negative if they hold more."""
        gaps = [
            -(each.amount or 0) if each.reason is Reason.OVER else each.amount or 0 for each in self.doubts
        ]
        return sum(gaps) or max(gaps, default=0)
