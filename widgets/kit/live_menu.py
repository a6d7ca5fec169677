"""Menus that are filled as they open, from the latest snapshot."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtWidgets import QMenu, QWidget

from widgets.kit.buttons import literal


@dataclass(frozen=True)
class Submenu:
    title: str
    entries: Callable[[], Iterable["Entry"]]


# Its text, whether it is the current choice (None for a plain command), and what it does. None is a rule.
Entry = tuple[str, bool | None, Callable[[], object]] | Submenu | None


def live_menu(parent: QWidget, title: str, entries: Callable[[], Iterable[Entry]]) -> QMenu:
    menu = QMenu(title, parent)

    def fill() -> None:
        for each in (each for each in menu.children() if isinstance(each, QMenu)):
            each.deleteLater()
        menu.clear()
        for entry in entries():
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                menu.addMenu(live_menu(menu, literal(entry.title), entry.entries))
            else:
                text, is_chosen, act = entry
                action = menu.addAction(literal(text))
                action.setCheckable(is_chosen is not None)
                action.setChecked(bool(is_chosen))
                action.triggered.connect(lambda _checked=False, act=act: act())

    menu.aboutToShow.connect(fill)
    return menu
