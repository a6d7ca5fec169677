"""One link's account of one day: its indicator days, and the heartbeats that say how far they reach."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from indicators.ledger.indicator_day import IndicatorDay
from indicators.ledger.ledger import IndicatorDays
from indicators.model.calendar import Calendar
from indicators.model.contract import PREFERENCE, Field, Indicator, RouteName
from indicators.model.dimensions import Dimensions, Scope
from indicators.model.doubts import Loss, Reason


class Beat(NamedTuple):
    beat_at: int
    complete_through: int | None = None
    # A control total: the channel's paid sales so far in the day that the beat is in through.
    day_sales: int | None = None

    def dated(self, latest: int) -> "Beat":
        """A clock that runs fast dates its beats ahead, but they cannot be from after they arrived."""
        if self.beat_at <= latest:
            return self
        through = self.complete_through and self.complete_through - (self.beat_at - latest)
        return Beat(latest, through, self.day_sales)


Beats = Mapping[str, Beat]


def newest_beat(beats: Beats) -> int | None:
    return max((beat.beat_at for beat in beats.values()), default=None)


def complete_through(channel: str, beat: Beat, dimensions: Dimensions) -> int:
    if beat.complete_through is not None:
        return beat.complete_through
    return beat.beat_at - dimensions.channel(channel).delay_seconds * 1000


# With the list that says which stores those are.
Places = tuple[Scope, Dimensions | None]


def places_of(scope: Scope, dimensions: Dimensions) -> Places:
    return scope.of_all_products(), dimensions if scope.fields else None


class AllProducts(NamedTuple):
    """Their paid sales on one day, as they were when a brand's were read."""

    paid: int
    # The stores and channels in view, their part, and the part of that whose products are not listed.
    # They are not read for a day that is only in a trend.
    places: Places | None = None
    in_places: int = 0
    unlisted: int = 0


@dataclass(frozen=True)
class DayBook:
    day: date
    route: RouteName
    indicator_days: IndicatorDays
    beats: Beats
    # The newest beat; with no heartbeat, when the indicator days were last known to match their source.
    read_at: int
    # From the cache on disk, and not yet checked against its source.
    is_remembered: bool = False
    # Only each store's total, shown while its hours load.
    is_summary: bool = False
    # A file with only dates has none, and its sales stand at the day's end.
    has_times: bool = True
    # So little of it is known that any comparison would mislead.
    is_fragment: bool = False
    # Rewound to inside an hour, so that its stores' part of that hour is an estimate.
    is_shared_out: bool = False
    # The indicators that the route carries, best first, whether or not they have rows.
    indicators: tuple[Indicator, ...] = ()
    # When each last changed, where that is known.
    changed_at: Mapping[Indicator, int] = field(default_factory=dict)
    losses: tuple[Loss, ...] = ()
    # The stream started from the tables, and has not itself carried all of these rows.
    is_borrowed: bool = False
    # Only in one brand's book.
    itemised: AllProducts | None = None
    # Every snapshot asks this of every past day, several times.
    _is_closed: dict[Dimensions, bool] = field(default_factory=dict, init=False, compare=False, repr=False)

    @property
    def paid(self) -> int:
        indicator_day = next(self.indicator_days_with(), None)
        return indicator_day.paid if indicator_day else 0

    @property
    def is_huge(self) -> bool:
        return any(each.is_huge for each in self.indicator_days.values())

    @property
    def can_be_summed(self) -> bool:
        """If not, it is no baseline for another day."""
        return not self.is_huge and all(each.reason is not Reason.EXPIRED for each in self.losses)

    def through(self, channel: str, dimensions: Dimensions) -> int:
        """The instant through which a channel's orders are in."""
        return complete_through(channel, self.beats.get(channel, Beat(self.read_at)), dimensions)

    def all_through(self, dimensions: Dimensions) -> int:
        """With no heartbeat, having been read is no evidence: each channel's delay must have passed too."""
        channels = self.beats or dimensions.channels
        return min((self.through(channel, dimensions) for channel in channels), default=self.read_at)

    def is_closed(self, calendar: Calendar, dimensions: Dimensions) -> bool:
        if (is_closed := self._is_closed.get(dimensions)) is None:
            self._is_closed.clear()
            is_closed = self._is_closed[dimensions] = self.all_through(dimensions) >= calendar.day_end(
                self.day
            )
        return is_closed

    def indicator_days_with(self, *ids: Field, hours: bool = False) -> Iterator[IndicatorDay]:
        """The indicator days that can be cut by these ids, in order of preference."""
        for indicator in PREFERENCE:
            fits = set(ids) <= set(indicator.ids) and (indicator.has_hours or not hours)
            if fits and indicator in self.indicator_days:
                yield self.indicator_days[indicator]
