"""Says what is wrong: in a strip under the figures, or in their place when there are none."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from indicators.language import _, dotted
from indicators.snapshot.snapshot import State
from themes.tokens import Size
from themes.typeface import BOLD
from widgets.content.doubt_wording import DoubtWording
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas
from widgets.kit.view import View, card

_ONE_LINE, _TWO_LINES = 50, 80


class Notice(NamedTuple):
    text: str
    skipped: str
    # The past day that it is about.
    day: date | None = None


class NoticeStrip(View[Notice]):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._is_warning, self.explains_doubt, self.has_remarks = False, True, True
        self.setAccessibleName(_("Notices"))

    def describe(self, wording: Wording) -> Notice | None:
        snapshot = wording.snapshot
        doubts = DoubtWording(snapshot)
        days, said = doubts.doubts(), "" if self.explains_doubt else doubts.why_marked()
        problems = (
            (
                *(each for each in days if each != said),
                *doubts.stale_parts(),
                *map(wording.formats.free_text, snapshot.status.problems),
                *doubts.restatements(),
            )
            if snapshot.figures or snapshot.sources
            else ()
        )
        # They have amounts in them.
        remarks = wording.formats.private(snapshot.status.remarks, ()) if self.has_remarks else ()
        self._is_warning = bool(problems)
        problems = problems or tuple(filter(None, [dotted(*remarks, doubts.history_age())]))
        if not problems and not snapshot.status.rejected:
            return None
        text = problems[self.turn % len(problems)] if problems else ""
        return Notice(text, doubts.skipped(), days.get(text))

    def wanted_height(self, width: float) -> float:
        is_long = self.content and self.look and sum(map(self.look.measure, self.content[:2])) + 32 > width
        return _TWO_LINES if is_long else _ONE_LINE

    def draw(self, canvas: Canvas, box: Box, content: Notice) -> None:
        line = box.inset(right=canvas.text(box, content.skipped, canvas.theme.caution, align=RIGHT) + 32)
        write = canvas.paragraph if box.height > _TWO_LINES - 10 else canvas.text
        write(line, content.text, canvas.theme.caution if self._is_warning else canvas.theme.label)
        canvas.link(line, ("day", str(content.day)) if content.day else None)


# A title, advice, and how far loading has come.
Vacancy = tuple[str, str, float | None]


def nothing_to_show(reason: str) -> Vacancy:
    return _("Nothing to show here"), reason, None


def loading(progress: float | None = None) -> Vacancy:
    return _("Loading"), _("Figures appear once they are complete."), progress


class Placeholder(View[Vacancy]):
    def __init__(self, parent: QWidget, vacancy: Callable[[Wording], Vacancy | None]) -> None:
        """`vacancy` is asked once there are figures."""
        super().__init__(parent)
        self._vacancy = vacancy

    def describe(self, wording: Wording) -> Vacancy | None:
        status = wording.snapshot.status
        if wording.figures:
            return self._vacancy(wording)
        if status.problems:
            return _("No figures yet"), "\n\n".join([*status.problems, _("Salesdeck keeps trying.")]), None
        assert status.state is State.LOADING
        progress = None if status.progress is None else round(status.progress, 2)
        return loading(progress)

    def draw(self, canvas: Canvas, box: Box, content: Vacancy) -> None:
        title, advice, progress = content
        theme = canvas.theme
        body = card(canvas, box).inset(box.width * 0.16, box.height * 0.27, box.width * 0.16)
        canvas.text(body.strip(0, 70), title, theme.figure, Size.FIGURE, BOLD, CENTRE)
        canvas.paragraph(body.inset(top=90), advice, theme.label, Size.STRONG, CENTRE)
        if progress is not None:
            bar = body.inset(body.width / 4, right=body.width / 4).strip(180, 14)
            canvas.meter(bar, 1, theme.track)
            canvas.meter(bar, progress, theme.accent)
