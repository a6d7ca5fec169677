"""Exact values and whole names under the pointer.

Text is found by drawing again, so painting pays nothing.
"""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF
from PySide6.QtGui import QHelpEvent, QPainter, QPicture
from PySide6.QtWidgets import QToolTip, QWidget

from widgets.kit.canvas import Canvas, Style, Written

_REACH = 5


def transcribe(style: Style, draw: Callable[[Canvas], None]) -> list[Written]:
    written: list[Written] = []
    nowhere = QPicture()
    with QPainter(nowhere) as painter:
        draw(Canvas(painter, style, written))
    return written


def whole_text_at(written: Sequence[Written], point: QPointF) -> str:
    """Nothing where the screen already says it all."""
    under = (each for each in written if each.rect.adjusted(-_REACH, -_REACH, _REACH, _REACH).contains(point))
    return next((each.whole for each in under if each.whole != each.shown), "")


def show_tip(widget: QWidget, event: QHelpEvent, text: str) -> None:
    # Qt reads a tip as HTML if it looks like any.
    lines = "<br>".join(map(html.escape, text.splitlines()))
    wrapping = "pre-wrap" if len(text) > 70 else "pre"
    QToolTip.showText(
        event.globalPos(), f'<p style="white-space: {wrapping}">{lines}</p>' if text else "", widget
    )
