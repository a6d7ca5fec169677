"""Defines a segment of members, counts it, saves it, and exports its ids."""

from collections.abc import Coroutine, Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from indicators.details.members import MemberProfile, Members, Segment
from indicators.language import _, dotted, ngettext
from indicators.model.money import SCALE
from indicators.snapshot.snapshot import Snapshot
from themes.visitors import formats_of
from widgets.kit.buttons import add_button
from widgets.kit.controls import Refusal, SegmentControls
from widgets.kit.forms import Dialog, ask_for_file, chooser, plain_label

_ANY = -1


class SegmentDialog(Dialog):
    def __init__(self, parent: QWidget, controls: SegmentControls, snapshot: Snapshot) -> None:
        super().__init__(parent, _("Segments"))
        self._controls, self._snapshot, self._formats = controls, snapshot, formats_of(snapshot)
        figures, members = snapshot.figures, snapshot.detail(Members)
        self.saved = chooser(_("Saved segments"))
        self.name = QLineEdit(placeholderText=_("A name, to save it"), maxLength=80)
        self.name.setAccessibleName(_("Name"))
        self.choices = {
            "tier": _choice(
                _("Tier"), [(each, each) for each in (members.by_tier if members else ()) if each]
            ),
            "region": _choice(
                _("Bought in region"), [(each, each) for each in (figures.region_choices if figures else ())]
            ),
            "channel": _choice(
                _("Bought on channel"),
                [(each.name, each.id) for each in (figures.channel_choices if figures else ())],
            ),
        }
        self.numbers = {
            "days": _number(
                _("In the days up to {day}", day=self._formats.day_of_month(snapshot.day)), 1, 3650
            ),
            "quiet_at_least": _number(_("Days since last purchase, at least"), 0, 3650),
            "quiet_at_most": _number(_("Days since last purchase, at most"), _ANY, 3650),
            "least_orders": _number(_("Orders, at least"), 1, 100_000),
            "least_spend": _number(_("Spend, at least"), _ANY, 10**9),
        }
        self.total, self.profile = plain_label("", "total"), plain_label("", "advice")
        self._lay_out()
        self._list_saved()
        self._show(Segment(region=snapshot.scope.region, channel=snapshot.scope.channel))

    @property
    def segment(self) -> Segment:
        given: dict[str, Any] = {
            name: None if box.value() == _ANY else box.value() for name, box in self.numbers.items()
        }
        given["least_spend"] = given["least_spend"] and given["least_spend"] * SCALE
        return Segment(**given, **{name: box.currentData() for name, box in self.choices.items()})

    def _lay_out(self) -> None:
        layout = QVBoxLayout(self)
        form = QFormLayout(horizontalSpacing=24)
        keeping = QHBoxLayout()
        ending = QHBoxLayout()
        layout.setContentsMargins(22, 22, 22, 20)
        layout.setSpacing(12)
        fields: list[QWidget] = [self.saved, *self.choices.values(), *self.numbers.values()]
        for box in fields:
            form.addRow(plain_label(box.accessibleName()), box)
        layout.addLayout(form)
        layout.addLayout(keeping)
        keeping.addWidget(self.name, 1)
        self.save, self.forget = add_button(keeping, _("Save")), add_button(keeping, _("Delete"))
        self.profile.setMinimumSize(520, 96)
        self.profile.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.total, self.profile):
            layout.addWidget(label)
        layout.addLayout(ending)
        self.export = add_button(ending, _("Export ids…"))
        ending.addStretch()
        dismiss, self.count = add_button(ending, _("Close")), add_button(ending, _("Count"))
        self.count.setObjectName("confirm")
        self.count.setDefault(True)
        dismiss.clicked.connect(self.reject)
        self.count.clicked.connect(lambda: self._changed() if self.job else self.start(self._count()))
        self.export.clicked.connect(
            lambda: ask_for_file(self, _("Export ids…"), {"CSV": "csv"}, self.export_to, "")
        )
        self.save.clicked.connect(lambda: self._keep(self.segment))
        self.forget.clicked.connect(lambda: self._keep(None))
        self.saved.activated.connect(self._recall)
        for choice in self.choices.values():
            choice.currentIndexChanged.connect(self._changed)
        for number in self.numbers.values():
            number.valueChanged.connect(self._changed)

    def _show(self, segment: Segment) -> None:
        for name, choice in self.choices.items():
            # A saved tier or region may have no buyer today.
            if (value := getattr(segment, name)) and choice.findData(value) < 0:
                choice.addItem(value, value)
            choice.setCurrentIndex(max(choice.findData(value), 0))
        for name, number in self.numbers.items():
            value = getattr(segment, name)
            number.setValue(_ANY if value is None else value // SCALE if name == "least_spend" else value)
        self._changed()

    def _list_saved(self) -> None:
        self.saved.clear()
        self.saved.addItem("–", "")
        for name in sorted(self._controls.saved()):
            self.saved.addItem(name, name)
        self.saved.setCurrentIndex(max(self.saved.findData(self.name.text().strip()), 0))

    def _recall(self) -> None:
        self.name.setText(name := self.saved.currentData())
        self._show(self._controls.saved().get(name, Segment()))

    def _keep(self, segment: Segment | None) -> None:
        name = self.name.text().strip()
        if refusal := self._controls.keep(name, segment) if name else Refusal(_("Give the segment a name.")):
            self.profile.setText(refusal.reason)
        self._list_saved()

    def _changed(self) -> None:
        """A count never stays beside conditions that it was not made for."""
        self.stop()
        self.total.clear()
        self.profile.clear()

    def stop(self) -> None:
        super().stop()
        self.count.setText(_("Count"))

    def start(self, job: Coroutine[Any, Any, None]) -> None:
        super().start(job)
        self.profile.setText(_("Reading…"))
        self.count.setText(_("Cancel"))

    def _finish(self, text: str) -> None:
        self.job = None
        self.stop()
        self.profile.setText(text)

    async def _count(self) -> None:
        found = await self._controls.count(self._snapshot, self.segment)
        if isinstance(found, MemberProfile) and found.buyers.count and not self.segment.tier:
            self.profile.setText(self._describe(found))
            found = await self._controls.count(self._snapshot, self.segment, by_tier=True)
        self._finish(found.reason if isinstance(found, Refusal) else self._describe(found))

    def _describe(self, profile: MemberProfile) -> str:
        buyers, formats = profile.buyers, self._formats
        self.total.setText(ngettext("{count} member", "{count} members", buyers.count))
        if not buyers.count:
            return ""
        orders = (
            _("{count} orders each", count=formats.decimal(profile.orders / buyers.count))
            if profile.orders
            else ""
        )
        tiers = [
            f"{name or _('Not known')} {formats.percent(each.count / buyers.count)}"
            for name, each in profile.by_tier.items()
            if any(profile.by_tier)
        ]
        return "\n".join(
            [dotted(_("{amount} each", amount=formats.money(buyers.spend)), orders), dotted(*tiers[:8])]
        )

    def export_to(self, path: str) -> None:
        async def export() -> None:
            count = await self._controls.export(self._snapshot, self.segment, path)
            self._finish(
                count.reason
                if isinstance(count, Refusal)
                else ngettext("Saved {count} id in {path}", "Saved {count} ids in {path}", count, path=path)
            )

        self.start(export())


def _choice(name: str, options: Iterable[tuple[str, str]]) -> QComboBox:
    box = chooser(name)
    box.addItem(_("Any"), None)
    for text, value in options:
        box.addItem(text, value)
    return box


def _number(name: str, least: int, most: int) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most)
    box.setSpecialValueText(_("Any") if least == _ANY else "")
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    box.setAccessibleName(name)
    return box
