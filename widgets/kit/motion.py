"""Short movements that show a change."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_FRAME_MILLISECONDS = 33


class Motion:
    """It asks for frames only while it runs."""

    def __init__(self, owner: QObject, seconds: float, repaint: Callable[[], None]) -> None:
        self._seconds, self._began = seconds, float("-inf")
        self._timer = QTimer(owner, interval=_FRAME_MILLISECONDS)
        self._timer.timeout.connect(repaint)
        self._timer.timeout.connect(self._stop_if_done)

    @property
    def progress(self) -> float:
        """From 0 to 1, slowing towards the end."""
        return 1 - (1 - min((time.monotonic() - self._began) / self._seconds, 1)) ** 2

    def start(self) -> None:
        self._began = time.monotonic()
        self._timer.start()

    def finish(self) -> None:
        self._began = float("-inf")

    def _stop_if_done(self) -> None:
        # One more frame follows the last moving one, so that it comes to rest on the true value.
        if time.monotonic() - self._began > self._seconds + _FRAME_MILLISECONDS / 1000:
            self._timer.stop()
