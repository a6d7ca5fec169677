"""The figures of one period and scope, ready to show. Money is in 1/10,000 units; None means absent."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Literal

from indicators.engine.roster import Roster
from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import Totals
from indicators.figures.campaign import CampaignProgress
from indicators.figures.channels import Channels
from indicators.figures.comparison import Change
from indicators.figures.hours import Hours
from indicators.figures.measured import Measured
from indicators.figures.progress import TargetProgress
from indicators.figures.projection import Projection
from indicators.figures.pulse import Pulse
from indicators.figures.ranking import Stores
from indicators.figures.recent import Recent
from indicators.figures.trend import Trend
from indicators.figures.why import Why
from indicators.model.dimensions import Channel
from indicators.model.period import Period

# `sales` is for a feed that has no refunds to subtract.
Basis = Literal["net", "paid", "sales"]


@dataclass(frozen=True)
class Headline:
    """Every `amount` shares its basis."""

    amount: int
    basis: Basis
    totals: Totals
    average_order: int | None


@dataclass(frozen=True)
class PastDay:
    amount: int
    is_closed: bool


@dataclass(frozen=True)
class MemberShares:
    """Shares of paid sales."""

    member: float
    non_member: float
    existing: float | None
    new: float | None


# asyncio.run takes the repr of its result, which would spell out every day that is held.
@dataclass(frozen=True, eq=False, repr=False)
class Figures:
    total: Summary
    # Some channel's orders for the period are still to come.
    is_provisional: bool
    # Rewound to inside an hour, so that the stores' part of that hour is an estimate.
    is_shared_out: bool
    headline: Headline | None
    # Under a filter by place: the sales of stores that the list lacks, some of which may belong there.
    # The second is on the days of its baselines.
    unlisted: tuple[int, int]
    # It is known from the last day, while a period has no total yet.
    basis: Basis
    # Against every baseline, and against the one that the other figures use.
    changes: tuple[Change, ...]
    change: Change | None
    target: TargetProgress | None
    projection: Projection | None
    # The days whose shape gives `projection` and what is due.
    shaped_by: tuple[date, ...]
    pulse: Pulse | None
    campaign: CampaignProgress | None
    yesterday: PastDay | None
    channels: Channels | None
    stores: Stores | None
    hours: Hours | None
    trend: Trend
    recent: Recent | None
    # It is worked out only for a page that shows it.
    find_why: Callable[[], Why | None]
    members: MemberShares | None
    measured: Measured
    # What the feed can be filtered by.
    has_stores: bool
    channel_choices: tuple[Channel, ...]

    def by(self, *dimensions: str) -> Summary:
        return summarise(self.total.days, self.total.query, dimensions)

    @property
    def period(self) -> Period:
        return self.total.period

    @property
    def roster(self) -> Roster:
        return self.total.grouping.roster

    @property
    def day(self) -> date:
        return self.period.day

    @property
    def region_choices(self) -> tuple[str, ...]:
        return self.roster.dimensions.regions if self.has_stores else ()
