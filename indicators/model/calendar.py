"""Business days and their hours. An instant is epoch milliseconds; a slot is an hour of a business day."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

SLOTS = 24
MINUTES = SLOTS * 60
ONE_DAY = timedelta(days=1)
ONE_HOUR = timedelta(hours=1)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


@dataclass(frozen=True)
class Calendar:
    zone: tzinfo = UTC
    cutoff_hour: int = 0
    # A file's times are taken as written, in UTC. This is the zone that they are really in, if that is known.
    home: tzinfo | None = None

    def wall(self, instant: int) -> datetime:
        return (_EPOCH + instant * _MILLISECOND).astimezone(self.zone)

    def instant(self, moment: datetime) -> int:
        """A moment with no offset is in the business zone."""
        zoned = moment if moment.tzinfo else moment.replace(tzinfo=self.zone)
        return (zoned - _EPOCH) // _MILLISECOND

    def locate(self, wall: datetime) -> tuple[date, int]:
        """The business day and slot of a wall-clock time."""
        shifted = wall.replace(tzinfo=None) - self.cutoff_hour * ONE_HOUR
        return shifted.date(), shifted.hour

    def day_of(self, instant: int) -> date:
        return self.locate(self.wall(instant))[0]

    def slot_start(self, day: date, slot: int) -> datetime:
        """Wall-clock time, with no zone. Slot 24 is the start of the next day."""
        return datetime.combine(day, time()) + (self.cutoff_hour + slot) * ONE_HOUR

    def hour_of(self, slot: int) -> int:
        return (self.cutoff_hour + slot) % SLOTS

    def day_start(self, day: date) -> int:
        return self.instant(self.slot_start(day, 0))

    def day_end(self, day: date) -> int:
        return self.day_start(day + ONE_DAY)

    def minute_of_day(self, day: date, instant: int) -> int:
        """Whole wall-clock minutes of `day` that had passed at `instant`, from 0 to 1,440."""
        passed = self.wall(instant).replace(tzinfo=None) - self.slot_start(day, 0)
        return min(max(passed // timedelta(minutes=1), 0), MINUTES)

    def slot_exists(self, day: date, slot: int) -> bool:
        """False for the hour that is skipped when clocks go forward."""
        start = self.slot_start(day, slot)
        return self.wall(self.instant(start)).hour == start.hour
