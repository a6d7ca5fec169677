"""The leading stores of one channel group, with abnormal ones highlighted."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from indicators.dimensions import Group
from indicators.snapshot import Snapshot
from themes.store_wording import FLAG_MARKS, flag_word
from themes.typeface import BOLD, MEDIUM
from themes.wording import GROUPS, Wording
from widgets.canvas import RIGHT, Box, Canvas
from widgets.flag_colours import Tone, flag_colours, tone_of
from widgets.view import View, card

_LEAST_ROW = 42
_MOST_ROW = 56


@dataclass(frozen=True)
class RankRow:
    rank: str
    name: str
    amount: str
    remark: str
    flag: Tone | None


@dataclass(frozen=True)
class RankingContent:
    title: str
    note: str
    has_gap: bool
    rows: tuple[RankRow, ...]


class RankingPanel(View[RankingContent]):
    def __init__(self, parent: QWidget, group: Group) -> None:
        super().__init__(parent)
        self._group = group

    def describe(self, snapshot: Snapshot, wording: Wording) -> RankingContent | None:
        figures, formats = snapshot.figures, wording.formats
        if (
            figures is None
            or (stores := figures.stores) is None
            or (len(stores.order) < 2 and not stores.gap)
        ):
            return None
        ranking = next((each for each in stores.rankings if each.group is self._group), None)
        if ranking is None:
            return None
        compares = any(line.change is not None for line in ranking.leaders)
        rows = tuple(
            RankRow(
                str(line.rank),
                line.store.name,
                formats.short_money(line.amount, symbol=False),
                f"{FLAG_MARKS[line.flag.kind]} {flag_word(line.flag.kind)}"
                if line.flag
                else formats.change(line.change) * compares,
                (
                    tone_of(line.flag, needs_call=snapshot.desk.needs_call(line.store.id, line.flag))
                    if line.flag
                    else None
                ),
            )
            for line in ranking.leaders
        )
        is_alone = self._group is Group.OTHER and len(stores.rankings) == 1
        note = (
            f"vs {wording.baseline(figures.change.baseline)}"
            if compares and figures.change
            else f"of {formats.count(ranking.count)}"
        )
        gap = wording.gap(stores.gap) if ranking is stores.rankings[0] else ""
        return RankingContent(
            "Top stores" if is_alone else f"{GROUPS[self._group]} stores", gap or note, bool(gap), rows
        )

    def draw(self, canvas: Canvas, box: Box, content: RankingContent) -> None:
        theme = canvas.theme
        body = card(canvas, box, content.title, content.note, is_warning=content.has_gap)
        rows = content.rows[: max(int(body.height // _LEAST_ROW), 1)]
        height = min(body.height / len(rows), _MOST_ROW)
        ranks = max(canvas.measure(row.rank) for row in rows)
        remarks = max(canvas.measure(row.remark, weight=MEDIUM) for row in rows)
        for place, row in enumerate(rows):
            line = body.strip(place * height, height)
            strong, soft = theme.figure, theme.label
            if row.flag:
                strong, tint = flag_colours(theme, row.flag)
                soft = strong
                canvas.fill(line.inset(-12, 2, -12, 1), tint, 8)
            elif place and not rows[place - 1].flag:
                canvas.rule(line)
            canvas.text(line.inset(right=line.width - ranks), row.rank, soft, align=RIGHT)
            canvas.text(line, row.remark, soft, weight=MEDIUM, align=RIGHT)
            line = line.inset(ranks + 20, right=remarks and remarks + 26)
            taken = canvas.text(line, row.amount, strong, weight=BOLD, align=RIGHT)
            canvas.text(line.inset(right=taken + 14), row.name, strong, weight=MEDIUM)
