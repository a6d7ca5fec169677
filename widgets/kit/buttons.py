"""Stock buttons, set up alike."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QMenu, QPushButton


def add_button(layout: QBoxLayout, text: str, *, is_toggle: bool = False) -> QPushButton:
    button = QPushButton(text, layout.parentWidget())
    button.setCheckable(is_toggle)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    layout.addWidget(button)
    return button


def add_menu_button(layout: QBoxLayout, menu: QMenu) -> QPushButton:
    button = add_button(layout, f"{menu.title()}  ▾")
    button.setMenu(menu)
    button.setAccessibleName(menu.title())
    return button


def elided(button: QPushButton, text: str, ems: float) -> str:
    longest = round(button.font().pixelSize() * ems)
    return literal(button.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, longest))


def literal(text: str) -> str:
    """Qt would read an ampersand as a shortcut, and a tab as a column break."""
    return " ".join(text.split()).replace("&", "&&")
