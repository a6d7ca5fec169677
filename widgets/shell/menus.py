"""The menus of a desk's bar, which a wall has under the right button."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.model.contract import Link
from themes.tokens import ThemeName
from widgets.kit.live_menu import Entry, live_menu
from widgets.kit.page import Host
from widgets.shell.filter_menu import FilterMenu
from widgets.shell.period_menu import PeriodMenu
from widgets.shell.views_menu import ViewsMenu


class Menus:
    def __init__(self, parent: QWidget, host: Host) -> None:
        self._host, self._controls, self._latest = host, host.controls, host.latest
        filters = FilterMenu(parent, host)
        self.region = live_menu(parent, _("Region"), partial(filters.places, "region"))
        self.channel = live_menu(parent, _("Channel"), filters.channels)
        self.filter = live_menu(parent, _("Filter"), filters.entries)
        self.period = live_menu(parent, _("Period"), PeriodMenu(parent, host).entries)
        self.views = live_menu(parent, _("Views"), ViewsMenu(parent, host).entries)
        self.screen = live_menu(parent, _("This screen"), lambda: [*self._sources(), *self._looks()])
        self.help: Callable[[], object] | None = None
        self.demo = live_menu(
            parent, _("Demo"), lambda: [(name, None, act) for name, act in host.controls.demo_actions.items()]
        )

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
