"""QSS for the desk's stock controls, which grow with the window as the painted panels do."""

from themes.tokens import Theme
from themes.typeface import FAMILIES

_CONTROL_TEXT, _LEAST_CONTROL_PIXELS = 24, 11
# The desk's bar is this many times as wide as its text is tall.
_BAR_LENGTH = 102


def control_pixels(scale: float, window_width: int) -> int:
    return max(min(round(_CONTROL_TEXT * scale), window_width // _BAR_LENGTH), _LEAST_CONTROL_PIXELS)


def stylesheet(theme: Theme, pixels: int) -> str:
    def em(share: float) -> str:
        return f"{round(share * pixels)}px"

    families = ", ".join(f'"{each}"' for each in FAMILIES)
    return f"""
        QPushButton, QMenu, QLabel, QLineEdit, QToolTip, QCalendarWidget QWidget,
        QDialog QComboBox, QDialog QAbstractSpinBox {{
            font-family: {families}; font-size: {em(1)}; color: {theme.figure};
        }}
        #bar, #trail, QDialog {{ background: {theme.panel}; }}
        QDialog {{ border: 1px solid {theme.label}; }}
        QCalendarWidget {{ min-width: {em(22)}; min-height: {em(18)}; }}
        QToolTip {{ background: {theme.panel}; border: 1px solid {theme.label}; padding: {em(0.3)}; }}
        QPushButton {{
            background: {theme.page}; border: 2px solid transparent; border-radius: {em(0.5)};
            padding: {em(0.36)} {em(0.7)}; font-weight: 500; outline: none;
        }}
        AgeLine QPushButton {{ background: {theme.panel}; }}
        QPushButton:hover, QPushButton:open {{ background: {theme.track}; }}
        QPushButton:checked {{ background: {theme.accent_tint}; color: {theme.accent}; }}
        QPushButton:focus {{ border-color: {theme.accent}; }}
        QDialog QPushButton:checked, #confirm:enabled {{ background: {theme.accent}; color: {theme.panel}; }}
        #confirm:focus {{ border-color: {theme.figure}; }}
        #outcome, #keys {{ font-weight: 700; }}
        QDialog #total {{ font-size: {em(1.5)}; font-weight: 700; }}
        QLineEdit, SegmentDialog QSpinBox {{
            background: {theme.page}; border: 2px solid transparent; border-radius: {em(0.5)};
            padding: {em(0.3)} {em(0.5)}; placeholder-text-color: {theme.label};
        }}
        QLineEdit:focus, SegmentDialog QSpinBox:focus {{
            border-color: {theme.accent}; background: {theme.panel};
        }}
        QPushButton:disabled {{ color: {theme.faded_accent}; }}
        QPushButton::menu-indicator {{ image: none; width: 0; }}
        QPushButton[tab="true"] {{
            background: transparent; color: {theme.label}; font-size: {em(1.07)};
            padding: {em(0.86)} {em(0.15)} {em(0.7)};
            border: none; border-bottom: 3px solid transparent; border-radius: 0;
        }}
        QPushButton[tab="true"]:checked {{ color: {theme.accent}; border-bottom-color: {theme.accent}; }}
        QPushButton[tab="true"]:focus {{ text-decoration: underline; }}
        #trail {{ border-top: 1px solid {theme.rule}; }}
        #crumb, #here {{ background: transparent; padding: {em(0.3)} {em(0.2)}; font-size: {em(1.07)}; }}
        #crumb {{ color: {theme.accent}; }}
        #here {{ font-weight: 700; }}
        #chip {{ background: {theme.accent_tint}; color: {theme.accent}; }}
        QSlider::groove:horizontal {{ background: {theme.track}; height: {em(0.4)}; }}
        QSlider::handle:horizontal {{
            background: {theme.accent}; width: {em(1.2)}; margin: -{em(0.4)} 0; border-radius: {em(0.55)};
        }}
        FormDialog QAbstractSpinBox {{ min-width: {em(12)}; min-height: {em(1.9)}; }}
        QMenu {{
            background: {theme.panel}; border: 1px solid {theme.track}; padding: 6px; menu-scrollable: 1;
        }}
        QMenu::item {{ padding: {em(0.5)} {em(1.6)} {em(0.5)} {em(0.7)}; border-radius: 5px; }}
        QMenu::indicator {{ width: {em(0.9)}; height: {em(0.9)}; margin-left: {em(0.3)}; }}
        QMenu::item:selected {{ background: {theme.track}; }}
        QMenu::item:disabled {{ color: {theme.faded_accent}; }}
        QMenu::separator {{ height: 1px; background: {theme.rule}; margin: 5px 0; }}
        QCalendarWidget QWidget {{
            background: {theme.panel}; alternate-background-color: {theme.page};
            selection-background-color: {theme.accent}; selection-color: {theme.panel};
        }}
        QCalendarWidget QAbstractItemView:disabled {{ color: {theme.faded_accent}; }}
        QTableView {{ background: {theme.panel}; border: none; outline: none; }}
        QScrollBar:vertical {{ background: {theme.panel}; width: {em(0.8)}; }}
        QScrollBar::handle:vertical {{
            background: {theme.faded_soft}; min-height: {em(2.5)}; margin: 0 0 0 {em(0.3)};
            border-radius: {em(0.2)};
        }}
        QScrollBar:horizontal {{ background: {theme.panel}; height: {em(0.5)}; }}
        QScrollBar::handle:horizontal {{
            background: {theme.faded_soft}; min-width: {em(2.5)}; border-radius: {em(0.2)};
        }}
        QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; width: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    """


def setup_stylesheet(theme: Theme) -> str:
    families = ", ".join(f'"{each}"' for each in FAMILIES)
    return (
        stylesheet(theme, 14)
        + f"""
        QComboBox, QCheckBox, QRadioButton, QAbstractItemView, QHeaderView {{
            font-family: {families}; font-size: 14px; color: {theme.figure};
        }}
        #heading {{ font-size: 26px; font-weight: 700; }}
        #total {{ font-size: 21px; font-weight: 700; }}
        #question {{ font-size: 16px; font-weight: 700; }}
        #advice {{ color: {theme.label}; }}
        #warning {{ color: {theme.caution}; font-weight: 500; }}
        #card, QListWidget, QTableView {{
            background: {theme.panel}; border: none; border-radius: 10px; padding: 8px;
        }}
        QListWidget::item {{ padding: 5px 2px; }}
        QListWidget::item:selected {{ background: {theme.accent_tint}; color: {theme.accent}; }}
        QHeaderView, QHeaderView::section {{ background: {theme.panel}; border: none; font-weight: 700; }}
        QTableView::item {{ padding: 0 12px 0 2px; }}
        QHeaderView::section {{ padding: 4px 14px 4px 4px; }}
        QPushButton {{ background: {theme.track}; padding: 8px 18px; }}
        Step > QLineEdit {{ background: {theme.panel}; }}
        #answer {{ background: {theme.page}; text-align: left; }}
        #way {{ background: {theme.panel}; border-radius: 12px; min-height: 190px; }}
        #way:hover, #answer:hover {{ background: {theme.accent_tint}; }}
        QComboBox {{ min-height: 26px; }}
        QProgressBar {{ background: {theme.track}; border: none; border-radius: 4px; max-height: 8px; }}
        QProgressBar::chunk {{ background: {theme.accent}; border-radius: 4px; }}
    """
    )
