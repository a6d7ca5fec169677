"""QSS for the desk's few stock controls."""

from themes.tokens import Theme
from themes.typeface import FAMILY


def stylesheet(theme: Theme) -> str:
    return f"""
        QPushButton, QMenu, QLabel, QLineEdit {{
            font-family: "{FAMILY}"; font-size: 14px; color: {theme.figure};
        }}
        #bar, QDialog {{ background: {theme.panel}; }}
        QPushButton {{
            background: {theme.page}; border: 2px solid {theme.page}; border-radius: 7px;
            padding: 5px 12px; font-weight: 500; outline: none;
        }}
        QPushButton:hover, QPushButton:open {{ background: {theme.track}; border-color: {theme.track}; }}
        QPushButton:focus {{ border-color: {theme.accent}; }}
        QDialog QPushButton:checked, #confirm:enabled {{
            background: {theme.accent}; border-color: {theme.accent}; color: {theme.panel};
        }}
        #outcome {{ font-weight: 700; }}
        QLineEdit {{
            background: {theme.panel}; border: 2px solid {theme.track}; border-radius: 7px; padding: 7px;
            placeholder-text-color: {theme.label};
        }}
        QLineEdit:focus {{ border-color: {theme.accent}; }}
        QPushButton:disabled {{ color: {theme.faded_accent}; }}
        QPushButton::menu-indicator {{ image: none; width: 0; }}
        QPushButton[tab="true"] {{
            background: transparent; color: {theme.label}; font-size: 15px; padding: 12px 2px 10px;
            border: none; border-bottom: 3px solid transparent; border-radius: 0;
        }}
        QPushButton[tab="true"]:checked {{ color: {theme.accent}; border-bottom-color: {theme.accent}; }}
        QPushButton[tab="true"]:focus {{ text-decoration: underline; }}
        QMenu {{
            background: {theme.panel}; border: 1px solid {theme.track}; padding: 6px; menu-scrollable: 1;
        }}
        QMenu::item {{ padding: 7px 22px 7px 10px; border-radius: 5px; }}
        QMenu::item:selected {{ background: {theme.track}; }}
        QMenu::item:disabled {{ color: {theme.faded_accent}; }}
        QMenu::separator {{ height: 1px; background: {theme.rule}; margin: 5px 0; }}
    """
