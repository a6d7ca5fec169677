"""All that is known of one day at one moment."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from indicators.checks.accounts import Moment
from indicators.ledger.daybook import DayBook
from indicators.model.contract import RouteName
from indicators.model.dimensions import Dimensions
from indicators.model.doubts import Acceptance, Checked


@dataclass(frozen=True)
class Evidence:
    at: Moment
    books: Mapping[RouteName, DayBook]
    # The routes whose heartbeat is fresh.
    alive: Collection[RouteName]
    dimensions: Dimensions
    yesterday: DayBook | None = None
    acceptance: Acceptance | None = None
    # While the standby serves: from when the primary may have missed sales.
    outage_began: int | None = None
    # Routes that a sample of some other route's rows agreed with.
    spot_checks: Mapping[RouteName, Checked] = field(default_factory=dict)
    # Only then are the figures from before a fall held on screen.
    is_today: bool = True

    @property
    def scale(self) -> int:
        """A correction is no smaller for coming early in the day, so falls are measured against this too."""
        return self.yesterday.paid if self.yesterday else 0
