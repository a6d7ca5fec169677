"""Where a slice of business time lies on an order system's own clock.

Each statement runs at the offset from UTC that held during its slice. So instants, and whatever a query
makes of them, read as that date's wall-clock times, on a server with no zone tables too.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from datasource.connections.drivers import session_offset

_MOMENT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Window:
    start: datetime
    end: datetime
    offset: timezone
    # The zone in which those bounds, and the column's values, are to be read.
    zone: tzinfo
    # The second time round, when clocks go back. A wall-clock column's lines were counted the first time.
    is_repeat: bool = False

    @property
    def possible_offsets(self) -> set[timezone]:
        """There are two while clocks change."""
        return {session_offset(self.start.replace(tzinfo=self.zone, fold=each)) for each in (0, 1)}


def instant_windows(start: datetime, end: datetime, business: tzinfo, own: tzinfo) -> list[Window]:
    windows = []
    for instant in _instants(start, business):
        offset = session_offset(instant.astimezone(own))
        first = instant.astimezone(offset).replace(tzinfo=None)
        windows.append(Window(first, first + (end - start), offset, offset))
    return windows


def wall_windows(start: datetime, end: datetime, business: tzinfo, own: tzinfo) -> list[Window]:
    if own == business:
        return [Window(start, end, session_offset(start.replace(tzinfo=own)), own)]
    windows = []
    for instant in _instants(start, business):
        local = instant.astimezone(own)
        wall = local.replace(tzinfo=None, fold=0)
        # From where the slice before ended, so that a till's times in a skipped hour are not lost.
        first = min((instant - _MOMENT).astimezone(own).replace(tzinfo=None) + _MOMENT, wall)
        windows.append(Window(first, wall + (end - start), session_offset(local), own, bool(local.fold)))
    return windows


def _instants(wall: datetime, zone: tzinfo) -> list[datetime]:
    """None if clocks skipped that time, and two if they went back over it."""
    readings = {wall.replace(tzinfo=zone, fold=each).astimezone(UTC) for each in (0, 1)}
    return sorted(each for each in readings if each.astimezone(zone).replace(tzinfo=None) == wall)
