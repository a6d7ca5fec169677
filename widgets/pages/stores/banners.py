"""Lines above the list: each incident, and what changed while this desk was offline."""

from dataclasses import dataclass

from PySide6.QtWidgets import QHBoxLayout, QWidget

from indicators.language import _
from indicators.snapshot.snapshot import Part
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.store_wording import INCIDENT_MARK, StoreWording
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas
from widgets.kit.view import PADDING, View, card, page_of

BANNER_HEIGHT = 64
_MOST_INCIDENTS = 2


@dataclass(frozen=True)
class Banner:
    text: str
    money: str


class IncidentBanners(View[tuple[Banner, ...]]):
    part = Part.STORES

    def wanted_height(self, width: float) -> float:
        return BANNER_HEIGHT * len(self.content or ())

    def describe(self, wording: Wording) -> tuple[Banner, ...] | None:
        incidents = wording.stores.incidents if wording.stores else ()
        words, shown = StoreWording(wording), page_of(len(incidents), _MOST_INCIDENTS, self.turn)
        return (
            tuple(
                Banner(
                    f"{INCIDENT_MARK} {words.incident_title(each)} · {words.incident_reason(each)}",
                    wording.formats.rough_money(each.money),
                )
                for each in incidents[shown.start : shown.stop]
            )
            or None
        )

    def draw(self, canvas: Canvas, box: Box, content: tuple[Banner, ...]) -> None:
        canvas.fill(box, canvas.theme.alarm_tint, 14)
        for place, banner in enumerate(content):
            line = box.inset(PADDING, right=PADDING).strip(
                place * box.height / len(content), box.height / len(content)
            )
            taken = canvas.text(line, banner.money, canvas.theme.alarm, weight=BOLD, align=RIGHT)
            canvas.text(line.inset(right=taken + 24), banner.text, canvas.theme.alarm, weight=MEDIUM)


class CatchUpBanner(View[str]):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 6, 0)
        layout.addStretch()
        self.show_them = add_button(layout, _("Show these stores"), is_toggle=True)
        self.dismiss = add_button(layout, _("Dismiss"))

    def describe(self, wording: Wording) -> str | None:
        missed = wording.snapshot.desk.catch_up if wording.figures else None
        return StoreWording(wording).catch_up(missed) if missed else None

    def draw(self, canvas: Canvas, box: Box, content: str) -> None:
        canvas.fill(box, canvas.theme.accent_tint, 14)
        buttons = box.width * (1 - self.show_them.x() / self.width())
        canvas.text(box.inset(PADDING, right=buttons + PADDING), content, canvas.theme.figure, weight=MEDIUM)


class NoStores(View[str]):
    def describe(self, wording: Wording) -> str | None:
        if wording.figures is None or wording.figures.stores:
            return None
        return (
            _("This source has no figures by store.") if wording.figures.headline else wording.no_headline()
        )

    def draw(self, canvas: Canvas, box: Box, content: str) -> None:
        canvas.text(card(canvas, box).centred(60), content, canvas.theme.label, Size.STRONG, align=CENTRE)
