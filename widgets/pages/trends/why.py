"""Why the period differs from its baseline: a sentence, and a waterfall of the parts that stand out."""

from dataclasses import dataclass
from itertools import accumulate

from indicators.language import _
from indicators.model.query import Narrowing
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.why_wording import causes, driver_link, driver_name, why_sentence, why_title
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.view import PADDING, TITLE_HEIGHT, View, card

_LEAST_ROW, _MOST_ROW, _LINE = 40, 64, 34


@dataclass(frozen=True)
class Step:
    name: str
    amount: int
    text: str
    link: Narrowing | None = None


@dataclass(frozen=True)
class WhyContent:
    title: str
    sentence: str
    steps: tuple[Step, ...] = ()
    # For each number of steps that there may be room for, all the others together.
    rests: tuple[Step, ...] = ()
    causes: str = ""
    begins_with_the_rest: bool = False


class WhyPanel(View[WhyContent]):
    def wanted_height(self, width: float) -> float:
        return TITLE_HEIGHT + 5 * _LINE + _MOST_ROW * len(self.content.rests if self.content else ())

    def describe(self, wording: Wording) -> WhyContent | None:
        if wording.figures is None or wording.figures.headline is None:
            return None
        if (why := wording.snapshot.why) is None:
            return WhyContent(_("Why"), wording.against(wording.figures.change))

        def step(name: str, amount: int, link: Narrowing | None = None) -> Step:
            return Step(name, amount, wording.formats.short_money(amount, symbol=False, signed=True), link)

        steps = tuple(
            step(driver_name(each, wording), each.amount, driver_link(each)) for each in why.in_order
        )
        rests = tuple(
            step(_("All others") if steps else _("All together"), why.change - taken)
            for taken in accumulate((each.amount for each in steps), initial=0)
        )
        title, sentence = why_title(why, wording), why_sentence(why, wording)
        return WhyContent(title, sentence, steps, rests, causes(why, wording), why.is_from_the_rest)

    def draw(self, canvas: Canvas, box: Box, content: WhyContent) -> None:
        theme, body = canvas.theme, card(canvas, box)
        canvas.text(
            box.inset(PADDING, right=PADDING).strip(18, 40), content.title, theme.figure, Size.TITLE, BOLD
        )
        said, foot = (
            min(canvas.measure(each) // (body.width * 0.94) + 1, 3) * _LINE * bool(each)
            for each in (content.sentence, content.causes)
        )
        canvas.paragraph(body.strip(0, said), content.sentence, theme.label)
        if foot:
            canvas.rule(body.strip(body.height - foot - 12, 1))
            canvas.paragraph(body.strip(body.height - foot - 2, foot), content.causes, theme.label)
        if content.rests:
            _draw_waterfall(canvas, body.inset(top=said + 6, bottom=foot + 16), content)


def _draw_waterfall(canvas: Canvas, box: Box, content: WhyContent) -> None:
    count = max(min(int(box.height // _LEAST_ROW) - 1, len(content.steps)), 0)
    steps, theme = list(content.steps[:count]), canvas.theme
    steps.insert(0 if content.begins_with_the_rest else count, content.rests[count])
    ends = list(accumulate((each.amount for each in steps), initial=0))
    amounts = max(canvas.measure(each.text, weight=MEDIUM) for each in steps) + 18
    names = min(
        max(canvas.measure(each.name, weight=MEDIUM) for each in steps) + 44, (box.width - amounts) * 0.72
    )
    height, low, reach = min(box.height / len(steps), _MOST_ROW), min(ends), max(ends) - min(ends) or 1
    for place, step in enumerate(steps):
        line, colour = box.strip(place * height, height), theme.fall if step.amount < 0 else theme.rise
        taken = canvas.text(line.inset(right=line.width - names + 40), step.name, theme.figure, weight=MEDIUM)
        canvas.text(line.inset(taken + 10), "›" * bool(step.link), theme.accent, weight=BOLD)
        canvas.text(line, step.text, colour, weight=MEDIUM, align=RIGHT)
        track = line.inset(names, right=amounts).centred(height * 0.62)
        start, end = (track.width * (each - low) / reach for each in sorted(ends[place : place + 2]))
        canvas.fill(Box(track.x + start, track.y, max(end - start, 3), track.height), colour, 4)
        canvas.link(line, step.link)
