"""Asks which day to show."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QCalendarWidget, QVBoxLayout, QWidget

from indicators.language import _
from widgets.kit.forms import Dialog


def ask_for_day(parent: QWidget, shown: date, today: date, chosen: Callable[[date], None]) -> None:
    dialog = Dialog(parent, _("Show another day"))
    calendar = QCalendarWidget(dialog)
    calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
    for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
        calendar.setWeekdayTextFormat(weekend, calendar.weekdayTextFormat(Qt.DayOfWeek.Monday))
    calendar.setMaximumDate(QDate(today.year, today.month, today.day))
    calendar.setSelectedDate(QDate(shown.year, shown.month, shown.day))
    QVBoxLayout(dialog).addWidget(calendar)

    def choose(day: QDate) -> None:
        chosen(date(day.year(), day.month(), day.day()))
        dialog.accept()

    calendar.clicked.connect(choose)
    calendar.activated.connect(choose)
    dialog.open()
