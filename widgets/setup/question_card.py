"""A question about files: one of several answers, or a meaning for each value of a column."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QGridLayout,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from indicators.language import _
from widgets.kit.buttons import literal
from widgets.kit.forms import chooser, plain_label
from widgets.setup.controls import Meaning, Question, Sorting

_MOST_BUTTONS = 13
_ROWS_IN_VIEW = 8
_LONGEST_VALUE = 60
_MEANINGS: Sequence[Meaning] = ("sale", "refund", "neither")


class QuestionCard(QFrame):
    answered = Signal(int)
    sorted = Signal(list)
    wants_rates = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.question, self._body = plain_label("", "question"), QWidget()
        self._layout = QVBoxLayout(self)
        self._layout.addWidget(self.question)
        self._layout.addWidget(self._body)
        self.answers, self.meanings = list[QPushButton](), list[QButtonGroup]()

    def ask(self, question: Question | Sorting) -> None:
        self.question.setText(question.text)
        self._body.hide()
        self._body.deleteLater()
        self._body, self.answers, self.meanings = QWidget(), [], []
        layout = QVBoxLayout(self._body)
        layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self._body)
        if isinstance(question, Sorting):
            self._offer_meanings(question, layout)
        elif len(question.answers) > _MOST_BUTTONS:
            self.list = chooser(question.text)
            self.list.addItems(list(question.answers))
            layout.addWidget(self.list)
            self._add_onward(layout).clicked.connect(lambda: self.answered.emit(self.list.currentIndex()))
        else:
            self.answers = [QPushButton(literal(each)) for each in question.answers]
            for number, button in enumerate(self.answers):
                button.setObjectName("answer")
                button.clicked.connect(partial(self.answered.emit, number))
                layout.addWidget(button)
        if isinstance(question, Question) and question.takes_rates:
            self.rates = QPushButton(_("Convert them, by a file of exchange rates…"))
            self.rates.setObjectName("answer")
            self.rates.clicked.connect(self.wants_rates)
            layout.insertWidget(0, self.rates)
        self.show()

    def _add_onward(self, layout: QVBoxLayout) -> QPushButton:
        self.answers = [QPushButton(_("Continue"))]
        self.answers[0].setObjectName("confirm")
        layout.addWidget(self.answers[0], alignment=Qt.AlignmentFlag.AlignLeft)
        return self.answers[0]

    def _offer_meanings(self, question: Sorting, layout: QVBoxLayout) -> None:
        rows, scroller = QWidget(), QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        grid = QGridLayout(rows)
        grid.setContentsMargins(0, 6, 0, 6)
        grid.setHorizontalSpacing(28)
        grid.setColumnStretch(3 + len(_MEANINGS), 1)
        for row, each in enumerate(question.values):
            grid.addWidget(plain_label(each.value[:_LONGEST_VALUE]), row, 0)
            for place, text in enumerate((each.rows, each.amount), 1):
                grid.addWidget(plain_label(text), row, place, Qt.AlignmentFlag.AlignRight)
            self.meanings.append(group := QButtonGroup(rows))
            for number, title in enumerate((_("Sale"), _("Refund"), _("Neither"))):
                button = QRadioButton(title)
                button.setAccessibleName(f"{each.value}: {title}")
                group.addButton(button, number)
                button.setChecked(_MEANINGS[number] == each.likely)
                grid.addWidget(button, row, 3 + number)
            group.idToggled.connect(self._allow_onward)
        scroller.setWidget(rows)
        layout.addWidget(scroller)
        rows.setAutoFillBackground(False)
        scroller.viewport().setAutoFillBackground(False)
        scroller.setFixedHeight(int(rows.sizeHint().height() * min(1, _ROWS_IN_VIEW / len(question.values))))
        self._add_onward(layout).clicked.connect(
            lambda: self.sorted.emit([_MEANINGS[each.checkedId()] for each in self.meanings])
        )
        self._allow_onward()

    def _allow_onward(self) -> None:
        self.answers[0].setEnabled(all(each.checkedId() >= 0 for each in self.meanings))
