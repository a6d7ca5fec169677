"""Switches every screen: a preview, a reason, a read-back and an undo."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from indicators.language import _
from indicators.model.contract import Link
from indicators.snapshot.snapshot import Snapshot
from indicators.snapshot.sources import Switch, position
from widgets.content.screen_wording import read_back
from widgets.content.source_wording import SourceWording
from widgets.kit.buttons import add_button
from widgets.kit.controls import FleetControls, Refusal
from widgets.kit.forms import Dialog, plain_label

_UNDO = "undo"
_CHOICES = {"primary": Link.PRIMARY, "standby": Link.STANDBY, "auto": None}


class SwitchDialog(Dialog):
    def __init__(self, parent: QWidget, fleet: FleetControls, snapshot: Snapshot) -> None:
        super().__init__(parent, _("Switch every screen"))
        self._fleet, self._snapshot = fleet, snapshot
        # What the preview shows and the order is checked against. None while that is unknown or not allowed.
        self._expected: Switch | None = None
        self._undo_target: Switch | None = None
        switch = snapshot.sources.switch if snapshot.sources else None
        links = (
            (_("Primary"), _("Standby"))
            if switch and not switch.can_pin
            else (_("Pin to primary"), _("Pin to standby"))
        )
        titles = (*links, _("Automatic"), _("Undo the last switch"))
        choices, ending = QHBoxLayout(), QHBoxLayout()
        self.choices = {
            name: add_button(choices, text, is_toggle=True)
            for name, text in zip((*_CHOICES, _UNDO), titles, strict=True)
        }
        self.preview, self.outcome = plain_label("", "preview"), plain_label("", "outcome")
        self.reason = QLineEdit(placeholderText=_("Why? Everyone will see this in the log."), maxLength=900)
        ending.addStretch()
        self.dismiss, self.confirm = (
            add_button(ending, _("Close")),
            add_button(ending, _("Switch every screen")),
        )
        self._lay_out(choices, ending)
        self.start(self._check())
        self._update()

    def present(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._update()

    def _lay_out(self, choices: QHBoxLayout, ending: QHBoxLayout) -> None:
        layout, self._group = QVBoxLayout(self), QButtonGroup(self)
        for button in self.choices.values():
            button.clicked.connect(self.outcome.clear)
            self._group.addButton(button)
        for button in (*self.choices.values(), self.dismiss, self.confirm):
            # Enter, pressed to end the reason, must not switch a company.
            button.setAutoDefault(False)
        self.confirm.setObjectName("confirm")
        self.reason.setAccessibleName(_("Reason"))
        self.preview.setMinimumSize(620, 170)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout.setContentsMargins(22, 22, 22, 20)
        layout.setSpacing(14)
        layout.addLayout(choices)
        for widget in (self.preview, self.reason, self.outcome):
            layout.addWidget(widget)
        layout.addLayout(ending)
        self._group.buttonToggled.connect(self._update)
        self.reason.textChanged.connect(self._update)
        self.confirm.clicked.connect(lambda: self.start(self._order()))
        self.dismiss.clicked.connect(self.reject)

    def _target(self) -> Switch | None:
        chosen = next((name for name, button in self.choices.items() if button.isChecked()), None)
        sources = self._snapshot.sources
        if not chosen or not sources:
            return None
        return (
            self._undo_target
            if chosen == _UNDO
            else sources.after(_CHOICES[chosen], self._snapshot.status.now)
        )

    def _update(self, *_signalled: object) -> None:
        expected, target, sources = self._expected, self._target(), self._snapshot.sources
        for text, button in self.choices.items():
            button.setEnabled(expected is not None and (text != _UNDO or self._undo_target is not None))
        self.reason.setEnabled(expected is not None)
        self.confirm.setEnabled(bool(expected and target and self.reason.text().strip()))
        if expected and target and sources:
            self.preview.setText(
                "\n\n".join(SourceWording(self._snapshot, sources).preview(expected, target))
            )
        elif expected:
            now = _(
                "All screens are {pinned}. Choose above to see what would change.",
                pinned=position(expected.is_master, expected.pinned),
            )
            self.preview.setText(
                f"{now}\n\n{read_back((sources and sources.screens) or (), expected.link)}".strip()
            )

    async def _check(self) -> None:
        found, undone = await self._fleet.check(), await self._fleet.undo_target()
        if isinstance(found, Refusal):
            self.preview.setText(found.reason)
        self._expected = found if isinstance(found, Switch) else None
        self._undo_target = undone if isinstance(undone, Switch) else None
        self._update()

    async def _order(self) -> None:
        expected, target, self._expected = self._expected, self._target(), None
        self._update()
        if expected and target:
            result = await self._fleet.order(target, self.reason.text(), expected)
            is_done = isinstance(result, Switch)
            self.outcome.setText(
                _("Read back: all screens {pinned}.", pinned=position(result.is_master, result.pinned))
                if isinstance(result, Switch)
                else result.reason
            )
            self._group.setExclusive(False)
            for button in self.choices.values():
                button.setChecked(False)
            self._group.setExclusive(True)
            if is_done:
                self.reason.clear()
        await self._check()
