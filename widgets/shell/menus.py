"""The filter, period, source and demo menus. Each is filled as it opens, from the latest snapshot."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from indicators.language import _
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link
from indicators.model.query import Query
from themes.tokens import ThemeName
from widgets.content.wording import Wording
from widgets.kit.buttons import literal
from widgets.kit.page import Host
from widgets.shell.day_dialog import ask_for_day

# Its text, whether it is the current choice (None for a plain command), and what it does. None is a rule.
Entry = tuple[str, bool | None, Callable[[], object]] | None

_DAYS_LISTED, _FILE_DAYS_LISTED = 7, 31


def live_menu(parent: QWidget, title: str, entries: Callable[[], Iterable[Entry]]) -> QMenu:
    menu = QMenu(title, parent)

    def fill() -> None:
        menu.clear()
        for entry in entries():
            if entry is None:
                menu.addSeparator()
                continue
            text, is_chosen, act = entry
            action = menu.addAction(literal(text))
            action.setCheckable(is_chosen is not None)
            action.setChecked(bool(is_chosen))
            action.triggered.connect(lambda _checked=False, act=act: act())

    menu.aboutToShow.connect(fill)
    return menu


class Menus:
    def __init__(self, parent: QWidget, host: Host) -> None:
        self._parent, self._host, self._controls, self._latest = parent, host, host.controls, host.latest
        self.region = live_menu(parent, _("Region"), self._regions)
        self.channel = live_menu(parent, _("Channel"), self._channels)
        self.period = live_menu(parent, _("Period"), self._periods)
        self.screen = live_menu(parent, _("This screen"), lambda: [*self._sources(), *self._looks()])
        self.help: Callable[[], object] | None = None
        self.demo = live_menu(
            parent, _("Demo"), lambda: [(name, None, act) for name, act in host.controls.demo_actions.items()]
        )

    def _choice(self, text: str, query: Query) -> Entry:
        return text, query == self._latest().query, partial(self._controls.set_query, query)

    def _regions(self) -> Iterable[Entry]:
        figures, query = self._latest().figures, self._latest().query
        for region in (None, *(figures.region_choices if figures else ())):
            yield self._choice(
                region or _("All regions"),
                replace(query, scope=replace(query.scope, region=region, where=())),
            )

    def _channels(self) -> Iterable[Entry]:
        figures, query = self._latest().figures, self._latest().query
        choices = {each.id: each.name for each in figures.channel_choices} if figures else {}
        for channel, name in (
            (None, _("All channels")),
            *sorted(choices.items(), key=lambda choice: choice[1]),
        ):
            yield self._choice(name, replace(query, scope=replace(query.scope, channel=channel)))

    def _periods(self) -> Iterable[Entry]:
        snapshot = self._latest()
        query, business, wording = snapshot.query, snapshot.business, Wording(snapshot)
        if (file_days := self._controls.file_days) is not None:
            for day in reversed(file_days[-_FILE_DAYS_LISTED:]):
                yield self._choice(wording.formats.day(day, year=True), replace(query, day=day))
            yield None
        else:
            today = business.calendar.day_of(snapshot.status.now)
            yield self._choice(_("Today"), replace(query, day=None, is_campaign=False))
            for day in (today - number * ONE_DAY for number in range(1, _DAYS_LISTED + 1)):
                yield self._choice(wording.formats.day(day), replace(query, day=day, is_campaign=False))
            if not self._host.is_wall:
                yield (
                    _("Another day…"),
                    None,
                    partial(ask_for_day, self._parent, snapshot.day, today, self._open_day),
                )
            yield None
            for campaign in (each for each in business.campaigns if each.first_day <= today):
                last = campaign.last_day if campaign.last_day < today else None
                days = wording.formats.days(campaign.first_day, campaign.last_day)
                name = (
                    f"{campaign.name}, {days} {last.year}"
                    if last
                    else _("{campaign} so far", campaign=campaign.name)
                )
                yield self._choice(name, replace(query, day=last, is_campaign=True))
            yield None
        shown = snapshot.figures.change.baseline if snapshot.figures and snapshot.figures.change else None
        for baseline in () if query.is_campaign else business.baselines(snapshot.day):
            choose = partial(self._controls.set_query, replace(query, baseline=baseline.kind))
            yield _("Compare with {baseline}", baseline=wording.baseline(baseline)), baseline == shown, choose
        measures = [
            *business.measures.declared,
            *filter(None, [business.measures.by_name.get(query.measure or "")]),
        ]
        if measures or query.measure:
            yield None
            titles: dict[str | None, str] = {
                None: wording.basis(),
                **{each.name: each.title for each in measures},
            }
            for key, title in titles.items():
                yield self._choice(_("Rank by {measure}", measure=title), replace(query, measure=key))

    def _open_day(self, day: date) -> None:
        snapshot = self._latest()
        is_today = day == snapshot.business.calendar.day_of(snapshot.status.now)
        self._controls.set_query(replace(snapshot.query, day=None if is_today else day, is_campaign=False))

    def _sources(self) -> Iterable[Entry]:
        snapshot, desk = self._latest(), self._controls.desk
        pin = snapshot.status.pin
        chosen = pin.link if pin and pin.by == "screen" else None
        if snapshot.status.has_standby or pin:
            yield _("Choose automatically"), chosen is None, partial(self._pin, None)
            yield _("Pin this screen to primary"), chosen is Link.PRIMARY, partial(self._pin, Link.PRIMARY)
            yield _("Pin this screen to standby"), chosen is Link.STANDBY, partial(self._pin, Link.STANDBY)
            yield None
        if desk and not self._host.is_wall:
            yield (
                _("Notify me of new flags"),
                snapshot.desk.notifies,
                partial(desk.set_notifying, not snapshot.desk.notifies),
            )

    def _looks(self) -> Iterable[Entry]:
        host, now = self._host, self._host.appearance()
        names: dict[ThemeName, str] = {"light": _("Light"), "dark": _("Dark"), "contrast": _("High contrast")}
        if not host.is_visitor_locked:
            yield _("Visitor mode"), now.visitor, partial(host.restyle, replace(now, visitor=not now.visitor))
        yield _("Motion"), now.motion, partial(host.restyle, replace(now, motion=not now.motion))
        yield None
        for name, title in names.items():
            yield (
                title,
                name == (now.theme or ("dark" if host.is_wall else "light")),
                partial(host.restyle, replace(now, theme=name)),
            )
        if self.help:
            yield None
            yield _("Keyboard shortcuts"), None, self.help

    def _pin(self, link: Link | None) -> None:
        if refusal := self._controls.pin(link):
            self._host.tell(refusal.reason)
