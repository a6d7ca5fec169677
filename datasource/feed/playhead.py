"""How far into its day a rewound view has come."""

from collections.abc import Callable
from datetime import date, datetime

from datasource.feed.clock import Clock
from indicators.model.calendar import ONE_DAY, Calendar
from indicators.model.query import Query


class Playhead:
    def __init__(self, clock: Clock, calendar: Calendar) -> None:
        self._clock, self._calendar = clock, calendar
        # None while the view is not rewound.
        self.instant: int | None = None
        self._asked: object = None
        self._began = (0, 0.0)

    def follow(self, query: Query, day: date, first_sale: Callable[[], int | None]) -> None:
        """A replay with no time starts at the day's first sale, once that is known."""
        calendar, asked = self._calendar, (day, query.at, query.speed)
        if not query.is_rewound:
            self.instant = self._asked = None
            return
        if asked != self._asked:
            start = first_sale() if query.at is None else self._instant_of(query, day)
            self._asked = None if start is None else asked
            self._began = start or calendar.day_start(day), self._clock.elapsed()
        played = int((self._clock.elapsed() - self._began[1]) * query.speed) * 1000
        self.instant = min(self._began[0] + played, calendar.day_end(day))

    def _instant_of(self, query: Query, day: date) -> int:
        assert query.at is not None
        is_past_midnight = query.at.hour < self._calendar.cutoff_hour
        return self._calendar.instant(datetime.combine(day + ONE_DAY if is_past_midnight else day, query.at))
