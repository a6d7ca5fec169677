"""Stock labels, fields and small dialogs, set up alike."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from datetime import date

from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QComboBox, QDateEdit, QDialog, QFormLayout, QHBoxLayout, QLabel, QWidget

from indicators.language import _
from widgets.kit.buttons import add_button
from widgets.kit.controls import Refusal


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


class FormDialog(QDialog):
    """If what was filled in is refused, it stays open and says why."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: Mapping[str, QWidget],
        submit: Callable[[], Awaitable[Refusal | None]],
        advice: str = "",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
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
        self._sending: asyncio.Future[None] | None = None
        cancel.clicked.connect(self.reject)
        self.confirm.clicked.connect(self._begin)
        self.finished.connect(lambda: self._sending and self._sending.cancel())

    def _begin(self) -> None:
        self.confirm.setEnabled(False)
        self._sending = asyncio.ensure_future(self._send())

    async def _send(self) -> None:
        refusal, self._sending = await self._submit(), None
        self.confirm.setEnabled(True)
        if refusal:
            self.outcome.setText(f"■ {refusal.reason}")
            self.outcome.setStyleSheet("font-weight: 700")
            self.adjustSize()
        else:
            self.accept()
