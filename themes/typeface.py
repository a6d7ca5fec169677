"""The bundled font, whose digits all have one width so that live figures do not jitter."""

from functools import cache, lru_cache
from pathlib import Path

from PySide6.QtGui import QFont, QFontDatabase

FAMILY = "Salesdeck Sans"
# Named, since a system left to choose may draw Chinese in its Japanese forms.
FAMILIES = [
    FAMILY,
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Microsoft YaHei UI",
]
ICON = Path(__file__).with_name("icon.svg")
REGULAR, MEDIUM, BOLD = QFont.Weight.Normal, QFont.Weight.Medium, QFont.Weight.Bold


@cache
def install_fonts() -> None:
    for path in sorted(Path(__file__).with_name("fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))


@lru_cache(128)
def font(pixels: int, weight: QFont.Weight = REGULAR, is_display: bool = False) -> QFont:
    install_fonts()
    made = QFont(FAMILIES)
    made.setPixelSize(max(pixels, 1))
    made.setWeight(weight)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    # Inter is spaced for small text, and looks loose when it is large.
    if is_display:
        made.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, -0.045 * pixels)
    return made
