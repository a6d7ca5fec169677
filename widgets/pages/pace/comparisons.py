"""Each comparison, with the amounts that it is worked out from."""

from dataclasses import dataclass

from indicators.figures.comparison import Change
from indicators.language import _, dotted
from themes.typeface import BOLD, MEDIUM
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.view import TITLE_HEIGHT, View, card

_COMPARISON_HEIGHT = 118


@dataclass(frozen=True)
class ComparisonLine:
    name: str
    # Its days, beside the name where there is room.
    days: str
    change: str
    details: tuple[str, ...]


class ComparisonsPanel(View[tuple[ComparisonLine, ...]]):
    def wanted_height(self, width: float) -> float:
        return TITLE_HEIGHT + 14 + _COMPARISON_HEIGHT * len(self.content or ())

    def describe(self, wording: Wording) -> tuple[ComparisonLine, ...] | None:
        if (figures := wording.figures) is None or figures.headline is None:
            return None
        return tuple(_comparison(each, wording) for each in figures.changes) or None

    def draw(self, canvas: Canvas, box: Box, content: tuple[ComparisonLine, ...]) -> None:
        theme, body = canvas.theme, card(canvas, box, _("Compared with"))
        height = min(body.height / len(content), _COMPARISON_HEIGHT * 1.3)
        for place, line in enumerate(content):
            own = body.strip(place * height, height)
            canvas.rule(own)
            details = line.details[: int((height - 44) // 34)]
            own = own.centred(38 + 34 * len(details))
            colour = theme.of_change(line.change)
            taken = canvas.text(own.strip(0, 38), line.change, colour, weight=BOLD, align=RIGHT)
            title = own.strip(0, 38).inset(right=taken + 16)
            title = title.inset(canvas.text(title, line.name, theme.figure, weight=MEDIUM) + 14)
            if canvas.measure(line.days) <= title.width:
                canvas.text(title, line.days, theme.label)
            for number, detail in enumerate(details):
                canvas.text(own.strip(38 + 34 * number, 34), detail, theme.label)


def _comparison(change: Change, wording: Wording) -> ComparisonLine:
    name, formats = wording.baseline(change.baseline), wording.formats
    details, days = [wording.against(change)], change.baseline.days
    if compared := wording.compared(change):
        stop = change.stops_at
        details = [
            dotted(
                compared,
                wording.trading_days(change),
                "" if stop is None else _("up to {time}", time=wording.minute_of_day(stop)),
            )
        ]
        details += [wording.like_for_like(change.like_for_like)] if change.like_for_like else []
    return ComparisonLine(
        name[:1].upper() + name[1:],
        formats.days(min(days), max(days), year=True),
        formats.change(change.ratio, 1),
        tuple(details),
    )
