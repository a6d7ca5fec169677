"""One route's copy of a past day with its record, and the day that is made of such copies."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from indicators.checks.outline import Outline
from indicators.ledger.catalog import Catalog
from indicators.ledger.day_totals import DayTotals
from indicators.ledger.daybook import DayBook
from indicators.model.contract import PREFERENCE, Indicator, RouteName
from indicators.model.doubts import Checked, Doubt


@dataclass(frozen=True, eq=False)
class DayCopy:
    # Its beats say through what time each channel is in. It has rows only while `has_hours`.
    book: DayBook
    has_hours: bool
    totals: DayTotals
    outlines: Mapping[Indicator, Outline]
    is_huge: bool = False
    # When all of it was last found equal to its source. None where no change could go unnoticed.
    compared_at: int | None = None
    # Its source is known to have changed since then.
    is_outdated: bool = False
    # Every row that was written before this instant is in it, and when the last of those was.
    seen_through: int = 0
    written_at: int | None = None
    # For each indicator, its count of rows and its sums, as the source would give them.
    fingerprints: Mapping[Indicator, tuple[int, ...]] = field(default_factory=dict)
    # Its paid sales before they fell, and when they did.
    fall: tuple[int, int] | None = None

    @classmethod
    def of(cls, book: DayBook, catalog: Catalog, *, has_hours: bool = True) -> "DayCopy":
        """A file is its own only witness."""
        days = {} if book.route is RouteName.FILE else book.indicator_days
        outlines = {each: Outline.of(own, catalog, has_hours=has_hours) for each, own in days.items()}
        copy = cls(book, True, DayTotals.of(book.indicator_days), outlines, book.is_huge)
        return copy if has_hours else copy.without_hours()

    @property
    def day(self) -> date:
        return self.book.day

    @property
    def route(self) -> RouteName:
        return self.book.route

    @property
    def has_rows(self) -> bool:
        return bool(self.outlines or self.totals.sums or self.is_huge)

    @property
    def speaks_for_its_day(self) -> bool:
        """A standby has no rows for any day that it did not scan."""
        return self.has_rows or self.route is not RouteName.STANDBY

    @property
    def paid(self) -> int:
        return next((self.outlines[each].paid for each in PREFERENCE if each in self.outlines), 0)

    @property
    def is_outlined_by_hour(self) -> bool:
        return all(own.has_hours or not each.has_hours for each, own in self.outlines.items())

    def without_hours(self) -> "DayCopy":
        return replace(self, book=replace(self.book, indicator_days={}), has_hours=False)


@dataclass(frozen=True, eq=False)
class StoredDay:
    """The copy that is believed, and how far."""

    copy: DayCopy
    totals: DayTotals
    # Every channel is known to be in for all of it.
    is_final: bool
    doubts: tuple[Doubt, ...] = ()
    checked: Checked | None = None
    # Some copies differ, and only their hours can say why.
    wants_hours: bool = False
    # In a coarse feed, what can also be held against a figure that is summed from each indicator.
    part_doubts: Mapping[Indicator, tuple[Doubt, ...]] = field(default_factory=dict)

    @property
    def is_sound(self) -> bool:
        return self.is_final and bool(self.totals.sums) and all(each.is_minor for each in self.doubts)
