"""Short movements that show a change."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from indicators.model.money import SCALE
from indicators.snapshot.snapshot import Snapshot, State
from widgets.content.wording import Wording

_FRAME_MILLISECONDS = 33
_ROLL_SECONDS = 0.35


def view_of(wording: Wording) -> object:
    """Figures are one another's before and after only while this stays the same."""
    snapshot = wording.snapshot
    return snapshot.period, snapshot.scope, snapshot.query.at, wording.formats


def is_flowing(snapshot: Snapshot) -> bool:
    """Whether a change in the figures stands for sales as they happen, or as they are replayed."""
    status = snapshot.status
    return not status.is_marked and (status.state is State.LIVE or bool(snapshot.query.speed))


class Motion:
    """It asks for frames only while it runs."""

    def __init__(self, owner: QObject, seconds: float, repaint: Callable[[], None]) -> None:
        self._seconds, self._began = seconds, float("-inf")
        self._timer = QTimer(owner, interval=_FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(repaint)
        self._timer.timeout.connect(self._stop_if_done)

    @property
    def progress(self) -> float:
        """From 0 to 1, slowing towards the end."""
        return 1 - (1 - min((time.monotonic() - self._began) / self._seconds, 1)) ** 2

    def start(self) -> None:
        self._began = time.monotonic()
        if not self._timer.isActive():
            self._timer.start()

    def finish(self) -> None:
        self._began = float("-inf")

    def _stop_if_done(self) -> None:
        # One more frame follows the last moving one, so that it comes to rest on the true value.
        if time.monotonic() - self._began > self._seconds + _FRAME_MILLISECONDS / 1000:
            self._timer.stop()


class Roll(Motion):
    """A total that rolls only upwards, from below. A fall, or a change of view, shows at once."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner, _ROLL_SECONDS, owner.update)
        self._owner, self._from = owner, 0
        self._to: int | None = None
        self._view: object = None

    @property
    def shown(self) -> int | None:
        if self._to is None or (progress := self.progress) >= 1:
            return self._to
        # In whole units and rounded down, so that even its rounding is never above the truth.
        return int(self._from + (self._to - self._from) * progress) // SCALE * SCALE

    def move_to(self, units: int | None, wording: Wording, *, moves: bool) -> None:
        shown, view, status = self.shown, view_of(wording), wording.snapshot.status
        may_roll = moves and view == self._view and not status.is_marked and self._owner.isVisible()
        if not (may_roll and shown and units and 0 < shown <= units):
            self.finish()
        elif units != self._to:
            self._from = shown
            self.start()
        self._to, self._view = units, view
