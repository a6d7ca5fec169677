"""Stock labels, fields and small dialogs, set up alike."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from datetime import date
from typing import Any

from PySide6.QtCore import QDate, QStandardPaths, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDateEdit,
    QDialog,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QWidget,
)

from indicators.language import _
from widgets.kit.buttons import add_button
from widgets.kit.controls import Refusal

LONGEST_NAME = 60


def plain_label(text: str, role: str = "") -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=bool(role))
    label.setObjectName(role)
    if role in ("advice", "warning"):
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def chooser(name: str) -> QComboBox:
    box = QComboBox(
        minimumContentsLength=10,
        sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon,
    )
    box.setAccessibleName(name)
    return box


def date_field(day: date, latest: date | None = None) -> QDateEdit:
    field = QDateEdit(QDate(day.year, day.month, day.day))
    field.setCalendarPopup(True)
    field.setDisplayFormat("yyyy-MM-dd")
    if latest:
        field.setMaximumDate(QDate(latest.year, latest.month, latest.day))
    return field


def date_of(field: QDateEdit) -> date:
    return date(field.date().year(), field.date().month(), field.date().day())


class Dialog(QDialog):
    """It waits for one job at a time, and no longer than it is open."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.job: asyncio.Future[None] | None = None

    def start(self, job: Coroutine[Any, Any, None]) -> None:
        self.stop()
        self.job = asyncio.ensure_future(job)

    def stop(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None

    def done(self, result: int) -> None:
        self.stop()
        super().done(result)


class FormDialog(Dialog):
    """If what was filled in is refused, it stays open and says why."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: Mapping[str, QWidget],
        submit: Callable[[], Awaitable[Refusal | None]],
        advice: str = "",
    ) -> None:
        super().__init__(parent, title)
        self.fields, self.outcome = fields, plain_label(advice, "advice")
        form, buttons = QFormLayout(self, horizontalSpacing=20, verticalSpacing=10), QHBoxLayout()
        form.setContentsMargins(24, 20, 24, 20)
        for name, field in fields.items():
            field.setAccessibleName(name)
            form.addRow(plain_label(name), field)
        form.addRow(self.outcome)
        form.addRow(buttons)
        buttons.addStretch()
        cancel, self.confirm = add_button(buttons, _("Cancel")), add_button(buttons, _("OK"))
        self.confirm.setObjectName("confirm")
        self.confirm.setDefault(True)
        self._submit = submit
        cancel.clicked.connect(self.reject)
        self.confirm.clicked.connect(self._begin)

    def _begin(self) -> None:
        self.confirm.setEnabled(False)
        self.start(self._send())

    async def _send(self) -> None:
        refusal, self.job = await self._submit(), None
        self.confirm.setEnabled(True)
        if refusal:
            self.outcome.setText(f"■ {refusal.reason}")
            self.outcome.setStyleSheet("font-weight: 700")
            self.adjustSize()
        else:
            self.accept()


def ask_for_name(
    parent: QWidget, title: str, keep: Callable[[str], Refusal | None], offered: str = ""
) -> None:
    name = QLineEdit(offered, maxLength=LONGEST_NAME)

    async def save() -> Refusal | None:
        text = " ".join(name.text().split())
        return keep(text) if text else Refusal(_("Give it a name."))

    FormDialog(parent, title, {_("Name"): name}, save).open()


def ask_for_file(
    parent: QWidget, title: str, formats: Mapping[str, str], take: Callable[[str], None], save_as: str | None
) -> None:
    """`formats` has each suffix by its name. With nothing to `save_as`, it is for opening a file."""
    suffixes = {f"{name} (*.{suffix})": suffix for name, suffix in formats.items()}
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent.window(), title, folder, ";;".join(suffixes))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as is not None:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(suffixes.values())))
        dialog.selectFile(re.sub(r"[^\w-]+", "-", save_as))
        dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name]))
    dialog.fileSelected.connect(take)
    dialog.open()
