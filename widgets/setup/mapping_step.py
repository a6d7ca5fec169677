"""Picks topics and tables, and confirms how each is read against the total that results."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from indicators.language import _
from widgets.kit.controls import Refusal
from widgets.kit.forms import chooser, plain_label
from widgets.setup.controls import Found, Origin, Pick, SampleRows, ServerSetup
from widgets.setup.step import SampleTable, SetupStep, card, offer_columns

_FIELDS_A_ROW = 4
_OF_SALES = ("time", "hour_number", "grain", "store_id", "channel", "sales", "amounts", "refunds", "orders")
_BOXES = {
    "sales": (*_OF_SALES, "member_sales", "member_ratio"),
    "stores": ("store_id", "name", "region", "city", "latitude", "longitude"),
    "switch": ("is_master",),
}


class MappingStep(SetupStep):
    def __init__(self, setup: ServerSetup, found: Found) -> None:
        advice = (
            _(
                "Salesdeck's own topics or tables are here, and are used as they are. "
                "Tick any others that you want."
            )
            if found.known
            else _(
                "Tick the topics or tables that hold running totals of sales. "
                "One by store and hour fills every panel. Tick your standby tables, switch and stores too."
            )
        )
        super().__init__(_("Choose what to show"), advice, _("Save"))
        self._setup, self._has_known = setup, bool(found.known)
        self._others = [each for each in found.places if each not in found.known]
        self._seen: dict[Origin, tuple[SampleRows, Pick]] = {}
        self.search = QLineEdit(placeholderText=_("Search"))
        self.places = QListWidget()
        self.sample = SampleTable()
        self.search.setAccessibleName(_("Search"))
        self.places.setAccessibleName(_("Topics and tables"))
        for place in self._others:
            kind = _("topic") if place.kind == "topic" else _("table")
            QListWidgetItem(f"{place.name}  ({kind})", self.places).setCheckState(Qt.CheckState.Unchecked)
        self._lay_out()
        self.search.textChanged.connect(self._narrow)
        self.places.currentRowChanged.connect(self._reconsider)
        self.places.itemChanged.connect(self._ticked)
        self.onward.clicked.connect(lambda: self.start(self._save()))
        self._reconsider()

    def _lay_out(self) -> None:
        titles = {
            "time": _("Day or time"),
            "hour_number": _("Hour number, if apart"),
            "store_id": _("Store"),
            "channel": _("Channel"),
            "sales": _("Sales"),
            "refunds": _("Refunds to subtract"),
            "orders": _("Orders"),
            "member_sales": _("Member sales"),
            "member_ratio": _("Or members' share"),
            "name": _("Name"),
            "region": _("Region"),
            "city": _("City"),
            "latitude": _("Latitude"),
            "longitude": _("Longitude"),
            "is_master": _("On the primary"),
        }
        self.columns = {name: chooser(title) for name, title in titles.items()}
        self.role = _choices(
            _("It holds"),
            sales=_("sales"),
            standby=_("the standby's sales"),
            stores=_("the stores"),
            switch=_("the switch"),
        )
        self.grain = _choices(_("Each row covers"), day=_("a day"), hour=_("an hour"), minute=_("a minute"))
        self.amounts = _choices(
            _("Amounts are in"),
            units=_("whole units"),
            cents=_("cents"),
            ten_thousands=_("ten thousands"),
            base64_2=_("base64, {count} places", count=2),
            base64_4=_("base64, {count} places", count=4),
        )
        self.only, self.only_value = chooser(_("Only rows where")), QLineEdit()
        self.only_value.setAccessibleName(_("has the value"))
        self._form = card()
        self._grid, columns, left, right = (
            QGridLayout(self._form),
            QHBoxLayout(),
            QVBoxLayout(),
            QVBoxLayout(),
        )
        self._boxes = self.columns | {"grain": self.grain, "amounts": self.amounts}
        boxes = [self.role, *self._boxes.values(), self.only]
        fields: list[QWidget] = [*boxes, self.only_value]
        self._labels = {box: plain_label(box.accessibleName(), "advice") for box in fields}
        for box in boxes:
            box.activated.connect(self._edited)
        self.only_value.editingFinished.connect(self._edited)
        for layout, widgets, share in (
            (left, (self.search, self.places), 1),
            (right, (self._form, self.sample), 3),
        ):
            for widget in widgets:
                layout.addWidget(widget)
            columns.addLayout(layout, share)
        self.body.addLayout(columns)

    def _show_boxes(self, role: str) -> None:
        own = [self.role, *(self._boxes[each] for each in _BOXES.get(role, _BOXES["sales"]))]
        shown: list[QWidget] = [*own, self.only, self.only_value]
        for box, label in self._labels.items():
            row, place = divmod(shown.index(box) if box in shown else 0, _FIELDS_A_ROW)
            for line, widget in enumerate((label, box)):
                self._grid.addWidget(widget, 2 * row + line, place)
                widget.setVisible(box in shown)
            self._grid.setColumnStretch(place, 1)
        for before, after in pairwise(shown):
            self.setTabOrder(before, after)

    @property
    def _current(self) -> Origin | None:
        return self._others[row] if (row := self.places.currentRow()) >= 0 else None

    @property
    def _chosen(self) -> list[Origin]:
        return [
            place
            for row, place in enumerate(self._others)
            if self.places.item(row).checkState() is Qt.CheckState.Checked
        ]

    def _narrow(self, text: str) -> None:
        for row, place in enumerate(self._others):
            self.places.setRowHidden(row, text.casefold() not in place.name.casefold())

    def _ticked(self, item: QListWidgetItem) -> None:
        self.places.setCurrentItem(item)
        self._reconsider()

    def _edited(self) -> None:
        if (place := self._current) is None or place not in self._seen:
            return
        sample, before = self._seen[place]
        role = self.role.currentData()
        chosen = {name: box.currentData() for name, box in self.columns.items()}
        fields = {name: chosen[name] for name in _BOXES.get(role, _BOXES["sales"]) if chosen.get(name)}
        only = (self.only.currentData(), self.only_value.text().strip())
        after = replace(
            before,
            grain=self.grain.currentData(),
            fields=fields,
            amounts=self.amounts.currentData(),
            only=only,
            role=role,
        )
        if after != before:
            self._seen[place] = sample, after
            self.places.currentItem().setCheckState(Qt.CheckState.Checked)
            self._reconsider()

    def _reconsider(self) -> None:
        self.onward.setEnabled(False)
        self.start(self._look())

    async def _look(self) -> None:
        self.tell(_("Reading…"))
        current, refusal = self._current, None
        if current not in self._seen:
            self._present(SampleRows(), None)
        for place in dict.fromkeys(filter(None, (current, *self._chosen))):
            found = self._seen.get(place) or await self._setup.sample(place)
            if isinstance(found, Refusal):
                refusal = found
            else:
                self._seen[place] = found
        if current in self._seen and current:
            self._present(*self._seen[current])
        if not all(each in self._seen for each in self._chosen) or not (self._chosen or self._has_known):
            self.tell(warning=refusal.reason if refusal else "")
            return
        preview = await self._setup.preview([self._seen[each][1] for each in self._chosen])
        if isinstance(preview, Refusal):
            self.tell(warning=preview.reason)
        else:
            self.show_preview(
                replace(preview, warning=refusal.reason) if refusal and not preview.warning else preview
            )
            self.onward.setEnabled(True)

    def _present(self, sample: SampleRows, pick: Pick | None) -> None:
        self.sample.present(sample)
        self._form.setEnabled(pick is not None)
        pick = pick or Pick(Origin("table", ""))
        for name, box in self.columns.items():
            offer_columns(box, sample.columns, pick.fields.get(name, ""))
        offer_columns(self.only, sample.columns, pick.only[0])
        self.only_value.setText(pick.only[1])
        for box, chosen in ((self.grain, pick.grain), (self.amounts, pick.amounts), (self.role, pick.role)):
            box.setCurrentIndex(box.findData(chosen))
        self.role.setEnabled(pick.place.kind == "table")
        self._show_boxes(pick.role)

    async def _save(self) -> None:
        self.conclude(await self._setup.save([self._seen[each][1] for each in self._chosen]))


def _choices(name: str, **texts: str) -> QComboBox:
    box = chooser(name)
    for value, text in texts.items():
        box.addItem(text, value)
    return box
