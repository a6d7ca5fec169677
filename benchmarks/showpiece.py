"""Frames a second and the process's share of a core, on the demo's wall with its feed running."""

import asyncio
import tempfile
import time
from pathlib import Path

from app.host.display import start_qt
from indicators.model.query import Query
from pipeline.lab.simulator.process import SimulatorProcess

SECONDS = 10


async def watch(session):
    from PySide6.QtCore import QEvent, QObject

    from app.runtime.window_options import WindowOptions
    from app.runtime.windows import Screens
    from widgets.pages.showpiece.moment import Moment

    class Frames(QObject):
        count = 0

        def eventFilter(self, watched, event):
            self.count += event.type() is QEvent.Type.Paint
            return False

    async with session.running():
        window, frames = Screens(session, WindowOptions(is_wall=True)).windows[0], Frames()
        await asyncio.sleep(SECONDS)
        assert window.snapshot.status.is_settled
        page = window.page("showpiece")
        page.map.installEventFilter(frames)

        async def measure(name):
            frames.count, began, used = 0, time.monotonic(), time.process_time()
            await asyncio.sleep(SECONDS)
            taken = time.monotonic() - began
            share = (time.process_time() - used) / taken
            print(f"{name:<26}{frames.count / taken:5.1f} frames a second, {share:.0%} of a core", flush=True)

        await measure("Showpiece")
        page.watch.moment = Moment("Milestone passed", "¥100M", "20:07", time.monotonic())
        await measure("Showpiece, in a moment")
        window.choose({"motion": False})
        await measure("Showpiece, motion off")
        window.open_page("overview")
        await asyncio.sleep(2)
        await measure("Overview, motion off")
        window.close()


def main():
    application = start_qt()
    from app.boards.demo import demo_session
    from app.runtime.run import qasync, share_the_interpreter

    application.setQuitOnLastWindowClosed(False)
    _collector = share_the_interpreter()
    with (
        tempfile.TemporaryDirectory() as folder,
        SimulatorProcess(Path(folder), 11) as simulator,
        asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner,
    ):
        runner.run(watch(demo_session(simulator, Path(folder), Query())))


if __name__ == "__main__":
    main()
