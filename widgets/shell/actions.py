"""The desk's errands that wait on a person or a server: exporting, warming, switching and accepting."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLineEdit, QWidget

from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.kit.controls import Export, FleetControls, Refusal
from widgets.kit.forms import FormDialog, ask_for_file
from widgets.kit.page import Host
from widgets.pages.sources.switch_dialog import SwitchDialog

_FORMATS = {"Excel": "xlsx", "CSV": "csv", "PNG": "png", "PDF": "pdf"}
_REVIEW_FORMATS = {"PDF": "pdf", "Excel": "xlsx"}


class DeskActions:
    def __init__(self, window: QWidget, host: Host, capture: Callable[[], Export]) -> None:
        self._window, self._host, self._capture = window, host, capture
        self.switch_dialog: SwitchDialog | None = None
        self._running: set[asyncio.Future[None]] = set()

    def present(self, snapshot: Snapshot) -> None:
        if self.switch_dialog:
            self.switch_dialog.present(snapshot)

    def switch_fleet(self) -> None:
        if fleet := self._host.controls.fleet:
            self.switch_dialog = SwitchDialog(self._window, fleet, self._host.latest())
            self.switch_dialog.finished.connect(self._forget_dialog)
            self.switch_dialog.open()

    def toggle_warming(self) -> None:
        async def ask(fleet: FleetControls, is_warming: bool) -> None:
            if refusal := await (fleet.stop_warming() if is_warming else fleet.warm()):
                self._host.tell(refusal.reason)

        snapshot = self._host.latest()
        if (fleet := self._host.controls.fleet) and snapshot.sources:
            self._start(ask(fleet, snapshot.sources.is_warming(snapshot.status.now)))

    def accept_correction(self) -> None:
        if (accept := self._host.controls.accept) is None:
            return
        reason = QLineEdit()

        async def send() -> Refusal | None:
            if isinstance(outcome := await accept(reason.text()), Refusal):
                return outcome
            self._host.tell(outcome)
            return None

        advice = _("Screens will show the source's present total as live.")
        advice += "\n" + _("Why is it right? Everyone will see this.")
        FormDialog(self._window, _("Accept a correction"), {_("Reason"): reason}, send, advice).open()

    def export(self) -> None:
        """What is saved is what was on screen when it was asked for."""
        self._host.tell("")
        self._host.refresh()
        self._ask_where(self._capture(), _("Export this page"), _FORMATS)

    def export_review(self) -> None:
        self._ask_where(
            Export("review", self._host.latest(), QImage()), _("Export the review"), _REVIEW_FORMATS
        )

    def _ask_where(self, view: Export, title: str, formats: dict[str, str]) -> None:
        name = f"{view.snapshot.business.name} {view.page} {view.snapshot.day}"
        ask_for_file(self._window, title, formats, lambda path: self._start(self._save(view, path)), name)

    async def _save(self, view: Export, path: str) -> None:
        if save := self._host.controls.export:
            refusal = await save(view, path)
            self._host.tell(refusal.reason if refusal else _("Saved {path}", path=path))

    def _start(self, action: Coroutine[Any, Any, None]) -> None:
        task = asyncio.ensure_future(action)
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    def _forget_dialog(self) -> None:
        self.switch_dialog = None
