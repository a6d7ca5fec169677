"""Retention as a heat map. A day that is not over is blank."""

from dataclasses import dataclass

from indicators.details.members import RETENTION_DAYS, Members
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from themes.colours import mix
from themes.typeface import MEDIUM
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas
from widgets.kit.view import View, card

_LEAST_ROW, _TALLEST_ROW, _HEADING = 46, 64, 48
# The strongest cell is this far from the panel's colour to the accent, which keeps its text legible.
_STRONGEST = 0.42


@dataclass(frozen=True)
class CohortRow:
    day: str
    size: str
    # Each one's text, and its strength from 0 to 1.
    cells: tuple[tuple[str, float] | None, ...]


class RetentionPanel(View[tuple[CohortRow, ...]]):
    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[CohortRow, ...] | None:
        members, formats = snapshot.detail(Members), wording.formats
        if members is None or not members.cohorts:
            return None
        shares = [
            [None if count is None else count / each.size for count in each.returned]
            for each in members.cohorts
        ]
        top = max([1e-9, *(share for own in shares for share in own if share)])
        return tuple(
            CohortRow(
                formats.day_of_month(each.day),
                formats.count(each.size),
                tuple(
                    None
                    if share is None
                    else (formats.percent(share, int(share < 0.0995))[:-1], (share / top) ** 0.6)
                    for share in own
                ),
            )
            for each, own in zip(members.cohorts, shares, strict=True)
        )

    def draw(self, canvas: Canvas, box: Box, content: tuple[CohortRow, ...]) -> None:
        theme = canvas.theme
        body = card(canvas, box, _("Retention"), _("% who bought again, days after their first"))
        rows = _spread(content, max(int((body.height - _HEADING) // _LEAST_ROW), 2))
        height = min((body.height - _HEADING) / len(rows), _TALLEST_ROW)
        days = (
            max(canvas.measure(each, weight=MEDIUM) for each in (_("Since"), *(row.day for row in rows))) + 18
        )
        sizes = max(
            canvas.measure(each, weight=MEDIUM) for each in (_("Buyers"), *(row.size for row in rows))
        )
        width = (body.width - days - sizes - 18) / len(RETENTION_DAYS)

        def cell(line: Box, place: int) -> Box:
            return Box(line.x + days + sizes + 18 + place * width, line.y, width, line.height)

        heading = body.strip(0, _HEADING)
        canvas.text(heading, _("Since"), theme.label, weight=MEDIUM)
        canvas.text(
            Box(body.x + days, body.y, sizes, _HEADING), _("Buyers"), theme.label, weight=MEDIUM, align=RIGHT
        )
        for place, number in enumerate(RETENTION_DAYS):
            canvas.text(cell(heading, place), str(number), theme.label, weight=MEDIUM, align=CENTRE)
        for number, row in enumerate(rows):
            line = body.strip(_HEADING + number * height, height)
            canvas.text(line, row.day, theme.figure)
            canvas.text(Box(line.x + days, line.y, sizes, height), row.size, theme.label, align=RIGHT)
            for place, known in enumerate(row.cells):
                if known:
                    canvas.fill(
                        cell(line, place).inset(2, 2, 2, 2),
                        mix(theme.panel, theme.accent, 0.05 + (_STRONGEST - 0.05) * known[1]),
                        6,
                    )
                    canvas.text(cell(line, place), known[0], theme.figure, align=CENTRE)


def _spread(rows: tuple[CohortRow, ...], room: int) -> tuple[CohortRow, ...]:
    """The newest days in a run, and then some from all the way back to the oldest."""
    if len(rows) <= room:
        return rows
    run = room // 2
    older = rows[run:]
    return rows[:run] + tuple(
        older[round((place + 1) * (len(older) - 1) / (room - run))] for place in range(room - run)
    )
