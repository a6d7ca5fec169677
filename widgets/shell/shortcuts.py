"""The keys, and the sheet that lists them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFormLayout, QLabel, QMenu

from indicators.language import _
from widgets.kit.forms import Dialog
from widgets.kit.page import Host
from widgets.pages.stores.page import StoresPage
from widgets.shell.stage import Stage

# Its keys, what it does in words, and the act.
Shortcut = tuple[str, str, Callable[[], object]]


def add_shortcuts(stage: Stage, host: Host) -> None:
    shortcuts = list(_wall_keys(stage, host) if host.is_wall else _desk_keys(stage, host))
    if not host.is_wall:
        shortcuts.append(("F1", _("This sheet"), lambda: _show_sheet(stage, shortcuts)))
        stage.menus.help = shortcuts[-1][2]
    for keys, _text, act in shortcuts:
        QShortcut(QKeySequence(keys), stage, act)


def _wall_keys(stage: Stage, host: Host) -> Iterator[Shortcut]:
    """The arrows are also what a presenter's clicker sends."""
    names = list(stage.listed)

    def turn(step: int) -> None:
        host.open_page(
            names[(names.index(name) + step) % len(names)]
            if (name := host.open_name()) in names
            else names[0]
        )

    for keys, step in (("Right", 1), ("PgDown", 1), ("Left", -1), ("PgUp", -1)):
        yield keys, "", partial(turn, step)
    yield "Esc", "", stage.window().close


def _desk_keys(stage: Stage, host: Host) -> Iterator[Shortcut]:
    bar, window = stage.bar, stage.window()
    assert bar is not None

    def on_stores(act: Callable[[StoresPage], object]) -> Callable[[], None]:
        def run() -> None:
            host.open_page("stores")
            if isinstance(page := stage.page("stores"), StoresPage):
                act(page)

        return run

    def under_filter(menu: QMenu) -> None:
        menu.popup(bar.filter.mapToGlobal(bar.filter.rect().bottomLeft()))

    def toggle_visitor() -> None:
        if not host.is_visitor_locked:
            host.restyle(replace(host.appearance(), visitor=not host.appearance().visitor))

    numbered = [each for each in stage.listed.items() if each[0] != "explore"]
    # Trends came last, and the others keep their numbers.
    for number, (name, title) in enumerate(sorted(numbered, key=lambda each: each[0] == "trends"), 1):
        yield f"Ctrl+{number}", title, partial(host.open_page, name)
    yield "Alt+X", stage.titles["explore"], partial(host.open_page, "explore")
    yield "Ctrl+0", stage.titles["showpiece"], partial(host.open_page, "showpiece")
    for keys, menu in (
        ("Alt+R", stage.menus.region),
        ("Alt+C", stage.menus.channel),
        ("Alt+F", stage.menus.filter),
    ):
        yield keys, menu.title(), partial(under_filter, menu)
    yield "Alt+Left", _("Back"), host.back
    yield "Alt+P", _("Period"), bar.period.showMenu
    yield (
        "Ctrl+F",
        _("Search stores"),
        on_stores(lambda page: page.table.search.setFocus(Qt.FocusReason.ShortcutFocusReason)),
    )
    yield "Ctrl+L", _("Go to the list of stores"), on_stores(lambda page: page.table.list.setFocus())
    yield (
        "Ctrl+N",
        _("Write a note; Enter marks the store as handled"),
        on_stores(lambda page: page.follow_up and page.follow_up.note.setFocus()),
    )
    yield (
        "Ctrl+D",
        _("Watch the store, or stop watching"),
        on_stores(lambda page: page.follow_up.watch.click() if page.follow_up else None),
    )
    yield "Ctrl+E", _("Export this page"), stage.desk_actions.export
    yield "Ctrl+Shift+V", _("Visitor mode"), toggle_visitor
    yield (
        "F11",
        _("Full screen"),
        lambda: window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen),
    )
    yield "Ctrl+Q", _("Quit"), window.close


def _show_sheet(stage: Stage, shortcuts: list[Shortcut]) -> None:
    sheet = Dialog(stage, _("Keyboard shortcuts"))
    form = QFormLayout(sheet, horizontalSpacing=28, verticalSpacing=8)
    form.setContentsMargins(28, 22, 28, 22)
    for keys, text, _act in shortcuts:
        label = QLabel(QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText), sheet)
        label.setObjectName("keys")
        form.addRow(label, QLabel(text, sheet))
    sheet.open()
