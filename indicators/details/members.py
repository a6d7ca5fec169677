"""Who is buying. People are counted once each, and no member's id is ever held here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from indicators.model.calendar import ONE_DAY

RETENTION_DAYS = (1, 2, 3, 4, 5, 6, 7, 14, 30)
COHORT_DAYS = 45
MONTH_DAYS = 30


@dataclass(frozen=True)
class Buyers:
    """Groups that share no member can be added up."""

    count: int = 0
    new: int = 0
    amount: int = 0

    def __add__(self, other: "Buyers") -> "Buyers":
        return Buyers(self.count + other.count, self.new + other.new, self.amount + other.amount)

    @property
    def spend(self) -> int | None:
        return round(self.amount / self.count) if self.count else None


@dataclass(frozen=True)
class Cohort:
    """Those whose first purchase was on `day`, and how many bought on each of `RETENTION_DAYS` after it."""

    day: date
    size: int
    # None for a day that is not yet over.
    returned: tuple[int | None, ...]


@dataclass(frozen=True)
class Members:
    buyers: Buyers
    by_tier: Mapping[str | None, Buyers]
    # By the channel that brought them.
    by_source: Mapping[str | None, Buyers]
    # The first day that the tables hold, before which nothing is known.
    since: date
    daily: Sequence[tuple[date, int]] = ()
    weekly: int | None = None
    monthly: int | None = None
    cohorts: Sequence[Cohort] = ()


@dataclass(frozen=True)
class Segment:
    """Members who bought in the `days` up to the day on screen, and meet every condition that is given."""

    days: int = 90
    tier: str | None = None
    region: str | None = None
    channel: str | None = None
    # Days since the last purchase.
    quiet_at_least: int = 0
    quiet_at_most: int | None = None
    least_orders: int = 0
    least_spend: int | None = None


@dataclass(frozen=True)
class MemberProfile:
    buyers: Buyers
    orders: int | None
    by_tier: Mapping[str | None, Buyers]


def cohorts_of(counts: Mapping[tuple[date, date], int], last_whole_day: date) -> list[Cohort]:
    """From the buyers by first day and day of purchase. The newest comes first."""
    return [
        Cohort(
            first,
            counts[first, first],
            tuple(
                counts.get((first, first + days * ONE_DAY), 0)
                if first + days * ONE_DAY <= last_whole_day
                else None
                for days in RETENTION_DAYS
            ),
        )
        for first in sorted((first for first, day in counts if first == day), reverse=True)
    ]
