"""The filter, source and demo menus. Each is filled as it opens, from the latest snapshot."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from indicators.contract import Link
from indicators.snapshot import Snapshot
from widgets.controls import Controls

ALL_REGIONS = "All regions"
ALL_CHANNELS = "All channels"

# Its text, whether it is the current choice (None for a plain command), and what it does.
Entry = tuple[str, bool | None, Callable[[], None]]


def literal(text: str) -> str:
    """Qt would read an ampersand as a shortcut, and a tab as a column break."""
    return " ".join(text.split()).replace("&", "&&")


class Menus:
    def __init__(
        self,
        parent: QWidget,
        controls: Controls,
        latest: Callable[[], Snapshot],
        on_refusal: Callable[[str], None],
    ) -> None:
        self._parent, self._controls, self._latest, self._on_refusal = parent, controls, latest, on_refusal
        self.region = self._menu("Region", self._regions)
        self.channel = self._menu("Channel", self._channels)
        self.source = self._menu("This screen", self._sources)
        self.demo = self._menu(
            "Demo", lambda: [(name, None, act) for name, act in controls.demo_actions.items()]
        )

    def _menu(self, title: str, entries: Callable[[], Iterable[Entry]]) -> QMenu:
        menu = QMenu(title, self._parent)

        def fill() -> None:
            menu.clear()
            for text, is_chosen, act in entries():
                action = menu.addAction(literal(text))
                action.setCheckable(is_chosen is not None)
                action.setChecked(bool(is_chosen))
                action.triggered.connect(lambda _=False, act=act: act())

        menu.aboutToShow.connect(fill)
        return menu

    def _regions(self) -> Iterable[Entry]:
        snapshot = self._latest()
        for region in (None, *(snapshot.figures.region_choices if snapshot.figures else ())):
            choose = partial(self._controls.set_scope, replace(snapshot.scope, region=region))
            yield region or ALL_REGIONS, region == snapshot.scope.region, choose

    def _channels(self) -> Iterable[Entry]:
        snapshot = self._latest()
        choices = (
            {each.id: each.name for each in snapshot.figures.channel_choices} if snapshot.figures else {}
        )
        for channel, name in ((None, ALL_CHANNELS), *sorted(choices.items(), key=lambda choice: choice[1])):
            choose = partial(self._controls.set_scope, replace(snapshot.scope, channel=channel))
            yield name, channel == snapshot.scope.channel, choose

    def _sources(self) -> Iterable[Entry]:
        pin = self._latest().status.pin
        chosen = pin.link if pin and pin.by == "screen" else None
        yield "Choose automatically", chosen is None, partial(self._pin, None)
        for link in Link:
            yield f"Pin this screen to {link}", chosen is link, partial(self._pin, link)

    def _pin(self, link: Link | None) -> None:
        if refusal := self._controls.pin(link):
            self._on_refusal(refusal.reason)
