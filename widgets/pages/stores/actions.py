"""What a manager does about a store: log a call, note that it is handled, snooze it, or watch it."""

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from indicators.anomalies.follow_up import LONGEST_NOTE
from indicators.figures.ranking import Stores
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.kit.buttons import add_button
from widgets.kit.controls import DeskControls, Refusal
from widgets.kit.page import Host


class StoreActions(QWidget):
    def __init__(self, parent: QWidget, desk: DeskControls, host: Host) -> None:
        super().__init__(parent)
        self._desk, self._host = desk, host
        self._store_id, self._is_handled = "", False
        self._snapshot: Snapshot | None = None
        # A half-written note stays with its store.
        self._drafts: dict[str, str] = {}
        layout, writing, buttons = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        self.note = QLineEdit(self, maxLength=LONGEST_NOTE)
        self.note.setAccessibleName(_("Note"))
        layout.addLayout(writing)
        writing.addWidget(self.note)
        self.log = add_button(writing, _("Log a call"))
        self.log.clicked.connect(self._log_call)
        layout.addLayout(buttons)
        self.handle = add_button(buttons, _("Mark as handled"))
        self.handle.setObjectName("confirm")
        self.snooze, self.watch = (
            add_button(buttons, text, is_toggle=True) for text in (_("Snooze 1 h"), _("Watch"))
        )
        self.note.textEdited.connect(self._keep_draft)
        self.note.returnPressed.connect(lambda: self._mark(is_handled=True))
        self.handle.clicked.connect(
            lambda: self._mark(is_handled=not self._is_handled or bool(self.note.text()))
        )
        self.snooze.clicked.connect(lambda is_on: self._done(desk.snooze(self._store_id, is_on)))
        self.watch.clicked.connect(lambda is_on: self._done(desk.watch(self._store_id, is_on)))

    def present(self, snapshot: Snapshot, stores: Stores, number: int) -> None:
        desk, self._snapshot = snapshot.desk, snapshot
        store_id, flag = stores.roster[number].id, stores.flags.get(number)
        if store_id != self._store_id:
            self._store_id = store_id
            self.note.setText(self._drafts.get(store_id, ""))
        self._is_handled = desk.handling(store_id, flag) is not None
        self.note.setPlaceholderText(
            _("A note for your colleagues") if desk.can_share else _("A note, kept on this computer")
        )
        self.handle.setText(
            _("Mark as handled")
            if not self._is_handled
            else _("Save note")
            if self.note.text()
            else _("Reopen")
        )
        self.snooze.setEnabled(flag is not None)
        self.snooze.setChecked(store_id in desk.snoozed_until)
        self.watch.setChecked(store_id in desk.watched)

    def _keep_draft(self, text: str) -> None:
        self._drafts[self._store_id] = text

    def _log_call(self) -> None:
        self.note.setText(self.note.text() or _("Called"))
        self._mark(is_handled=self._is_handled)

    def _mark(self, *, is_handled: bool) -> None:
        assert self._snapshot is not None
        refusal = self._desk.mark(self._snapshot, self._store_id, self.note.text(), is_handled)
        if refusal is None:
            self.note.clear()
            self._drafts.pop(self._store_id, None)
        self._done(refusal)

    def _done(self, refusal: Refusal | None) -> None:
        if refusal:
            self._host.tell(refusal.reason)
        self._host.refresh()
