"""The figures of one day and scope, ready to show. Money is in 1/10,000 units; None means absent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from indicators.anomalies import Flag, Unjudged
from indicators.business import Baseline
from indicators.catalog import Ints, Mask
from indicators.dimensions import Channel, Group, Store
from indicators.rollup import Totals


@dataclass(frozen=True)
class Headline:
    """`basis` is `sales` when the feed has no refunds to subtract. Every `amount` shares this basis."""

    amount: int
    basis: Literal["net", "paid", "sales"]
    totals: Totals
    average_order: int | None


@dataclass(frozen=True)
class Change:
    baseline: Baseline
    ratio: float | None
    is_whole_day: bool


@dataclass(frozen=True)
class TargetProgress:
    target: int
    attained: float
    due: float | None


@dataclass(frozen=True)
class CampaignProgress:
    """`amount` is None until every earlier day of the campaign is loaded."""

    name: str
    day_number: int
    length: int
    amount: int | None
    is_complete: bool


@dataclass(frozen=True)
class PastDay:
    amount: int
    is_closed: bool


@dataclass(frozen=True)
class ChannelLine:
    channel: Channel
    amount: int
    net: int


@dataclass(frozen=True)
class ChannelGroup:
    group: Group
    amount: int
    lines: tuple[ChannelLine, ...]


@dataclass(frozen=True)
class Channels:
    """In this and the other breakdowns, `gap` is the headline less the sum of the parts."""

    groups: tuple[ChannelGroup, ...]
    gap: int


@dataclass(frozen=True)
class StoreLine:
    rank: int
    store: Store
    amount: int
    change: float | None
    flag: Flag | None


@dataclass(frozen=True)
class Ranking:
    group: Group
    leaders: tuple[StoreLine, ...]
    count: int


@dataclass(frozen=True, eq=False)
class Stores:
    """Every store in scope. `order` and `rank` run best first; the rest are indexed by store number."""

    roster: Sequence[Store]
    order: Ints
    rank: Ints
    net: Ints
    orders: Ints
    has_orders: Mask
    flags: Mapping[int, Flag]
    unjudged: Unjudged | None
    rankings: tuple[Ranking, ...]
    gap: int


@dataclass(frozen=True)
class Hour:
    """An elapsed hour. It is open until every channel is in for the whole of it."""

    slot: int
    hour: int
    amount: int
    net: int
    is_open: bool


@dataclass(frozen=True)
class Hours:
    elapsed: tuple[Hour, ...]
    baseline: Baseline | None
    baseline_amounts: tuple[int, ...]
    gap: int


@dataclass(frozen=True)
class MemberShares:
    """Shares of paid sales."""

    member: float
    non_member: float
    existing: float | None
    new: float | None


@dataclass(frozen=True, eq=False)
class Figures:
    day: date
    headline: Headline | None
    change: Change | None
    target: TargetProgress | None
    campaign: CampaignProgress | None
    yesterday: PastDay | None
    channels: Channels | None
    stores: Stores | None
    hours: Hours | None
    members: MemberShares | None
    # What the feed can be filtered by; empty when it cannot.
    region_choices: tuple[str, ...]
    channel_choices: tuple[Channel, ...]
