"""How far into its day a rewound view has come."""

import time
from collections.abc import Callable
from datetime import date, datetime

from indicators.model.calendar import ONE_DAY, Calendar
from indicators.model.query import Query

# A window that is held up for longer, as while it opens, skips none of a replay.
_LONGEST_STEP_SECONDS = 0.5


class Playhead:
    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        # None while the view is not rewound.
        self.instant: int | None = None
        self._asked: object = None
        self._start, self._seconds, self._ticked = 0, 0.0, 0.0

    def follow(self, query: Query, day: date, first_sale: Callable[[], int | None]) -> None:
        """A replay with no time starts at the day's first sale, once that is known."""
        calendar, asked = self._calendar, (day, query.at, query.speed)
        if not query.is_rewound:
            self.instant = self._asked = None
            return
        elapsed = time.monotonic()
        if asked != self._asked:
            start = first_sale() if query.at is None else self._instant_of(query, day)
            self._asked = None if start is None else asked
            self._start, self._seconds, self._ticked = start or calendar.day_start(day), 0, elapsed
        self._seconds += min(elapsed - self._ticked, _LONGEST_STEP_SECONDS) * query.speed
        self._ticked = elapsed
        self.instant = min(self._start + int(self._seconds) * 1000, calendar.day_end(day))

    def _instant_of(self, query: Query, day: date) -> int:
        assert query.at is not None
        is_past_midnight = query.at.hour < self._calendar.cutoff_hour
        return self._calendar.instant(datetime.combine(day + ONE_DAY if is_past_midnight else day, query.at))
