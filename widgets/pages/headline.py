"""The rolling total and what is said of it, for the Overview and the Showpiece."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from indicators.figures.figures import Figures
from themes.formats import DASH
from widgets.content.doubt_wording import DoubtWording
from widgets.content.wording import Wording
from widgets.kit.canvas import Style
from widgets.kit.motion import Roll
from widgets.kit.view import View


@dataclass(frozen=True)
class HeadlineContent:
    label: str
    caveat: tuple[str, bool]
    step: str
    amount: str
    change: str
    against: str
    compared: str
    # Why it is in doubt. It takes the place of comparisons, which would mislead.
    why: str
    units: int | None = field(compare=False)
    spell: Callable[[int], str] = field(compare=False)


def headline_of(figures: Figures, wording: DoubtWording) -> HeadlineContent:
    formats, headline, change = wording.formats, figures.headline, figures.change
    return HeadlineContent(
        wording.headline_label(),
        wording.caveat(),
        wording.step(),
        formats.money(headline.amount) if headline else DASH,
        formats.change(change.ratio if change else None, 1) if headline else "",
        wording.against(change) if headline else wording.no_headline(),
        formats.private(wording.compared(change), "") if headline else "",
        wording.why_marked(),
        headline.amount if headline else None,
        formats.money,
    )


Content = TypeVar("Content", bound=HeadlineContent)


class HeadlineView(View[Content], Generic[Content]):
    says_why_in_doubt = True

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._roll = Roll(self)

    def come_to_rest(self) -> None:
        self._roll.finish()

    def present(self, wording: Wording, style: Style) -> None:
        super().present(wording, style)
        content = self.content
        has_digits = content and any(map(str.isdigit, content.amount))
        self._roll.move_to(content.units if content and has_digits else None, wording, moves=style.has_motion)

    def rolled(self, content: Content) -> str:
        """The amount, as far as it has rolled."""
        units = self._roll.shown
        return content.amount if units is None or units == content.units else content.spell(units)
