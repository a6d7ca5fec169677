"""Runs the set-up window until it has led to something to show."""

import asyncio
import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app.boards.files import FileRequest
from app.boards.session import Session
from app.host.paths import default_settings
from app.runtime.refusals import refusable
from app.runtime.run import on_qt
from app.setup.importing import Importer
from app.setup.servers import LoginSetter, ServerSetter
from themes.appearance import Appearance
from widgets.kit.controls import Refusal
from widgets.setup.controls import ServerSetup
from widgets.setup.window import SetupWindow


class Setup:
    def __init__(self, config: Path | None = None, request: FileRequest | None = None) -> None:
        """`request` has the command line's options for files."""
        self.servers: ServerSetup = ServerSetter(config)
        self._config, self._request = config or default_settings(), request
        self._importer: Importer | None = None

    @property
    def session(self) -> Session:
        """Of the files that were last read."""
        assert self._importer is not None and self._importer.session is not None
        return self._importer.session

    def begin(self, window: SetupWindow) -> None:
        if self._request:
            window.open_files(self._request.paths, skips_review=True)
        elif self._config.exists():
            window.log_in(self._config)

    def import_files(self, paths: Sequence[Path]) -> Importer:
        is_asked_for = self._request and list(self._request.paths) == list(paths)
        self._importer = Importer(self._request if self._request and is_asked_for else FileRequest(paths))
        return self._importer

    def use_settings(self, path: Path) -> LoginSetter | Refusal:
        return refusable(LoginSetter)(path.resolve())


def run_setup(application: QApplication, setup: Setup, appearance: Appearance) -> str:
    """Returns "demo", "files" or "servers"; or "" if it was closed."""

    async def run() -> str:
        window, outcomes = SetupWindow(setup, appearance.tokens(is_wall=False)), asyncio.Queue[str]()
        window.finished.connect(outcomes.put_nowait)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda _number, _frame: outcomes.put_nowait(""))
        setup.begin(window)
        window.show()
        # Python sees a signal only when it next runs.
        while outcomes.empty():  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        window.close()
        window.deleteLater()
        return outcomes.get_nowait()

    return on_qt(application, run())
