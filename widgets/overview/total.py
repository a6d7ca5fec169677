"""The headline, with what it is measured against."""

from dataclasses import dataclass

from indicators.figures import Figures
from indicators.snapshot import Snapshot
from themes.formats import DASH
from themes.language import _
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from themes.wording import Wording
from widgets.canvas import RIGHT, Box, Canvas
from widgets.view import PADDING, View, card


@dataclass(frozen=True)
class TargetContent:
    text: str
    attained: float
    due: float | None


@dataclass(frozen=True)
class TotalContent:
    label: str
    caveat: tuple[str, bool]
    amount: str
    asides: tuple[tuple[str, str], ...]
    change: str
    against: str
    target: TargetContent | None
    context: tuple[str, str] | None
    step: str
    heading_for: str


class TotalPanel(View[TotalContent]):
    def describe(self, snapshot: Snapshot, wording: Wording) -> TotalContent | None:
        if (figures := snapshot.figures) is None:
            return None
        formats, headline, change = wording.formats, figures.headline, figures.change
        asides: tuple[tuple[str, str], ...] = ()
        if headline and headline.totals.orders is not None:
            asides = (
                ("Orders", formats.count(headline.totals.orders)),
                ("Average paid", formats.money(headline.average_order)),
            )
        return TotalContent(
            wording.headline_label(),
            wording.caveat(),
            formats.money(headline.amount) if headline else DASH,
            asides,
            formats.change(change.ratio, 1) if change and change.ratio is not None else DASH * bool(headline),
            wording.against(change) if headline else wording.no_headline(),
            _target(figures, wording),
            _context(snapshot, figures, wording),
            wording.step(),
            wording.heading_for(),
        )

    def draw(self, canvas: Canvas, box: Box, content: TotalContent) -> None:
        theme = canvas.theme
        body = card(canvas, box).inset(bottom=4)
        asides = max(
            (
                max(canvas.measure(name), canvas.measure(value, Size.FIGURE, BOLD)) + 44
                for name, value in content.asides
            ),
            default=0,
        )
        title = box.inset(PADDING, right=PADDING + asides).strip(18, 40)
        taken = canvas.text(title, content.label, theme.label, Size.TITLE, MEDIUM)
        caveat, is_warning = content.caveat
        if caveat:
            colour = theme.caution if is_warning else theme.label
            canvas.text(
                title.inset(taken + 10),
                f"· {caveat}",
                colour,
                Size.TITLE if is_warning else Size.BODY,
                BOLD if is_warning else MEDIUM,
            )
        if content.target:
            self._draw_target(canvas, body.strip(body.height - 70, 70), content.target, content.heading_for)
            body = body.inset(bottom=76)
        elif content.heading_for:
            canvas.text(body.strip(body.height - 42, 40), content.heading_for, theme.figure, Size.TITLE, BOLD)
            body = body.inset(bottom=40)
        figure, line = body.inset(right=asides, bottom=50), body.strip(body.height - 50, 44)
        size = min(Size.HEADLINE * 1.25, figure.height * 1.02)
        # Measured on zeros, so that the size changes only with the number of digits.
        widest = canvas.measure(
            "".join("0" if each.isdigit() else each for each in content.amount), size, BOLD
        )
        canvas.text(
            figure.inset(bottom=8),
            content.amount,
            theme.figure,
            min(size, 0.98 * size * figure.width / widest),
            BOLD,
        )
        tall = min(body.bottom - 50 - title.y, 220)
        for number, (name, value) in enumerate(content.asides):
            cell = Box(body.x, title.y + 2 + number * tall / 2, body.width, 38)
            canvas.text(cell, name, theme.label, align=RIGHT)
            canvas.text(cell.strip(38, 50), value, theme.figure, Size.FIGURE, BOLD, RIGHT)
        if content.step:
            line = line.inset(right=canvas.text(line, f"◆ {content.step}", theme.caution, align=RIGHT) + 20)
        else:
            line = line.inset(right=_draw_context(canvas, line, content.context))
        taken = canvas.text(
            line, content.change, theme.rise if "▲" in content.change else theme.fall, Size.STRONG, BOLD
        )
        canvas.text(line.inset(taken and taken + 16), content.against, theme.label, Size.TITLE)

    @staticmethod
    def _draw_target(canvas: Canvas, box: Box, target: TargetContent, heading_for: str) -> None:
        theme, bar, line = canvas.theme, box.strip(4, 18), box.strip(34, 36)
        canvas.meter(bar, 1, theme.track)
        canvas.meter(bar, target.attained, theme.accent)
        if target.due is not None:
            mark = Box(bar.x + bar.width * min(target.due, 1) - 2, bar.y - 8, 4, bar.height + 16)
            canvas.fill(mark.inset(-3, right=-3), theme.panel)
            canvas.fill(mark, theme.figure, 2)
        taken = canvas.text(line, heading_for, theme.figure, Size.TITLE, BOLD, RIGHT)
        canvas.text(line.inset(right=taken + 24), target.text, theme.figure, Size.TITLE)


def _draw_context(canvas: Canvas, line: Box, context: tuple[str, str] | None) -> float:
    if context is None:
        return 0
    taken = canvas.text(line, context[1], canvas.theme.figure, Size.STRONG, BOLD, RIGHT) + 14
    return (
        taken
        + canvas.text(line.inset(right=taken), context[0], canvas.theme.label, Size.TITLE, align=RIGHT)
        + 24
    )


def _target(figures: Figures, wording: Wording) -> TargetContent | None:
    if (target := figures.target) is None:
        return None
    formats = wording.formats
    text = _(
        "{share} of {target} target",
        share=wording.attained(target),
        target=formats.short_money(target.target),
    )
    if target.due is not None:
        text += " · " + _("{share} due by now", share=formats.percent(target.due))
    return TargetContent(text, round(target.attained, 3), target.due and round(target.due, 3))


def _context(snapshot: Snapshot, figures: Figures, wording: Wording) -> tuple[str, str] | None:
    campaign, yesterday, short = figures.campaign, figures.yesterday, wording.formats.short_money
    if figures.is_campaign:
        return None
    if campaign and campaign.amount is not None and campaign.day_number > 1:
        name = _("Campaign") if campaign.is_complete else _("Campaign, provisional")
        if campaign.target:
            return name, _(
                "{amount} of {target}", amount=short(campaign.amount), target=short(campaign.target.target)
            )
        return name, short(campaign.amount)
    if yesterday:
        name = _("Yesterday") if snapshot.is_today else _("Day before")
        return name if yesterday.is_closed else _("{day}, provisional", day=name), short(yesterday.amount)
    return None
