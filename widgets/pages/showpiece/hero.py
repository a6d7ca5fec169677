"""The huge total. Visitors, who may see no amount, get the count of orders."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtWidgets import QWidget

from indicators.language import _, dotted
from indicators.model.money import SCALE
from indicators.snapshot.snapshot import Snapshot, State
from themes.formats import DASH
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.doubt_wording import DoubtWording
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, Box, Canvas, Style, as_zeros
from widgets.kit.motion import Roll
from widgets.kit.view import View

_LARGEST, _LINE = 330, 44


@dataclass(frozen=True)
class HeroContent:
    label: str
    remark: str
    warning: str
    figure: str
    change: str
    against: str
    compared: str
    # Why it is stale or in doubt. It takes the place of comparisons, which would mislead.
    why: str
    units: int | None = field(compare=False)
    spell: Callable[[int], str] = field(compare=False)


class Hero(View[HeroContent]):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._roll = Roll(self)

    def come_to_rest(self) -> None:
        self._roll.finish()

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        super().present(snapshot, wording, style)
        self._roll.move_to(self.content.units if self.content else None, snapshot, moves=style.has_motion)

    def describe(self, snapshot: Snapshot, wording: Wording) -> HeroContent | None:
        if (figures := snapshot.figures) is None:
            return None
        formats, headline, change = wording.formats, figures.headline, figures.change
        label, units = wording.headline_label(), headline.amount if headline else None
        ratio = change.ratio if change else None
        spell: Callable[[int], str] = formats.money
        if snapshot.is_masked and headline and headline.totals.orders is not None:
            label, units, ratio = (
                _("Orders"),
                headline.totals.orders * SCALE,
                change.orders if change else None,
            )
            spell = lambda units: formats.count(units // SCALE)  # noqa: E731
        status = DoubtWording(snapshot)
        (caveat, is_warning), why = status.caveat(), status.why_marked()
        return HeroContent(
            label,
            "" if is_warning or status.step() else caveat,
            caveat if is_warning else status.step(),
            DASH if units is None else spell(units),
            "" if ratio is None or not headline else formats.change(ratio, 1),
            wording.against(change) if headline else wording.no_headline(),
            "" if snapshot.is_masked or not headline else wording.compared(change),
            why or (status.freshness() if snapshot.status.state is State.STALE else ""),
            units,
            spell,
        )

    def draw(self, canvas: Canvas, box: Box, content: HeroContent) -> None:
        theme = canvas.theme
        zeros = as_zeros(content.figure)
        line = f"{content.change} {dotted(content.against, content.compared)}"
        is_long = canvas.measure(content.why or line, Size.TITLE, MEDIUM) + 48 > box.width
        foot = 2 * _LINE - 8 if is_long else _LINE
        size = min(_LARGEST, (box.height - _LINE - foot), 98 * box.width / canvas.measure(zeros, 100, BOLD))
        body = box.centred(_LINE + size + foot)
        label = dotted(content.label, content.remark)
        _in_a_row(
            canvas,
            body.strip(0, _LINE),
            (
                label if canvas.measure(label, Size.TITLE, MEDIUM) < box.width else content.label,
                theme.label,
                Size.TITLE,
            ),
            (content.warning and f"· {content.warning}", theme.caution, Size.TITLE),
        )
        shown = self._roll.shown
        text = content.figure if shown is None or shown == content.units else content.spell(shown)
        # Raised, since commas hang below the digits and would touch the band.
        figure = body.inset(top=_LINE - 4, bottom=foot + 12 + size * 0.06)
        canvas.text(figure, text, theme.glow_tip, size, BOLD, CENTRE, fading_to=theme.glow)
        below = body.strip(body.height - foot, foot)
        if content.why:
            spare = max(below.width - canvas.measure(content.why, Size.TITLE, MEDIUM) - 48, 0) / 2
            band = below.inset(spare, right=spare)
            canvas.fill(band, theme.banner, 10)
            if is_long:
                canvas.paragraph(band.inset(16, 8, 16), content.why, theme.on_banner, align=CENTRE)
            else:
                canvas.text(band, content.why, theme.on_banner, Size.TITLE, MEDIUM, CENTRE)
            return
        against = content.against if is_long else dotted(content.against, content.compared)
        _in_a_row(
            canvas,
            below.strip(0, _LINE),
            (content.change, theme.of_change(content.change), Size.STRONG),
            (against, theme.label, Size.TITLE),
        )
        if is_long:
            canvas.text(below.inset(top=_LINE), content.compared, theme.label, align=CENTRE)


def _in_a_row(canvas: Canvas, line: Box, *parts: tuple[str, str, int]) -> None:
    """Centred together."""
    width = sum(canvas.measure(text, size, MEDIUM) + 14 for text, _colour, size in parts if text) - 14
    line = line.inset(max(line.width - width, 0) / 2)
    for text, colour, size in parts:
        if text:
            line = line.inset(canvas.text(line, text, colour, size, MEDIUM) + 14)
