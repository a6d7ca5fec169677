"""The total's way along its milestones."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QLinearGradient

from themes.tokens import Size
from themes.typeface import BOLD
from widgets.content.milestone_wording import MilestoneWording
from widgets.content.wording import Wording
from widgets.kit.canvas import Box, Canvas
from widgets.kit.view import View

_BEYOND_THE_LAST, _GUTTER = 1.05, 28


@dataclass(frozen=True)
class Stop:
    place: float
    name: str
    remarks: tuple[str, ...]
    is_passed: bool
    is_target: bool


@dataclass(frozen=True)
class RailContent:
    reached: float
    stops: tuple[Stop, ...]


class Rail(View[RailContent]):
    def describe(self, wording: Wording) -> RailContent | None:
        words, headline = MilestoneWording(wording), wording.figures and wording.figures.headline
        if words.found is None or not headline:
            return None
        end = max(words.found.marks[-1].amount, headline.amount) * _BEYOND_THE_LAST
        stops = (
            Stop(
                round(each.amount / end, 3),
                words.name(each),
                words.remarks(each),
                each.is_passed,
                each.is_target,
            )
            for each in words.found.marks
        )
        return RailContent(round(max(headline.amount, 0) / end, 3), tuple(stops))

    def draw(self, canvas: Canvas, box: Box, content: RailContent) -> None:
        assert self.look is not None
        theme, body = canvas.theme, box.centred(112)
        bar = body.strip(49, 14)
        canvas.meter(bar, 1, theme.rule)
        done = Box(bar.x, bar.y, bar.width * content.reached, bar.height).scaled(self.look.scale)
        light = QLinearGradient(done.topLeft(), done.topRight())
        light.setStops(
            [(0, QColor(theme.accent_soft)), (0.55, QColor(theme.accent)), (1, QColor(theme.glow))]
        )
        canvas.painter.setBrush(light)
        canvas.painter.drawRoundedRect(done, done.height() / 2, done.height() / 2)
        captions = _captions(canvas, body, content)
        for stop, *_rest in captions:
            radius = 19 if stop.is_target else 15
            dot = Box(bar.x + bar.width * stop.place - radius, bar.y, 2 * radius, bar.height).centred(
                2 * radius
            )
            canvas.fill(dot, theme.page, radius)
            canvas.fill(dot.inset(4, 4, 4, 4), theme.glow if stop.is_passed else theme.label, radius)
            if not stop.is_passed:
                canvas.fill(dot.inset(7, 7, 7, 7), theme.page, radius)
        for stop, name, remark, text in captions:
            colour = theme.glow if stop.is_passed and stop.is_target else theme.figure
            is_bright = stop.is_passed or stop.is_target
            canvas.text(name.strip(0, 36), stop.name, colour if is_bright else theme.label, Size.TITLE, BOLD)
            canvas.text(remark.strip(78, 34), text, theme.label)


def _captions(canvas: Canvas, body: Box, content: RailContent) -> list[tuple[Stop, Box, Box, str]]:
    """Each gets its briefest words, the target and the latest passed first. Then they grow."""

    def around(stop: Stop, width: float) -> Box:
        x = min(max(body.x + body.width * stop.place - width / 2, body.x), body.right - width)
        return Box(x, body.y, width + 1, body.height)

    def is_free(box: Box, others: list[Box]) -> bool:
        return all(box.x >= each.right + _GUTTER or box.right <= each.x - _GUTTER for each in others)

    stops = sorted(
        content.stops,
        key=lambda each: (not each.is_target, not each.is_passed, abs(each.place - content.reached)),
    )
    names: dict[Stop, Box] = {}
    for stop in stops:
        if is_free(box := around(stop, canvas.measure(stop.name, Size.TITLE, BOLD)), list(names.values())):
            names[stop] = box
    remarks, is_baseline_named = dict[Stop, tuple[Box, str]](), False
    for fullness in (1, 2, 3):
        for stop in (each for each in names if len(each.remarks) >= fullness):
            text, others = (
                stop.remarks[-fullness],
                [box for each, (box, _) in remarks.items() if each != stop],
            )
            if text and not is_baseline_named and is_free(box := around(stop, canvas.measure(text)), others):
                remarks[stop], is_baseline_named = (box, text), fullness == 3 and text != stop.remarks[1]
    return [(stop, box, *remarks.get(stop, (box, ""))) for stop, box in names.items()]
