"""The leading stores of one channel group, with abnormal ones highlighted."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from indicators.figures.ranking import leader_link
from indicators.language import _
from indicators.model.dimensions import Group
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Part
from themes.formats import DASH
from themes.typeface import BOLD, MEDIUM
from widgets.content.store_wording import FLAG_MARKS, flag_word
from widgets.content.table import Tone, tone_of
from widgets.content.wording import Wording, ranking_title
from widgets.kit.canvas import RIGHT, Box, Canvas, Style
from widgets.kit.motion import Motion
from widgets.kit.view import View, card, leading_page

_LEAST_ROW = 42
_MOST_ROW = 56
_MOST_PAGES = 5
_SLIDE_SECONDS = 0.45


@dataclass(frozen=True)
class RankRow:
    id: str
    rank: str
    name: str
    amount: str
    remark: str
    flag: Tone | None
    link: Narrowing


@dataclass(frozen=True)
class RankingContent:
    title: str
    note: str
    has_gap: bool
    rows: tuple[RankRow, ...]
    turn: int


class RankingPanel(View[RankingContent]):
    part = Part.STORES

    def __init__(self, parent: QWidget, group: Group, *, pages: bool) -> None:
        super().__init__(parent)
        self._group, self._pages = group, pages
        self._slide, self._places_before = Motion(self, _SLIDE_SECONDS, self.update), dict[str, int]()

    def come_to_rest(self) -> None:
        self._slide.finish()

    def present(self, wording: Wording, style: Style) -> None:
        before = self.content
        super().present(wording, style)
        if before and self.content and style.has_motion and self.isVisible():
            then, now = ([row.id for row in each.rows] for each in (before, self.content))
            if then != now:
                self._places_before = {store: place for place, store in enumerate(then)}
                self._slide.start()

    def describe(self, wording: Wording) -> RankingContent | None:
        stores, formats = wording.stores, wording.formats
        if stores is None or (len(stores.order) < 2 and not stores.gap):
            return None
        ranking = next((each for each in stores.rankings if each.group is self._group), None)
        if ranking is None:
            return None
        chosen = stores.measured.chosen
        compares = any(line.change is not None for line in ranking.leaders)
        rows = tuple(
            RankRow(
                line.store.id,
                str(line.rank or DASH),
                line.store.name,
                formats.measure(chosen.kind, line.value, short=True)
                if chosen
                else formats.short_money(line.amount, symbol=False, is_listed=True),
                f"{FLAG_MARKS[line.flag.kind]} {flag_word(line.flag.kind)}"
                if line.flag
                else formats.change(line.change) * compares,
                (
                    tone_of(line.flag, needs_call=wording.snapshot.desk.needs_call(line.store.id, line.flag))
                    if line.flag
                    else None
                ),
                leader_link(line, self._group, wording.snapshot.query),
            )
            for line in ranking.leaders
        )
        is_alone = self._group is Group.OTHER and len(stores.rankings) == 1
        note = (
            _("vs {baseline}", baseline=wording.compared_with())
            if compares
            else _("of {count}", count=formats.count(ranking.count))
        )
        gap = wording.gap(stores.gap) if ranking is stores.rankings[0] else ""
        return RankingContent(
            ranking_title(self._group, is_alone=is_alone),
            gap or (chosen.title if chosen else note),
            bool(gap),
            rows,
            self.turn * self._pages,
        )

    def draw(self, canvas: Canvas, box: Box, content: RankingContent) -> None:
        theme = canvas.theme
        body = card(canvas, box, content.title, content.note, theme.caution if content.has_gap else None)
        room = max(int(body.height // _LEAST_ROW), 1)
        shown = leading_page(min(len(content.rows), room * _MOST_PAGES), room, content.turn)
        rows = content.rows[shown.start : shown.stop]
        height = min(body.height / min(room, len(content.rows)), _MOST_ROW)
        ranks = max(canvas.measure(row.rank) for row in rows)
        remarks = max(canvas.measure(row.remark, weight=MEDIUM) for row in rows)
        for place, row in enumerate(rows):
            came_from = min(max(self._places_before.get(row.id, shown.stop) - shown.start, 0), len(rows) - 1)
            line = body.strip((place + (came_from - place) * (1 - self._slide.progress)) * height, height)
            canvas.link(line, row.link)
            strong, soft = theme.figure, theme.label
            if row.flag:
                strong, tint = canvas.colours_of(row.flag)
                soft = strong
                canvas.fill(line.inset(-12, 2, -12, 1), tint, 8)
            elif place and not rows[place - 1].flag:
                canvas.rule(body.strip(place * height, height))
            canvas.text(line.inset(right=line.width - ranks), row.rank, soft, align=RIGHT)
            canvas.text(line, row.remark, soft, weight=MEDIUM, align=RIGHT)
            line = line.inset(ranks + 20, right=remarks and remarks + 26)
            taken = canvas.text(line, row.amount, strong, weight=BOLD, align=RIGHT)
            canvas.text(line.inset(right=taken + 14), row.name, strong, weight=MEDIUM)
