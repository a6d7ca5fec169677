"""The headline, with what it is measured against."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtWidgets import QWidget

from indicators.figures.figures import Figures
from indicators.language import _, dotted
from indicators.model.money import SCALE
from indicators.snapshot.snapshot import Snapshot, State
from themes.formats import DASH
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM, REGULAR
from widgets.content.doubt_wording import DoubtWording
from widgets.content.wording import Wording
from widgets.kit.canvas import LEFT, RIGHT, Box, Canvas, Style
from widgets.kit.motion import Motion
from widgets.kit.view import PADDING, View

_ROLL_SECONDS, _MOMENT_SECONDS = 0.35, 10


@dataclass(frozen=True)
class TargetContent:
    text: str
    attained: float
    due: float | None
    # In the moments after it was reached.
    cheer: str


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
    # Why it is in doubt. It takes the place of comparisons, which would mislead.
    why: str
    units: int | None = field(compare=False)
    spell: Callable[[int], str] = field(compare=False)


class TotalPanel(View[TotalContent]):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._roll, self._rolled_from = Motion(self, _ROLL_SECONDS, self.update), 0
        self._period: object = None
        self._was_short, self._reached_at = False, float("-inf")

    @property
    def is_cheering(self) -> bool:
        return bool(self.content and self.content.target and self.content.target.cheer)

    def come_to_rest(self) -> None:
        self._roll.finish()

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        """It rolls only upwards, from below: a fall, or a change of view, shows at once."""
        period, before = (snapshot.period, snapshot.scope, snapshot.query.at), self.content
        shown = self._units_shown(before) if before else None
        self._watch_target(snapshot, is_same_period=period == self._period)
        super().present(snapshot, wording, style)
        units = self.content.units if self.content else None
        if before and units != before.units:
            is_rise = shown is not None and units is not None and 0 < shown < units and period == self._period
            if shown and is_rise and style.has_motion and not snapshot.is_masked and self.isVisible():
                self._rolled_from = shown
                self._roll.start()
            else:
                self._roll.finish()
        self._period = period

    def describe(self, snapshot: Snapshot, wording: Wording) -> TotalContent | None:
        if (figures := snapshot.figures) is None:
            return None
        formats, headline, change = wording.formats, figures.headline, figures.change
        asides: tuple[tuple[str, str], ...] = ()
        if headline and headline.totals.orders is not None:
            asides = (
                (_("Orders"), formats.count(headline.totals.orders)),
                (_("Average paid"), formats.money(headline.average_order)),
            )
        return TotalContent(
            wording.headline_label(),
            wording.caveat(),
            formats.money(headline.amount) if headline else DASH,
            asides,
            formats.change(change.ratio if change else None, 1) if headline else "",
            wording.against(change) if headline else wording.no_headline(),
            _target(figures, wording, is_moment=time.monotonic() - self._reached_at < _MOMENT_SECONDS),
            _context(snapshot, figures, wording),
            wording.step(),
            wording.heading_for(),
            DoubtWording(snapshot).why_marked(),
            headline.amount if headline else None,
            formats.money,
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
        asides = max(
            (
                max(canvas.measure(name), canvas.measure(value, Size.FIGURE, BOLD)) + 44
                for name, value in content.asides
            ),
            default=0,
        )
        caveat, is_warning = content.caveat
        if caveat and canvas.measure(f"{content.label} · {caveat}", Size.TITLE, BOLD) > body.width - asides:
            # What the total lacks matters more than the count of orders.
            asides = 0 if is_warning else asides
            caveat *= is_warning
        title = body.strip(0, 40).inset(right=asides)
        title = title.inset(canvas.text(title, content.label, theme.label, Size.TITLE, MEDIUM) + 10)
        if is_warning:
            canvas.text(title, f"· {caveat}", theme.caution, Size.TITLE, BOLD)
        elif caveat:
            canvas.text(title, f"· {caveat}", theme.label, weight=MEDIUM)
        self._draw_figure(canvas, body.inset(top=44, right=asides), content)
        for number, (name, value) in enumerate(content.asides if asides else ()):
            cell = body.strip(2 + number * min(body.height, 220) / 2, 38)
            canvas.text(cell, name, theme.label, align=RIGHT)
            canvas.text(cell.strip(38, 50), value, theme.figure, Size.FIGURE, BOLD, RIGHT)

    def _draw_figure(self, canvas: Canvas, box: Box, content: TotalContent) -> None:
        size, units = min(Size.HEADLINE * 1.6, box.height * 0.96), self._units_shown(content)
        # Measured on zeros, so that the size changes only with the number of digits.
        widest = canvas.measure(
            "".join("0" if each.isdigit() else each for each in content.amount), size, BOLD
        )
        text = content.amount if units is None or units == content.units else content.spell(units)
        canvas.text(
            box.inset(bottom=8), text, canvas.theme.figure, min(size, 0.98 * size * box.width / widest), BOLD
        )

    def _units_shown(self, content: TotalContent) -> int | None:
        if content.units is None or (progress := self._roll.progress) >= 1:
            return content.units
        # In whole units and rounded down, so that even its rounding is never above the truth.
        return int(self._rolled_from + (content.units - self._rolled_from) * progress) // SCALE * SCALE

    def _watch_target(self, snapshot: Snapshot, *, is_same_period: bool) -> None:
        """The moment is for a screen that sees it happen, and comes once."""
        target = snapshot.figures.target if snapshot.figures else None
        if not is_same_period:
            self._was_short, self._reached_at = False, float("-inf")
        if target and target.attained < 1:
            self._was_short = self._reached_at < 0
        elif target and self._was_short and snapshot.status.state is State.LIVE and not snapshot.status.doubt:
            self._was_short, self._reached_at = False, time.monotonic()


def _draw_why(canvas: Canvas, body: Box, content: TotalContent) -> float:
    """At the foot of the box. Returns the height it took."""
    theme, fits = canvas.theme, canvas.measure(content.why, weight=MEDIUM) + 32 <= body.width
    height = 42 if fits else 80
    band = body.strip(body.height - height - 2, height)
    canvas.fill(band, theme.banner, 10)
    if fits:
        canvas.text(band.inset(16, right=16), content.why, theme.on_banner, weight=MEDIUM)
    else:
        canvas.paragraph(band.inset(16, 8, 16), content.why, theme.on_banner)
    return height + 8


def _draw_change(canvas: Canvas, body: Box, content: TotalContent) -> float:
    """At the foot of the box. Returns the height it took."""
    theme = canvas.theme
    (name, value) = ("", f"◆ {content.step}") if content.step else content.context or ("", "")
    size, weight = (Size.BODY, MEDIUM) if content.step else (Size.STRONG, BOLD)
    left = (
        canvas.measure(content.change, Size.STRONG, BOLD) + canvas.measure(content.against, Size.TITLE) + 16
    )
    right = canvas.measure(value, size, weight) + canvas.measure(name, Size.TITLE) + 44
    is_stacked = bool(value) and left + right > body.width
    line = body.strip(body.height - 50 - 42 * is_stacked, 44)
    taken = canvas.text(line, content.change, theme.of_change(content.change), Size.STRONG, BOLD)
    canvas.text(line.inset(taken and taken + 16), content.against, theme.label, Size.TITLE)
    line = line.strip(42, 44) if is_stacked else line.inset(line.width - right + 24)
    line = line.inset(canvas.text(line, name, theme.label, Size.TITLE) + 14 * bool(name))
    canvas.text(
        line,
        value,
        theme.caution if content.step else theme.figure,
        size,
        weight,
        LEFT if is_stacked else RIGHT,
    )
    return 50 + 42 * is_stacked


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


def _context(snapshot: Snapshot, figures: Figures, wording: Wording) -> tuple[str, str] | None:
    campaign, yesterday, formats = figures.campaign, figures.yesterday, wording.formats
    if not figures.period.is_one_day or snapshot.scope.hour is not None:
        return None
    if campaign and campaign.amount is not None and campaign.day_number > 1:
        name = _("Campaign") if campaign.is_complete else _("Campaign, provisional")
        amount = formats.short_money(campaign.amount)
        return name, _(
            "{amount} of {target}", amount=amount, target=formats.round_money(campaign.target.target)
        ) if campaign.target else amount
    if yesterday:
        name = _("Yesterday") if snapshot.is_today else _("Day before")
        return name if yesterday.is_closed else _("{day}, provisional", day=name), formats.short_money(
            yesterday.amount
        )
    return None
