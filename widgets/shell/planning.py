"""Setting targets, campaigns and events for every screen."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from datetime import datetime, time
from functools import partial

from PySide6.QtCore import QTime
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QTimeEdit, QWidget

from indicators.language import _, dotted
from indicators.model.business import Campaign, Event
from indicators.model.dimensions import TargetKey
from indicators.model.last_year import ONE_YEAR
from indicators.model.money import SCALE
from indicators.snapshot.snapshot import Snapshot
from widgets.content.wording import Wording
from widgets.kit.controls import PlanControls, Refusal
from widgets.kit.forms import LONGEST_NAME, FormDialog, date_field, date_of, plain_label
from widgets.kit.live_menu import Entry
from widgets.kit.page import Host

_LARGEST_TARGET, _MOST_LISTED = 1e13, 12


class Planning:
    def __init__(self, parent: QWidget, host: Host, plans: PlanControls) -> None:
        self._parent, self._host, self._plans = parent, host, plans

    def entries(self) -> Iterable[Entry]:
        snapshot = self._host.latest()
        yield _("Set this view's target…"), None, self._ask_for_target
        yield _("Add a campaign…"), None, self._ask_for_campaign
        yield _("Add an event…"), None, self._ask_for_event
        yield None
        dimensions, formats = (
            snapshot.figures and snapshot.figures.roster.dimensions,
            Wording(snapshot).formats,
        )
        for each in (
            sorted(dimensions.occasions, key=lambda each: each.day)[-_MOST_LISTED:] if dimensions else ()
        ):
            name = dotted(each.name, formats.day(each.day, year=True))
            yield _("Remove {name}…", name=name), None, partial(self._ask_to_remove, each, name)

    def _ask_for_target(self) -> None:
        snapshot = self._host.latest()
        if (key := _target_key(snapshot)) is None or snapshot.figures is None:
            self._host.tell(
                _("A target is for a day or a named period, in the chain or in one region, channel or store.")
            )
            return
        amount = QDoubleSpinBox(decimals=0, maximum=_LARGEST_TARGET)
        amount.setGroupSeparatorShown(True)
        amount.setSpecialValueText(_("None"))
        amount.setValue(snapshot.figures.roster.dimensions.targets.get(key, 0) // SCALE)
        about = plain_label(dotted(str(key.period), *Wording(snapshot).filters() or [_("The whole chain")]))
        self._ask(
            _("Set a target"),
            {_("For"): about, _("Target"): amount},
            lambda: self._plans.set_target(key, round(amount.value()) * SCALE),
        )

    def _ask_for_campaign(self) -> None:
        day, name, is_paired = (
            self._host.latest().day,
            QLineEdit(maxLength=LONGEST_NAME),
            QCheckBox(),
        )
        first, last, paired = map(date_field, (day, day, day - ONE_YEAR))
        is_paired.setChecked(True)
        first.dateChanged.connect(lambda chosen: paired.setDate(chosen.addDays(-ONE_YEAR.days)))
        is_paired.toggled.connect(paired.setEnabled)
        fields = {
            _("Name"): name,
            _("First day"): first,
            _("Last day"): last,
            _("Compare with an earlier one"): is_paired,
            _("Its first day"): paired,
        }
        self._ask(
            _("Add a campaign"),
            fields,
            lambda: self._plans.add(
                Campaign(
                    name.text().strip(),
                    date_of(first),
                    date_of(last),
                    date_of(paired) if is_paired.isChecked() else None,
                )
            ),
        )

    def _ask_for_event(self) -> None:
        snapshot = self._host.latest()
        now = snapshot.business.calendar.wall(snapshot.status.now)
        name, day, clock = (
            QLineEdit(maxLength=LONGEST_NAME),
            date_field(now.date()),
            QTimeEdit(QTime(now.hour, now.minute)),
        )
        clock.setDisplayFormat("HH:mm")

        def event() -> Event:
            return Event(
                name.text().strip(),
                datetime.combine(date_of(day), time(clock.time().hour(), clock.time().minute())),
            )

        self._ask(
            _("Add an event"),
            {_("Name"): name, _("Day"): day, _("Time"): clock},
            lambda: self._plans.add(event()),
        )

    def _ask_to_remove(self, occasion: Campaign | Event, name: str) -> None:
        self._ask(
            _("Remove from every screen"),
            {_("Name"): plain_label(name)},
            partial(self._plans.remove, occasion),
        )

    def _ask(
        self, title: str, fields: Mapping[str, QWidget], submit: Callable[[], Awaitable[Refusal | None]]
    ) -> None:
        FormDialog(self._parent, title, fields, submit, _("Every screen will show this.")).open()


def _target_key(snapshot: Snapshot) -> TargetKey | None:
    period, scope = snapshot.period, snapshot.scope
    name = period.day if period.is_one_day else period.name
    filters = {"id": [scope.store]} if scope.store and scope.filters == scope.wanted else dict(scope.filters)
    keys = {
        (): TargetKey(name),
        ("region",): TargetKey(name, "region", scope.region or ""),
        ("channel",): TargetKey(name, "channel", scope.channel or ""),
        ("id",): TargetKey(name, "store", scope.store or ""),
    }
    key = keys.get(tuple(filters)) if name and scope.hour is None else None
    return key if key and (key.id or key.level == "chain") else None
