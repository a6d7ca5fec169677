"""All that a screen or a report is given: the figures, and how far they can be trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from functools import cached_property
from typing import Literal, TypeVar

from indicators.anomalies.follow_up import DeskState
from indicators.details.answers import DETAIL_PAGES, Answer
from indicators.details.brand_drivers import with_brands
from indicators.details.products import Products, Seller
from indicators.figures.figures import Figures
from indicators.figures.why import Why
from indicators.model.business import Business
from indicators.model.contract import Link, RouteName
from indicators.model.dimensions import Channel, Scope
from indicators.model.doubts import Checked, Doubt
from indicators.model.period import Period
from indicators.model.query import Narrowing, Query
from indicators.snapshot.row_count import RowCount
from indicators.snapshot.sources import Sources

MASK = "•••"
# How long a step in the total, or a restated day, stays marked.
MARKED_MILLISECONDS = 600_000
# Details lag behind sales, and a brand that is no longer sold has no row.
_NEAR = 0.05
Found = TypeVar("Found")


class State(StrEnum):
    LOADING = "loading"
    LIVE = "live"
    STALE = "stale"
    CLOSED = "closed"


class Part(StrEnum):
    CHANNELS = "channels"
    STORES = "stores"
    HOURS = "hours"
    MINUTES = "minutes"


@dataclass(frozen=True)
class Pin:
    link: Link
    by: Literal["screen", "fleet"]


@dataclass(frozen=True)
class ChannelDelay:
    """A channel whose orders are in only through `through`. Overdue, it makes the total partial."""

    channel: Channel
    through: int
    is_overdue: bool


@dataclass(frozen=True)
class Step:
    """How far the headline moved when the board changed to `link`."""

    at: int
    link: Link
    amount: int


@dataclass(frozen=True)
class Restatement:
    """A closed day changed. Its total moved by `amount`, which is 0 if sales only moved within it."""

    day: date
    amount: int
    noticed_at: int


@dataclass(frozen=True)
class Status:
    state: State
    now: int
    route: RouteName | None = None
    as_of: int | None = None
    has_heartbeat: bool = True
    pin: Pin | None = None
    has_standby: bool = False
    is_standby_starting: bool = False
    # The figures are from the cache, not from a route.
    is_remembered: bool = False
    # The gravest first.
    doubts: tuple[Doubt, ...] = ()
    baseline_doubts: tuple[Doubt, ...] = ()
    # Set only if every day that the figure is summed from was.
    checked: Checked | None = None
    # Panels whose own indicator stands still while the total rises, each with its last change.
    stale_parts: Mapping[Part, int] = field(default_factory=dict)
    # Set when nothing checks the total, and the silence since then is unusual.
    last_sale_at: int | None = None
    step: Step | None = None
    restatements: tuple[Restatement, ...] = ()
    # Set when past days are so large that a row deleted from them since then may not have been noticed.
    history_as_of: int | None = None
    delays: tuple[ChannelDelay, ...] = ()
    # Under a filter by brand or the like: the sales of products that the list lacks, and its baselines'.
    unlisted_products: tuple[int, int] = (0, 0)
    rejected: int = 0
    # Whole sentences, each naming what is wrong.
    problems: tuple[str, ...] = ()
    # At least one of them is more than a server being away.
    is_misconfigured: bool = False
    progress: float | None = None
    # How files were read.
    remarks: tuple[str, ...] = ()
    rows: RowCount | None = None
    is_loading_history: bool = False
    # The weeks that only trends, spread targets and a period's close go by.
    is_loading_trends: bool = False
    # The day is shown as far as `as_of`, though more of it is known.
    is_rewound: bool = False
    # Many messages are waiting, so reading them comes before motion and before judging stores again.
    is_catching_up: bool = False
    # The source's own sums, such as those that the checks compare, are then in no one currency.
    has_several_currencies: bool = False
    # Nothing more is awaited: the best route has had its chance, and history is in.
    is_settled: bool = False

    @property
    def doubt(self) -> Doubt | None:
        """The gravest of those that mark the figure."""
        return next((each for each in self.doubts if each.marks), None)

    @property
    def is_marked(self) -> bool:
        return self.state is State.STALE or self.doubt is not None

    @property
    def is_day_marked(self) -> bool:
        """The last day itself, by which stores are judged."""
        return self.state is State.STALE or any(each.marks and not each.days for each in self.doubts)

    @property
    def age_seconds(self) -> float | None:
        return None if self.as_of is None else max(0, self.now - self.as_of) / 1000


@dataclass(frozen=True)
class Snapshot:
    business: Business
    day: date
    query: Query
    status: Status
    figures: Figures | None = None
    # Only while someone is looking at them.
    sources: Sources | None = None
    desk: DeskState = field(default_factory=DeskState)
    # For visitors: no amount may be shown.
    is_masked: bool = False
    # By page, and only for those that are open.
    details: Mapping[str, Answer] = field(default_factory=dict)
    # Of the part of the chain that the query stands beside its own.
    beside: Figures | None = None

    def for_visitors(self) -> "Snapshot":
        """What colleagues wrote goes too: it may spell out an amount in words."""
        notes = {store: replace(note, text="", by=MASK) for store, note in self.desk.notes.items()}
        return replace(self, is_masked=True, desk=replace(self.desk, notes=notes, log=()))

    def opened_by(self, link: Narrowing) -> Query:
        query = link if isinstance(link, Query) else self.query.narrowed(*link)
        if not isinstance(link, Query) and link[0] == "day" and query.day and self.figures:
            day = Period("day", query.day, query.day, query.day)
            return self.query.opening(day, self.period, self.figures.total.baseline)
        return query

    def itemised(self, page: str) -> Answer | None:
        """The answer of a page whose figures come from the tables of details, and so have their own age."""
        answer = self.details.get(page)
        return answer if page in DETAIL_PAGES or (answer and answer.ask.is_itemised) else None

    @property
    def explored(self) -> Query:
        """With what Explore shows where nothing has been chosen."""
        layout, known = self.query.layout, self.figures.roster.dimensions.attributes if self.figures else {}
        by = layout.by if layout.dimensions else (self.level if self.level in known else "store",)
        measures = layout.measures or (self.query.measure or self.business.headline_measure.name,)
        return replace(self.query, layout=replace(layout, by=by, measures=measures))

    def detail(self, kind: type[Found]) -> Found | None:
        results = (each.result for each in self.details.values() if self.figures)
        return next((each for each in results if isinstance(each, kind)), None)

    @cached_property
    def brands(self) -> Sequence[Seller]:
        """Of the period, if the details hold about all its sales. They have baselines on the same terms."""
        figures = self.figures
        products = next(
            (
                each.result
                for page, each in self.details.items()
                if page != "store" and isinstance(each.result, Products)
            ),
            None,
        )
        if not (
            figures and figures.headline and products and _is_near(products.amount, figures.headline.amount)
        ):
            return ()
        theirs = sum(each.baseline or 0 for each in products.brands)
        is_compared = figures.change and _is_near(theirs, figures.change.their_amount or 0)
        return [
            each if is_compared else replace(each, baseline=None, change=None)
            for each in products.brands
            if each.id
        ]

    @cached_property
    def why(self) -> Why | None:
        found = self.figures.find_why() if self.figures else None
        headline = self.figures.headline if self.figures else None
        return with_brands(found, self.brands, headline.average_order) if found and headline else None

    @property
    def period(self) -> Period:
        found = self.query.period_through(self.day, self.business)
        return found or Period("day", self.day, self.day, self.day)

    @property
    def scope(self) -> Scope:
        return self.query.scope

    @property
    def level(self) -> str:
        """The attribute that stores are grouped by."""
        return self.scope.level_in(self.business.hierarchy)

    @property
    def is_today(self) -> bool:
        is_live_source = self.status.route is not RouteName.FILE
        return is_live_source and self.day == self.business.calendar.day_of(self.status.now)


def _is_near(amount: float, whole: int) -> bool:
    return abs(amount - whole) <= _NEAR * abs(whole)
