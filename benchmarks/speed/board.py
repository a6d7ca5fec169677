"""A real 1080p wall in a process of its own, which says when each total was painted."""

import asyncio
import logging
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise

TICK_MILLISECONDS = 16


def in_window(job, *arguments):
    """The result of a coroutine function, run under Qt in a fresh process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_on_qt, job, *arguments).result()


def _on_qt(job, *arguments):
    from app.host.display import start_qt

    logging.disable()
    application = start_qt()
    from app.runtime.run import on_qt

    return on_qt(application, job(*arguments))


def _launch(config, pipe):
    from app.runtime.guard import run_guarded

    run_guarded(lambda: _watch(config, pipe))


def _watch(config, pipe):
    from app.host.display import start_qt

    application = start_qt()
    from PySide6.QtCore import QEvent, QObject, Qt, QTimer

    from app.boards.live import live_session
    from app.runtime.run import on_qt
    from app.runtime.window_options import WindowOptions
    from app.runtime.windows import Screens
    from benchmarks.speed.peers import megabytes
    from indicators.model.query import Query

    paints, ticks, compared = [], [], []

    class Watcher(QObject):
        def eventFilter(self, panel, event):
            if (
                event.type() == QEvent.Type.Paint
                and (figures := panel.window().snapshot.figures)
                and figures.headline
            ):
                # After the frame, not before it.
                QTimer.singleShot(0, lambda: paints.append((time.time(), figures.headline.amount // 100)))
                if not compared and figures.change and figures.change.ratio is not None:
                    compared.append(time.time())
            return False

    async def run():
        session, watcher = live_session(config, Query()), Watcher()
        timer = QTimer(interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.time()))
        answers = {
            "paints": lambda since: [each for each in paints if each[0] >= since],
            "ticks": lambda since, until: [each for each in ticks if since <= each <= until],
            "compared": lambda: compared,
            "status": lambda: window.snapshot.status,
            "megabytes": megabytes,
        }

        async def quiet(seconds):
            # The probe's own timer and polling would be counted as the wall's.
            timer.stop()
            cpu = time.process_time()
            await asyncio.sleep(seconds)
            timer.start()
            return (time.process_time() - cpu) / seconds

        async with session.running():
            window = Screens(session, WindowOptions(is_wall=True, size=(1920, 1080))).windows[0]
            window.page("overview").total.installEventFilter(watcher)
            timer.start()
            while True:
                await asyncio.sleep(0.1)
                if not pipe.poll():
                    continue
                name, *given = pipe.recv()
                if name == "quit":
                    window.close()
                    return
                pipe.send(await quiet(*given) if name == "quiet" else answers[name](*given))

    on_qt(application, run())


class Wall:
    def __init__(self, config):
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_launch, args=(config, theirs), daemon=True)
        self.launched = time.time()
        self.process.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._pipe.send(["quit"])
        self.process.join(20)
        self.process.kill()

    def ask(self, *question):
        self._pipe.send(question)
        return self._pipe.recv()

    def painted(self, cents, since=0):
        """When that total first was."""
        deadline = time.time() + 120
        while not (times := [at for at, total in self.ask("paints", since) if total == cents]):
            assert time.time() < deadline, "the board never got there"
        return times[0]

    def settle(self):
        while not self.ask("status").is_settled:
            time.sleep(0.2)

    def lateness(self, since, until):
        """Of the timer's ticks, in milliseconds."""
        ticks = self.ask("ticks", since, until)
        return [max((later - at) * 1000 - TICK_MILLISECONDS, 0) for at, later in pairwise(ticks)]
