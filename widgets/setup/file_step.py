"""Reads order files: progress, any question, and the columns used beside the total that they give."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QProgressBar, QPushButton, QVBoxLayout

from indicators.language import _
from widgets.forms import chooser, plain_label
from widgets.menus import literal
from widgets.setup.controls import FileImport, Preview, Question
from widgets.setup.step import SampleTable, Step, card, offer_columns

_FIELDS_A_ROW = 5


class FileStep(Step):
    def __init__(self, files: FileImport, *, skips_review: bool) -> None:
        """With `skips_review`, files that read cleanly at the first try go straight to the board."""
        super().__init__(
            files.title, _("Check the columns against a total that you know."), _("Open the board")
        )
        self._files, self._skips_review = files, skips_review
        self.progress, self.sample = QProgressBar(textVisible=False), SampleTable()
        self.progress.setAccessibleName(_("Reading"))
        self._asking, self._form, self.answers = card(), card(), list[QPushButton]()
        self.question = plain_label("", "question")
        self._answers = QVBoxLayout(self._asking)
        self._answers.addWidget(self.question)
        titles = {
            "time": _("Time paid"),
            "date": _("Date, if apart"),
            "store": _("Store"),
            "store_name": _("Store name"),
            "region": _("Region"),
            "amount": _("Amount"),
            "quantity": _("Quantity"),
            "price": _("Unit price"),
            "discount": _("Discount to subtract"),
            "refund": _("Refund to subtract"),
            "channel": _("Channel"),
            "order": _("Order id"),
            "member": _("Member"),
            "status": _("Order status"),
            "currency": _("Currency"),
        }
        self.columns, grid = {name: chooser(title) for name, title in titles.items()}, QGridLayout(self._form)
        for number, (name, box) in enumerate(self.columns.items()):
            row, place = divmod(number, _FIELDS_A_ROW)
            grid.addWidget(plain_label(titles[name], "advice"), 2 * row, place)
            grid.addWidget(box, 2 * row + 1, place)
            box.activated.connect(partial(self._remap, name))
        for widget in (self.progress, self._asking, self._form):
            self.body.addWidget(widget)
        self.body.addWidget(self.sample, 1)
        self.body.addStretch()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(lambda: self.progress.setValue(round(files.share_done * 100)))
        self.onward.clicked.connect(self.done)
        self.start(self._read())

    def stop(self) -> None:
        self._files.cancel()
        super().stop()

    def _remap(self, name: str, _index: int) -> None:
        self._files.map_columns({name: self.columns[name].currentData()})
        self.start(self._read())

    def _answer(self, number: int) -> None:
        self._files.answer(number)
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
        self._asking.hide()
        for widget in (self._form, self.sample):
            widget.setVisible(bool(self.sample.columnCount()))
        reading = await self._files.read()
        outcome, skips_review, self._skips_review = reading.outcome, self._skips_review, False
        if skips_review and isinstance(outcome, Preview) and not outcome.warning:
            self.done.emit()
            return
        self._set_busy(False)
        self.sample.present(reading.sample)
        self.sample.setVisible(bool(reading.sample.columns))
        self._form.setVisible(bool(reading.sample.columns) and not isinstance(outcome, Question))
        for name, box in self.columns.items():
            offer_columns(box, reading.sample.columns, reading.mapping.get(name, ""))
        if isinstance(outcome, Preview):
            self.show_preview(outcome)
            self.onward.setEnabled(True)
            self.onward.setFocus()
        elif isinstance(outcome, Question):
            self._ask(outcome)
        else:
            self.tell(warning=outcome.reason)

    def _ask(self, question: Question) -> None:
        self.tell()
        self.question.setText(question.text)
        for button in self.answers:
            button.hide()
            button.deleteLater()
        self.answers = [QPushButton(literal(each)) for each in question.answers]
        for number, button in enumerate(self.answers):
            button.setObjectName("answer")
            button.clicked.connect(partial(self._answer, number))
            self._answers.addWidget(button)
        self._asking.show()
