"""Keeps an unattended wall: turns its pages, returns when people leave, and spares the panel at night."""

import time
from collections.abc import Callable
from typing import Literal

from indicators.model.contract import RouteName
from indicators.snapshot.snapshot import Snapshot
from widgets.content.plan import WallPlan

_CURSOR_SECONDS = 3
_SHIFT_SECONDS = 90
# A loop of small steps, in design pixels, so that no edge burns in.
_SHIFTS = (
    (0, 0),
    (4, 0),
    (8, 3),
    (4, 6),
    (0, 6),
    (-4, 3),
    (-8, 0),
    (-8, -3),
    (-4, -6),
    (4, -6),
    (8, -3),
    (4, -3),
)


class WallKeeper:
    def __init__(self, plan: WallPlan, clock: Callable[[], float] = time.monotonic) -> None:
        self.plan, self._clock = plan, clock
        self._started = self._turned = clock()
        self._touched, self._is_visited = float("-inf"), False

    def touch(self) -> None:
        self._touched, self._is_visited = self._clock(), True

    def is_due(self) -> Literal["home", "next"] | None:
        """Rotation waits while someone is using the wall."""
        now = self._clock()
        if self._is_visited:
            if now - self._touched < self.plan.return_after:
                return None
            self._is_visited, self._turned = False, now
            return "home"
        if len(self.plan.pages) > 1 and now - self._turned >= self.plan.rotate_every:
            self._turned = now
            return "next"
        return None

    def page_after(self, name: str) -> str:
        pages = self.plan.pages
        return pages[(pages.index(name) + 1) % len(pages) if name in pages else 0]

    @property
    def shows_cursor(self) -> bool:
        return self._clock() - self._touched < _CURSOR_SECONDS

    @property
    def shift(self) -> tuple[int, int]:
        return _SHIFTS[int((self._clock() - self._started) // _SHIFT_SECONDS) % len(_SHIFTS)]

    def brightness(self, snapshot: Snapshot) -> float:
        """Never dimmed during a campaign, whose nights are watched, or while someone is there."""
        calendar, now, (start, end) = snapshot.business.calendar, snapshot.status.now, self.plan.night
        is_night = (calendar.wall(now).hour - start) % 24 < (end - start) % 24
        is_watched = self._is_visited or snapshot.business.campaign_on(calendar.day_of(now))
        return (
            self.plan.night_brightness
            if is_night and not is_watched and snapshot.status.route is not RouteName.FILE
            else 1
        )
