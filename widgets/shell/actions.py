"""The desk's errands that wait on a person or a server: exporting, warming, switching and accepting."""

import asyncio
import re
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.kit.controls import Export, FleetControls, Refusal
from widgets.kit.page import Host
from widgets.pages.sources.switch_dialog import SwitchDialog

_FORMATS = {"Excel (*.xlsx)": "xlsx", "CSV (*.csv)": "csv", "PNG (*.png)": "png", "PDF (*.pdf)": "pdf"}
_REVIEW_FORMATS = {"PDF (*.pdf)": "pdf", "Excel (*.xlsx)": "xlsx"}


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
        async def send(reason: str) -> None:
            if accept := self._host.controls.accept:
                outcome = await accept(reason)
                self._host.tell(outcome.reason if isinstance(outcome, Refusal) else outcome)

        dialog = QInputDialog(self._window.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(_("Accept a correction"))
        dialog.setLabelText(
            _("Screens will show the source's present total as live.")
            + "\n"
            + _("Why is it right? Everyone will see this.")
        )
        dialog.setOkButtonText(_("Accept"))
        dialog.setCancelButtonText(_("Cancel"))
        dialog.textValueSelected.connect(lambda reason: self._start(send(reason)))
        dialog.open()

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
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        dialog = QFileDialog(self._window.window(), title, folder, ";;".join(formats))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(formats.values())))
        dialog.selectFile(
            re.sub(r"[^\w-]+", "-", f"{view.snapshot.business.name} {view.page} {view.snapshot.day}")
        )
        dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(formats[name]))
        dialog.fileSelected.connect(lambda path: self._start(self._save(view, path)))
        dialog.open()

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
