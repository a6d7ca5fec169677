"""Reads order files: progress, any question, and the columns used beside the total that they give."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QWidget,
)

from indicators.language import _
from widgets.kit.controls import Refusal
from widgets.kit.forms import ask_for_file, chooser, plain_label
from widgets.setup.controls import FileImport, FileReading, Preview
from widgets.setup.question_card import QuestionCard
from widgets.setup.step import SampleTable, SetupStep, card, offer_columns

_FIELDS_A_ROW = 7
_ROWS_AT_FIRST = 2
_ENCODINGS = (
    "utf-8",
    "utf-16",
    "gb18030",
    "cp950",
    "cp932",
    "cp949",
    *(f"cp{page}" for page in (874, *range(1250, 1259))),
)


class FileStep(SetupStep):
    def __init__(self, files: FileImport, *, skips_review: bool) -> None:
        """With `skips_review`, files that read cleanly at the first try go straight to the board."""
        super().__init__(
            files.title, _("Check the columns against a total that you know."), _("Open the board")
        )
        self._files, self._skips_review = files, skips_review
        self.progress, self.sample = QProgressBar(textVisible=False), SampleTable()
        self.progress.setAccessibleName(_("Reading"))
        self.asking, self._form = QuestionCard(), card()
        self.asking.answered.connect(lambda number: self._change(partial(files.answer, number)))
        self.asking.sorted.connect(lambda meanings: self._change(partial(files.sort, meanings)))
        self.more, self.encoding = QCheckBox(_("More columns")), chooser(_("Encoding"))
        self.forget, self._encoding_title = QPushButton(_("Forget my answers")), plain_label(_("Encoding"))
        self.encoding.activated.connect(
            lambda: self._change(partial(files.read_as, self.encoding.currentText()))
        )
        self.forget.clicked.connect(lambda: self._change(files.forget_answers))
        self.turn = QPushButton(_("Turn the rates round"))
        self.turn.clicked.connect(lambda: self._change(files.turn_rates))
        self.asking.wants_rates.connect(self._choose_rates)
        self.columns = {name: chooser(title) for name, title in _titles().items()}
        self._lay_out_form()
        for widget in (self.progress, self.asking, self._form):
            self.body.addWidget(widget)
        self.body.addWidget(self.sample, 1)
        self.body.addStretch()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(lambda: self.progress.setValue(round(files.share_done * 100)))
        self.onward.clicked.connect(files.keep_answers)
        self.onward.clicked.connect(lambda: self.done.emit(None))
        self.start(self._read())

    def stop(self) -> None:
        self._files.cancel()
        super().stop()

    def _lay_out_form(self) -> None:
        grid, ending = QGridLayout(self._form), QHBoxLayout()
        for number, (name, box) in enumerate(self.columns.items()):
            row, place = divmod(number, _FIELDS_A_ROW)
            box.activated.connect(partial(self._remap, name))
            pair: list[QWidget] = [plain_label(box.accessibleName(), "advice"), box]
            for line, widget in enumerate(pair):
                grid.addWidget(widget, 2 * row + line, place)
                if row >= _ROWS_AT_FIRST:
                    widget.hide()
                    self.more.toggled.connect(widget.setVisible)
        ending.addWidget(self.more, 1)
        for widget in (self.turn, self.forget, self._encoding_title, self.encoding):
            ending.addWidget(widget)
        grid.addLayout(ending, grid.rowCount(), 0, 1, _FIELDS_A_ROW)

    def _choose_rates(self) -> None:
        def take(name: str) -> None:
            self._change(partial(self._files.use_rates, Path(name)))

        ask_for_file(self, _("Exchange rates"), {_("All files"): "*"}, take, None)

    def _remap(self, name: str, _index: int) -> None:
        self._change(partial(self._files.map_columns, {name: self.columns[name].currentData()}))

    def _change(self, change: Callable[[], None]) -> None:
        change()
        self.start(self._read())

    def _set_busy(self, is_busy: bool) -> None:
        (self._timer.start if is_busy else self._timer.stop)()
        self.progress.setVisible(is_busy)
        self.back.setText(_("Cancel") if is_busy else _("Back"))
        self._form.setEnabled(not is_busy)

    async def _read(self) -> None:
        self._set_busy(True)
        self.tell(_("Reading…"))
        self.onward.setEnabled(False)
        self.asking.hide()
        for widget in (self._form, self.sample):
            widget.setVisible(bool(self.sample.columnCount()))
        reading = await self._files.read()
        outcome, skips_review, self._skips_review = reading.outcome, self._skips_review, False
        # A code page is only a guess, which the names that the review lists can show to be wrong.
        is_sure = (not reading.encoding or reading.encoding.startswith("utf")) and not reading.has_rates
        if skips_review and is_sure and isinstance(outcome, Preview) and not outcome.warning:
            self.onward.setEnabled(True)
            self.onward.click()
            return
        self._set_busy(False)
        self._present(reading)
        if isinstance(outcome, Preview):
            self.show_preview(outcome)
            self.onward.setEnabled(True)
            self.onward.setFocus()
        elif isinstance(outcome, Refusal):
            self.tell(warning=outcome.reason)
        else:
            self.tell()
            self._form.hide()
            self.asking.ask(outcome)

    def _present(self, reading: FileReading) -> None:
        self.sample.present(reading.sample)
        self.sample.setVisible(bool(reading.sample.columns))
        self._form.setVisible(bool(reading.sample.columns or reading.encoding))
        for name, box in self.columns.items():
            offer_columns(box, reading.sample.columns, reading.mapping.get(name, ""))
        self.encoding.clear()
        self.encoding.addItems(list(dict.fromkeys([reading.encoding, *_ENCODINGS])))
        self._encoding_title.setVisible(bool(reading.encoding))
        self.encoding.setVisible(bool(reading.encoding))
        self.forget.setVisible(reading.has_answers)
        self.turn.setVisible(reading.has_rates)


def _titles() -> dict[str, str]:
    """The commonest first."""
    return {
        "time": _("Time paid"),
        "date": _("Date, if apart"),
        "store": _("Store"),
        "channel": _("Channel"),
        "order": _("Order id"),
        "status": _("Order status"),
        "member": _("Member"),
        "amount": _("Amount"),
        "quantity": _("Quantity"),
        "price": _("Unit price"),
        "discount": _("Discount to subtract"),
        "refund": _("Refund to subtract"),
        "sku": _("SKU"),
        "product": _("Product"),
        "created": _("Time created"),
        "refund_time": _("Time refunded"),
        "store_name": _("Store name"),
        "region": _("Region"),
        "till": _("Till"),
        "type": _("Kind of row"),
        "cancelled": _("Cancelled"),
        "orders": _("Number of orders"),
        "discount_rate": _("Discount rate"),
        "currency": _("Currency"),
        "rate": _("Exchange rate"),
        "brand": _("Brand"),
        "category": _("Category"),
    }
