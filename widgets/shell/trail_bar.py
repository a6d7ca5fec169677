"""Under a desk's bar: Back, the breadcrumb, the other filters and, for a rewound day, the scrubber."""

from collections.abc import Callable
from dataclasses import replace
from datetime import time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSlider, QWidget

from indicators.language import _, dotted
from indicators.model.calendar import MINUTES
from indicators.model.dimensions import Scope
from indicators.snapshot.snapshot import Snapshot
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button, elided
from widgets.kit.page import Host

# In multiples of the controls' text size.
HEIGHT, _LONGEST_CRUMB = 2.9, 14
_SPEED = 600


class TrailBar(QFrame):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent)
        self.setObjectName("trail")
        self._host, layout, self._crumbs = host, QHBoxLayout(self), QHBoxLayout()
        self._shown: object = None
        layout.setContentsMargins(18, 0, 16, 0)
        self.back = add_button(layout, "← " + _("Back"))
        layout.addLayout(self._crumbs)
        layout.addStretch(1)
        self.play = add_button(layout, "")
        self.scrubber = QSlider(Qt.Orientation.Horizontal, self)
        self.scrubber.setPageStep(60)
        self.scrubber.setSingleStep(5)
        self.scrubber.setAccessibleName(_("Time"))
        layout.addWidget(self.scrubber, 3)
        self.leave = add_button(layout, _("Stop rewinding"))
        self.crumbs: list[QPushButton] = []
        self.back.clicked.connect(host.back)
        self.play.clicked.connect(lambda: self._seek(0 if host.latest().query.speed else _SPEED))
        self.scrubber.actionTriggered.connect(lambda _action: self._seek(0))
        self.leave.clicked.connect(lambda: host.go(replace(host.latest().query, at=None, speed=0)))

    def is_wanted(self, snapshot: Snapshot) -> bool:
        query = snapshot.query
        return bool(self._host.trail) or query.scope != Scope() or query.is_rewound or query.like_for_like

    def present(self, wording: Wording) -> None:
        snapshot = wording.snapshot
        query, calendar = snapshot.query, snapshot.business.calendar
        self.back.setEnabled(bool(self._host.trail))
        for each in (self.play, self.scrubber, self.leave):
            each.setVisible(query.is_rewound)
        self.play.setText(_("Pause") if query.speed else _("Play"))
        if query.is_rewound and not self.scrubber.isSliderDown():
            self.scrubber.setMaximum(
                min(calendar.minute_of_day(snapshot.day, snapshot.status.now), MINUTES - 1)
                if snapshot.is_today
                else MINUTES - 1
            )
            asked = (query.at.hour - calendar.cutoff_hour) % 24 * 60 + query.at.minute if query.at else 0
            reached = (
                calendar.minute_of_day(snapshot.day, snapshot.status.as_of) if snapshot.status.as_of else 0
            )
            self.scrubber.setValue(max(asked, reached) if query.speed else asked)
        words = wording.filter_words(snapshot.scope)
        beside = _("beside {name}", name=dotted(*wording.filters(query.beside))) if query.beside else ""
        if (words, beside, self.height()) != self._shown:
            self._shown = words, beside, self.height()
            self._lay_out(
                words, beside, [each for each in words if each in (*snapshot.business.hierarchy, "id")]
            )

    def _lay_out(self, words: dict[str, str], beside: str, places: list[str]) -> None:
        """A place leads back up to itself. Any other filter is lifted by a click."""
        while self.crumbs:
            self.crumbs[-1].hide()
            self.crumbs.pop().deleteLater()
        for depth, text in enumerate([_("All stores"), *(words[each] for each in places)]):
            is_last = depth == len(places)
            self._add(
                text,
                "" if is_last else "  ›",
                "here" if is_last else "crumb",
                partial(self._lift, places[depth:]),
            )
        for attribute in (each for each in words if each not in places):
            self._add(words[attribute], "  ×", "chip", partial(self._lift, [attribute]))
        if beside:
            self._add(
                beside, "  ×", "chip", lambda: self._host.go(replace(self._host.latest().query, beside=None))
            )

    def _add(self, text: str, mark: str, role: str, act: Callable[[], None]) -> None:
        button = add_button(self._crumbs, "")
        button.setObjectName(role)
        button.setText(elided(self.back, text, _LONGEST_CRUMB) + mark)
        button.clicked.connect(lambda _checked=False: act())
        button.show()
        self.crumbs.append(button)

    def _lift(self, attributes: list[str]) -> None:
        query = self._host.latest().query
        for each in attributes:
            query = query.narrowed(each)
        self._host.go(query if query.scope.wanted else replace(query, beside=None))

    def _seek(self, speed: float) -> None:
        snapshot, minute = self._host.latest(), self.scrubber.sliderPosition()
        at = time(snapshot.business.calendar.hour_of(minute // 60), minute % 60)
        self._host.controls.set_query(replace(snapshot.query, at=at, speed=speed))
        self._host.refresh()
