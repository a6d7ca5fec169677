"""Real windows on the real event loop, with a record of every frame's headline."""

import asyncio
import time

from PySide6.QtCore import QEvent, QObject

from app.runtime.run import qasync
from app.runtime.window_options import WindowOptions
from app.runtime.windows import Screens
from indicators.model.money import to_decimal


def run_on_qt(qapp, coroutine):
    qapp.setQuitOnLastWindowClosed(False)
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(qapp)) as runner:
        runner.run(coroutine)


def choose(menu, text):
    next(action for action in actions_of(menu) if action.text() == text).trigger()


def actions_of(menu):
    menu.aboutToShow.emit()
    yield from (each for each in menu.actions() if not each.menu())
    for each in menu.actions():
        yield from actions_of(each.menu()) if each.menu() else ()


class Screen(QObject):
    def __init__(self, session=None, window=None, **options):
        super().__init__()
        self.window = window or Screens(session, WindowOptions(**options)).windows[0]
        self.frames = []
        for view in (
            self.window.page("overview").total,
            self.window.page("overview").placeholder,
            self.window.stage.header,
        ):
            view.installEventFilter(self)

    def eventFilter(self, _watched, event):
        if event.type() == QEvent.Type.Paint:
            self.frames.append(self.headline)
        return False

    @property
    def headline(self):
        panel = self.window.page("overview").total
        return panel.content.amount if panel.content and panel.isVisible() else None

    @property
    def status(self):
        return self.window.snapshot.status

    @property
    def total(self):
        figures = self.window.snapshot.figures
        return figures and figures.headline and to_decimal(figures.headline.amount)

    def choose(self, menu, text):
        choose(menu, text)

    async def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"gave up at {self.total} with {self.status}"
            await asyncio.sleep(0.05)

    async def shows(self, route, total, state="live"):
        await self.until(lambda: (self.status.route, self.status.state, self.total) == (route, state, total))
        await self.until(lambda: self.frames[-1:] == [f"¥{total:,.2f}"])

    def assert_no_frame_was_blank_or_zero(self):
        first = next(number for number, frame in enumerate(self.frames) if frame)
        assert len(self.frames) - first > 10
        assert all(frame and frame.strip("¥0.–") for frame in self.frames[first:]), self.frames
