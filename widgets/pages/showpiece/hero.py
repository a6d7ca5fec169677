"""The huge total. Visitors, who may see no amount, get the count of orders."""

from dataclasses import replace

from indicators.language import _, dotted
from indicators.model.measures import FIXED
from indicators.model.money import SCALE
from indicators.snapshot.snapshot import State
from themes.formats import DASH
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.doubt_wording import DoubtWording
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, Box, Canvas, as_zeros
from widgets.pages.headline import HeadlineContent, HeadlineView, headline_of

_LARGEST, _LINE = 330, 44


class Hero(HeadlineView[HeadlineContent]):
    def describe(self, wording: Wording) -> HeadlineContent | None:
        if (figures := wording.figures) is None:
            return None
        formats, doubts = wording.formats, DoubtWording(wording.snapshot)
        content = headline_of(figures, doubts)
        if (
            wording.snapshot.is_masked
            and figures.headline
            and (orders := figures.headline.totals.orders) is not None
        ):
            content = replace(
                content,
                label=_("Orders"),
                amount=formats.count(orders),
                change=formats.change(
                    figures.change.growth_of(FIXED["orders"]) if figures.change else None, 1
                ),
                units=orders * SCALE,
                spell=lambda units: formats.count(units // SCALE),
            )
        stale = doubts.freshness() if wording.snapshot.status.state is State.STALE else ""
        return replace(
            content, change="" if content.change == DASH else content.change, why=content.why or stale
        )

    def draw(self, canvas: Canvas, box: Box, content: HeadlineContent) -> None:
        theme, zeros, (caveat, is_warning) = canvas.theme, as_zeros(content.amount), content.caveat
        warning = caveat if is_warning else content.step
        line = f"{content.change} {dotted(content.against, content.compared)}"
        is_long = canvas.measure(content.why or line, Size.TITLE, MEDIUM) + 48 > box.width
        foot = 2 * _LINE - 8 if is_long else _LINE
        size = min(_LARGEST, (box.height - _LINE - foot), 98 * box.width / canvas.measure(zeros, 100, BOLD))
        body = box.centred(_LINE + size + foot)
        label = dotted(content.label, "" if warning else caveat)
        _in_a_row(
            canvas,
            body.strip(0, _LINE),
            (
                label if canvas.measure(label, Size.TITLE, MEDIUM) < box.width else content.label,
                theme.label,
                Size.TITLE,
            ),
            (warning and f"· {warning}", theme.caution, Size.TITLE),
        )
        # Raised, since commas hang below the digits and would touch the band.
        figure = body.inset(top=_LINE - 4, bottom=foot + 12 + size * 0.06)
        canvas.text(figure, self.rolled(content), theme.glow_tip, size, BOLD, CENTRE, fading_to=theme.glow)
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
