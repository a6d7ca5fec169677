"""Retention as a heat map. A day that is not over is blank."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from indicators.details.members import RETENTION_DAYS, Cohort, Members
from indicators.language import _
from themes.colours import mix
from themes.formats import Formats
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
    # None for a day that is not over.
    shares: tuple[float | None, ...]


@dataclass(frozen=True)
class RetentionContent:
    cohorts: Sequence[Cohort]
    formats: Formats = field(compare=False)


class RetentionPanel(View[RetentionContent]):
    def describe(self, wording: Wording) -> RetentionContent | None:
        members = wording.snapshot.detail(Members)
        return RetentionContent(members.cohorts, wording.formats) if members and members.cohorts else None

    def draw(self, canvas: Canvas, box: Box, content: RetentionContent) -> None:
        theme, formats = canvas.theme, content.formats
        body = card(canvas, box, _("Retention"), _("% who bought again, days after their first"))
        room = max(int((body.height - _HEADING) // _LEAST_ROW), 2)
        rows = [_pooled(each, formats) for each in _runs(content.cohorts, room)]
        top = max([1e-9, *(share for row in rows for share in row.shares if share)])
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
            for place, share in enumerate(row.shares):
                if share is not None:
                    canvas.fill(
                        cell(line, place).inset(2, 2, 2, 2),
                        mix(theme.panel, theme.accent, 0.05 + (_STRONGEST - 0.05) * (share / top) ** 0.6),
                        6,
                    )
                    text = formats.percent(share, int(share < 0.0995)).removesuffix("%")
                    canvas.text(cell(line, place), text, theme.figure, align=CENTRE)


def _runs(cohorts: Sequence[Cohort], room: int) -> list[Sequence[Cohort]]:
    """Every buyer is in some row: the newest days each have their own, and older ones share."""
    if len(cohorts) <= room:
        return [[each] for each in cohorts]
    single = room // 2
    length = -(-(len(cohorts) - single) // (room - single))
    shared = (cohorts[first : first + length] for first in range(single, len(cohorts), length))
    return [*([each] for each in cohorts[:single]), *shared]


def _pooled(run: Sequence[Cohort], formats: Formats) -> CohortRow:
    size = sum(each.size for each in run)
    shares = (
        None if None in counts else sum(counts) / size
        for counts in zip(*(each.returned for each in run), strict=True)
    )
    return CohortRow(formats.days(run[-1].day, run[0].day), formats.count(size), tuple(shares))
