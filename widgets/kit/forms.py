"""Stock labels and drop-down lists, set up alike."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel


def plain_label(text: str, role: str = "") -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=bool(role))
    label.setObjectName(role)
    if role in ("advice", "warning"):
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def chooser(name: str) -> QComboBox:
    box = QComboBox(
        minimumContentsLength=10,
        sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon,
    )
    box.setAccessibleName(name)
    return box
