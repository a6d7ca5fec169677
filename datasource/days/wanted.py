"""Which past days a board needs, and what it needs of anything that reads them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Protocol

from datasource.problem import Problem
from indicators.days.copies import DayCopy
from indicators.model.contract import RouteName
from indicators.model.dimensions import Dimensions

Copies = Mapping[date, DayCopy]

# So many days' hours come before any day's totals: the day on screen, and its first baselines.
_FIRST_HOURS = 3


@dataclass(frozen=True)
class Wanted:
    """Each in order of need."""

    # With their hours: the day on screen, its baselines, and the weeks that say what is usual.
    hours: tuple[date, ...] = ()
    # As totals: those that a figure on screen is summed from, and those that only trends go by.
    summed: tuple[date, ...] = ()
    others: tuple[date, ...] = ()
    # The past day that is on screen. It is compared with its source as often as an open one is.
    watched: date | None = None
    # Those whose copies differ, so that their hours must be compared though none are kept.
    outlined: frozenset[date] = frozenset()
    # Those that the tables cannot vouch for.
    unvouched: frozenset[date] = frozenset()
    # Copies from the disk, which need checking but not loading.
    remembered: Copies = field(default_factory=dict, compare=False)

    def __or__(self, other: "Wanted") -> "Wanted":
        """For two viewers."""
        pairs = ((self.hours, other.hours), (self.summed, other.summed), (self.others, other.others))
        hours, summed, others = (tuple(dict.fromkeys(ours + theirs)) for ours, theirs in pairs)
        return Wanted(hours, summed, others, self.watched or other.watched)

    @cached_property
    def days(self) -> tuple[date, ...]:
        hours = self.hours
        return tuple(dict.fromkeys((*hours[:_FIRST_HOURS], *self.summed, *hours, *self.others)))

    @cached_property
    def day_set(self) -> frozenset[date]:
        return frozenset(self.days)

    @cached_property
    def in_view(self) -> frozenset[date]:
        return frozenset((*self.hours, *self.summed))

    def without(self, days: Collection[date]) -> "Wanted":
        hours, summed, others = (
            tuple(day for day in each if day not in days) for each in (self.hours, self.summed, self.others)
        )
        return replace(self, hours=hours, summed=summed, others=others)

    def is_met_by(self, copy: DayCopy | None) -> bool:
        if copy is None or not copy.has_rows:
            return copy is not None
        return (
            copy.has_hours
            if copy.day in self.hours
            else copy.is_outlined_by_hour or copy.day not in self.outlined
        )

    def unmet(self, copies: Copies) -> Iterator[date]:
        return (each for each in self.days if not self.is_met_by(copies.get(each)))

    def trimmed(self, copies: Copies, most: int = 900) -> dict[date, DayCopy]:
        """Of days that may be wanted again, hours take too much room. Totals are kept up to `most`."""
        kept = {day: copies[day] for day in self.days if day in copies} if len(copies) > most else copies
        return {
            day: each.without_hours() if each.has_hours and day not in self.hours else each
            for day, each in kept.items()
        }


class DayReader(Protocol):
    route: RouteName
    # Replaced and never changed, so that any thread may read it.
    copies: Copies
    # Every row that was written before this instant is in them.
    seen_through: int
    # Why it cannot go on just now.
    problem: Problem | None

    @property
    def progress(self) -> object:
        """It changes whenever `will_answer` may have."""

    def want(self, wanted: Wanted, dimensions: Dimensions) -> None:
        """It never waits: the copies come later. It is called at every tick."""

    def will_answer(self, day: date) -> bool:
        """Whether a copy of that day is worth waiting for."""
