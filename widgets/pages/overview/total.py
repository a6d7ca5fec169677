"""The headline, with what it is measured against."""

import math
from dataclasses import dataclass
from datetime import date

from PySide6.QtWidgets import QWidget

from indicators.figures.figures import Figures, Headline
from indicators.language import _, dotted, ngettext
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM, REGULAR
from widgets.content.doubt_wording import DoubtWording
from widgets.content.wording import Wording
from widgets.kit.canvas import LEFT, RIGHT, Box, Canvas, as_zeros
from widgets.kit.view import PADDING
from widgets.pages.headline import HeadlineContent, HeadlineView, headline_of
from widgets.pages.showpiece.moment import MomentWatch


@dataclass(frozen=True)
class TargetContent:
    text: str
    attained: float
    due: float | None
    # In the moments after it was reached.
    cheer: str


@dataclass(frozen=True)
class TotalContent(HeadlineContent):
    # The orders, their average and the refunds, which give the amount.
    working: str
    target: TargetContent | None
    context: tuple[str, str] | None
    heading_for: str
    why_day: date | None


class TotalPanel(HeadlineView[TotalContent]):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._watch = MomentWatch()

    @property
    def is_restless(self) -> bool:
        return super().is_restless or bool(self.content and self.content.target and self.content.target.cheer)

    def describe(self, wording: Wording) -> TotalContent | None:
        if (figures := wording.figures) is None:
            return None
        if figures.target:
            self._watch.see(wording)
        doubts, moment = DoubtWording(wording.snapshot), self._watch.moment
        return TotalContent(
            **vars(headline_of(figures, doubts)),
            working=_working(figures.headline, wording) if figures.headline else "",
            target=_target(figures, wording, is_moment=bool(moment and moment.is_target)),
            context=_context(figures, wording),
            heading_for=wording.heading_for(),
            why_day=doubts.doubts().get(doubts.why_marked()),
        )

    def draw(self, canvas: Canvas, box: Box, content: TotalContent) -> None:
        theme, cheer = canvas.theme, content.target.cheer if content.target else ""
        canvas.fill(box, theme.healthy_tint if cheer else theme.panel, 14)
        body = box.inset(PADDING, 18, PADDING, 18)
        if content.target:
            body = body.inset(bottom=_draw_target(canvas, body, content.target, content.heading_for))
        elif content.heading_for:
            canvas.text(body.strip(body.height - 42, 40), content.heading_for, theme.figure, Size.TITLE, BOLD)
            body = body.inset(bottom=40)
        body = body.inset(bottom=(_draw_why if content.why else _draw_change)(canvas, body, content))
        body = body.inset(bottom=_draw_working(canvas, body, content))
        title, (caveat, is_warning) = body.strip(0, 40), content.caveat
        title = title.inset(canvas.text(title, content.label, theme.label, Size.TITLE, MEDIUM) + 10)
        if is_warning:
            canvas.text(title, f"· {caveat}", theme.caution, Size.TITLE, BOLD)
        elif caveat and canvas.measure(f"· {caveat}", weight=MEDIUM) <= title.width:
            canvas.text(title, f"· {caveat}", theme.label, weight=MEDIUM)
        self._draw_figure(canvas, body.inset(top=44), content)

    def _draw_figure(self, canvas: Canvas, box: Box, content: TotalContent) -> None:
        size = min(Size.HEADLINE * 1.6, box.height * 0.96)
        size *= min(1, 0.98 * box.width / canvas.measure(as_zeros(content.amount), size, BOLD))
        canvas.text(box.inset(bottom=8), self.rolled(content), canvas.theme.figure, size, BOLD)


def _draw_why(canvas: Canvas, body: Box, content: TotalContent) -> float:
    """At the foot of the box. Returns the height it took."""
    theme, fits = canvas.theme, canvas.measure(content.why, weight=MEDIUM) + 32 <= body.width
    height = 42 if fits else 80
    band = body.strip(body.height - height - 2, height)
    canvas.fill(band, theme.banner, 10)
    canvas.link(band, ("day", str(content.why_day)) if content.why_day else None)
    if fits:
        canvas.text(band.inset(16, right=16), content.why, theme.on_banner, weight=MEDIUM)
    else:
        canvas.paragraph(band.inset(16, 8, 16), content.why, theme.on_banner)
    return height + 8


def _draw_change(canvas: Canvas, body: Box, content: TotalContent) -> float:
    """At the foot of the box. Returns the height it took."""
    theme = canvas.theme
    change = canvas.measure(content.change, Size.STRONG, BOLD) + 16 if content.change else 0
    whole = dotted(content.against, content.compared)
    is_stacked = change + canvas.measure(whole, Size.TITLE) > body.width and bool(content.compared)
    line = body.strip(body.height - 48 - 38 * is_stacked, 44)
    canvas.text(line, content.change, theme.of_change(content.change), Size.STRONG, BOLD)
    canvas.text(line.inset(change), content.against if is_stacked else whole, theme.label, Size.TITLE)
    if is_stacked:
        canvas.text(line.strip(42, 38), content.compared, theme.label)
    return 48 + 38 * is_stacked


def _draw_working(canvas: Canvas, body: Box, content: TotalContent) -> float:
    """At the foot of the box, with the campaign or yesterday beside it. Returns the height it took."""
    theme = canvas.theme
    name, value = ("", f"◆ {content.step}") if content.step else content.context or ("", "")
    right = canvas.measure(name) + canvas.measure(value, weight=BOLD) + 12
    is_stacked = bool(value and content.working) and canvas.measure(content.working) + right + 24 > body.width
    height = 38 * (bool(value or content.working) + is_stacked)
    line = body.strip(body.height - height, 38)
    canvas.text(line, content.working, theme.label)
    line = line.strip(38, 38) if is_stacked else line.inset(line.width - right if content.working else 0)
    line = line.inset(canvas.text(line, name, theme.label) + 10 * bool(name))
    canvas.text(line, value, theme.caution if content.step else theme.figure, weight=BOLD)
    return height


def _working(headline: Headline, wording: Wording) -> str:
    formats, totals = wording.formats, headline.totals
    refunds = formats.short_money(totals.refunds) if totals.refunds and headline.basis == "net" else ""
    orders = "" if totals.orders is None else ngettext("{count} order", "{count} orders", totals.orders)
    paid = _("{amount} paid", amount=formats.short_money(totals.sales)) if refunds else ""
    if totals.orders:
        average = formats.money(headline.average_order, cents=True)
        paid = _("{orders} orders × {average}", orders=formats.count(totals.orders), average=average)
    return formats.private(
        _("{paid} − {refunds} refunded", paid=paid, refunds=refunds) if refunds else paid, orders
    )


def _draw_target(canvas: Canvas, body: Box, target: TargetContent, heading_for: str) -> float:
    """At the foot of the box. Returns the height it took."""
    theme, text = canvas.theme, target.cheer or target.text
    is_stacked = (
        canvas.measure(text, Size.TITLE, BOLD) + canvas.measure(heading_for, Size.TITLE, BOLD) + 24
        > body.width
    )
    box = body.inset(top=body.height - 70 - 38 * is_stacked)
    bar, line = box.strip(4, 18), box.strip(34, 36)
    canvas.meter(bar, 1, theme.track)
    canvas.meter(bar, target.attained, theme.healthy if target.attained >= 1 else theme.accent)
    if target.due is not None and target.attained < 1:
        mark = Box(bar.x + bar.width * min(target.due, 1) - 2, bar.y - 8, 4, bar.height + 16)
        canvas.fill(mark.inset(-3, right=-3), theme.panel)
        canvas.fill(mark, theme.figure, 2)
    canvas.text(
        line,
        text,
        theme.healthy if target.cheer else theme.figure,
        Size.TITLE,
        BOLD if target.cheer else REGULAR,
    )
    canvas.text(
        line.strip(38 * is_stacked, 36),
        heading_for,
        theme.figure,
        Size.TITLE,
        BOLD,
        LEFT if is_stacked else RIGHT,
    )
    return box.height + 6


def _target(figures: Figures, wording: Wording, *, is_moment: bool) -> TargetContent | None:
    if (target := figures.target) is None:
        return None
    amount, is_met = wording.formats.round_money(target.target), target.attained >= 1
    text = _("{share} of {target} target", share=wording.attained(target.attained), target=amount)
    due = (
        _("{share} due by now", share=wording.formats.percent(target.due))
        if target.due is not None and not is_met
        else ""
    )
    cheer = _("✓ Target of {target} reached", target=amount) if is_moment and is_met else ""
    return TargetContent(
        dotted(text, due),
        math.floor(target.attained * 1000) / 1000,
        target.due and round(target.due, 3),
        cheer,
    )


def _context(figures: Figures, wording: Wording) -> tuple[str, str] | None:
    campaign, yesterday, formats = figures.campaign, figures.yesterday, wording.formats
    if not figures.period.is_one_day or wording.snapshot.scope.hour is not None:
        return None
    if campaign and campaign.amount is not None and campaign.day_number > 1:
        name = _("Campaign") if campaign.is_complete else _("Campaign, provisional")
        amount = formats.short_money(campaign.amount)
        return name, _(
            "{amount} of {target}", amount=amount, target=formats.round_money(campaign.target.target)
        ) if campaign.target else amount
    if yesterday:
        name = _("Yesterday") if wording.snapshot.is_today else _("Day before")
        return name if yesterday.is_closed else _("{day}, provisional", day=name), formats.short_money(
            yesterday.amount
        )
    return None
