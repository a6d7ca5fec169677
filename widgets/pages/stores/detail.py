"""One store: what is wrong, its hours against the expected band, what the gap is made of, and whom to
call.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QWidget

from indicators.anomalies.findings import Flag, Standing
from indicators.figures.ranking import Stores
from indicators.figures.store_detail import StoreDetail
from indicators.language import _, dotted
from indicators.model.money import SCALE
from indicators.model.query import Narrowing
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.plot import Plot, coarse, points
from widgets.content.store_wording import FLAG_MARKS, HANDLED_MARK, StoreWording, standing_words
from widgets.content.table import Tone, tone_of
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.chart_view import ChartHolder, draw_legend
from widgets.kit.page import Host
from widgets.kit.view import PADDING, card
from widgets.pages.stores.actions import StoreActions

_ACTIONS_HEIGHT = 132
_NEGLIGIBLE = 0.001
_LINE, _CALLOUT_HEIGHT, _LEAST_CHART = 38, 128, 130


@dataclass(frozen=True)
class DetailContent:
    # To its own page, from any other.
    link: Narrowing | None
    name: str
    about: tuple[str, ...]
    # Its title, its explanation and its tone.
    callout: tuple[str, str, Tone] | None
    plot: Plot | None
    # Each line's name and value, and whether it is a part of the one above.
    lines: tuple[tuple[str, str, bool], ...]


class StorePanel(ChartHolder[DetailContent]):
    def __init__(self, parent: QWidget, host: Host, selected: Callable[[Wording], object]) -> None:
        super().__init__(parent)
        desk = None if host.is_wall else host.controls.desk
        self.follow_up = StoreActions(self, desk, host) if desk else None
        self._selected, self._bottom = selected, _ACTIONS_HEIGHT + 24 if desk else 16

    def describe(self, wording: Wording) -> DetailContent | None:
        figures, stores = wording.figures, wording.stores
        if not (figures and stores and isinstance(number := self._selected(wording), int)):
            return None
        if self.follow_up:
            self.follow_up.present(wording.snapshot, stores, number)
        store, detail = stores.roster[number], stores.details.of(number)
        hours = (
            f"{store.opens_at:%H:%M}–{store.closes_at:%H:%M}" if store.opens_at and store.closes_at else ""
        )
        if hours and store.time_zone:
            hours = _("{hours} local time", hours=hours)
        channels = (
            ", ".join(each.name for each in detail.channels) if len(figures.channel_choices) > 1 else ""
        )
        where = dotted(store.id * (store.id != store.name), store.region, channels, hours)
        return DetailContent(
            None if wording.snapshot.scope.store else ("id", store.id),
            store.name,
            tuple(filter(None, [where, StoreWording(wording).contact(store)])),
            _callout(number, stores, detail, wording),
            _plot(detail, stores.details.settled, wording),
            _lines(detail, stores.flags.get(number), wording),
        )

    def lay_out(self) -> None:
        super().lay_out()
        if self.follow_up and self.look:
            foot = self.box.inset(PADDING, self.box.height - _ACTIONS_HEIGHT - 20, PADDING, 20)
            self.follow_up.setGeometry(foot.scaled(self.look.scale).toRect())

    def plot_in(self, box: Box, content: DetailContent) -> tuple[Plot | None, Box]:
        room = box.inset(
            PADDING, self._top(content) + _LINE, PADDING / 2, self._bottom + _LINE * len(content.lines) + 6
        )
        return content.plot if room.height >= _LEAST_CHART else None, room

    def draw(self, canvas: Canvas, box: Box, content: DetailContent) -> None:
        theme, body = canvas.theme, card(canvas, box).inset(top=-44)
        name_line = body.strip(0, 52)
        taken = canvas.text(name_line.inset(right=30), content.name, theme.figure, Size.HEADING, BOLD)
        canvas.text(name_line.inset(taken + 10), "›" * bool(content.link), theme.accent, Size.HEADING, BOLD)
        canvas.link(name_line, content.link)
        for place, about in enumerate(content.about):
            is_contact = place > 0
            canvas.text(
                body.strip(52 + place * _LINE, _LINE), about, theme.figure if is_contact else theme.label
            )
        if content.callout:
            title, text, tone = content.callout
            own = box.inset(PADDING, right=PADDING).strip(
                self._top(content) - _CALLOUT_HEIGHT - 4, _CALLOUT_HEIGHT
            )
            colour, tint = canvas.colours_of(tone)
            canvas.fill(own, tint, 10)
            canvas.text(own.inset(18, right=18).strip(8, 40), title, colour, Size.TITLE, BOLD)
            canvas.paragraph(own.inset(18, 50, 18, 6), text, theme.figure)
        plot, room = self.plot_in(box, content)
        if plot:
            line = box.inset(PADDING, right=PADDING).strip(self._top(content) + 4, _LINE)
            taken = canvas.text(line, _("Sales by hour"), theme.label, weight=MEDIUM)
            draw_legend(canvas, line.inset(taken), (("band", _("expected")),) if plot.band else ())
        top = room.bottom + 6 if plot else self._top(content) + 6
        for place, (name, value, is_part) in enumerate(content.lines):
            line = box.inset(PADDING, right=PADDING).strip(top + place * _LINE, _LINE)
            taken = canvas.text(line, value, theme.figure, weight=MEDIUM if is_part else BOLD, align=RIGHT)
            canvas.text(line.inset(22 * is_part, right=taken + 12), name, theme.label)

    @staticmethod
    def _top(content: DetailContent) -> float:
        return 80 + _LINE * len(content.about) + (_CALLOUT_HEIGHT + 6 if content.callout else 0)


def _callout(
    number: int, stores: Stores, detail: StoreDetail, wording: Wording
) -> tuple[str, str, Tone] | None:
    store_id = stores.roster[number].id
    flag = stores.flags.get(number)
    desk = wording.snapshot.desk
    words = StoreWording(wording)
    if note := desk.handling(store_id, flag):
        title = (
            _("Handled")
            if note.is_shared
            else _("Handled, not yet shared")
            if desk.can_share
            else _("Handled, on this computer only")
        )
        return (
            f"{HANDLED_MARK} {title}" + (f" · {words.finding(flag)}" if flag else ""),
            words.note(note),
            "calm",
        )
    if flag:
        tone = tone_of(flag, needs_call=desk.needs_call(store_id, flag))
        # Its loss is the same one that the card's own lines work out.
        flag = replace(flag, money=detail.gap.amount) if flag.kind == "fallen" and detail.gap else flag
        return f"{FLAG_MARKS[flag.kind]} {words.finding(flag)}", words.evidence(flag), tone
    standing = Standing(stores.standings[number])
    return (standing_words(standing), words.why_no_flag(standing, stores), "calm") if standing else None


def _plot(detail: StoreDetail, settled: int, wording: Wording) -> Plot | None:
    slots = [
        slot
        for slot, amount in enumerate(detail.hours)
        if amount or (detail.band and detail.band[slot][1] > 0)
    ]
    if not slots:
        return None
    shown = range(max(min(slots[0], slots[-1] - 5), 0), max(slots[-1], 5) + 1)
    bars = points((slot, detail.hours[slot] or None) for slot in shown)

    def tip(slot: int) -> Iterator[str]:
        yield wording.minute_of_day(slot * 60)
        yield wording.formats.money(detail.hours[slot], cents=True)
        if detail.band:
            yield f"{_('expected')}: {wording.formats.span(*map(round, detail.band[slot]))}"

    return Plot(
        shown,
        tuple((slot, f"{wording.hour_of(slot):02}") for slot in shown),
        tuple(each for each in bars if each[0] < settled),
        tuple(each for each in bars if each[0] >= settled),
        0.6,
        tip=tip,
        band=tuple(
            (slot, coarse(low), coarse(high)) for slot, (low, high) in enumerate(detail.band) if slot in shown
        ),
    )


def _lines(detail: StoreDetail, flag: Flag | None, wording: Wording) -> tuple[tuple[str, str, bool], ...]:
    formats, gap, lines = wording.formats, detail.gap, []
    if gap:
        name = _("Short of expected so far") if gap.amount < 0 else _("Above expected so far")
        lines.append(
            (
                _("Gap on {day}", day=formats.day_of_month(wording.snapshot.day))
                if not wording.snapshot.period.is_one_day
                else name,
                formats.money(gap.amount, signed=True),
                False,
            )
        )
    if gap and flag and flag.kind == "silent":
        silent = round(flag.money / SCALE) * SCALE
        parts = {_("while silent"): silent, _("before that"): gap.amount - silent}
        lines += [
            (name, formats.money(part, signed=True), True)
            for name, part in parts.items()
            if flag.silent_since
        ]
    elif gap and gap.from_order_count is not None and gap.from_order_size is not None:
        count, size = gap.from_order_count, gap.from_order_size
        parts = {
            _("from fewer orders") if count < 0 else _("from more orders"): count,
            _("from smaller orders") if size < 0 else _("from larger orders"): size,
        }
        lines += [
            (name, formats.money(part, signed=True), True)
            for name, part in parts.items()
            if abs(part) > abs(gap.amount) * _NEGLIGIBLE
        ]
    if detail.refund_rate is not None:
        lines.append((_("Refund rate"), formats.percent(detail.refund_rate, 1), False))
    return tuple(lines)
