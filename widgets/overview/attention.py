"""The flagged stores, most money missed first, each with its reason."""

from dataclasses import dataclass

from indicators.anomalies import FlagKind
from indicators.snapshot import Snapshot, State
from themes.typeface import BOLD, MEDIUM
from themes.wording import FLAG_MARKS, UNJUDGED, Wording
from widgets.canvas import RIGHT, Box, Canvas
from widgets.overview.flag_colours import flag_colours
from widgets.view import TITLE_HEIGHT, View, card, page_of, page_turn

_CARD_HEIGHT = 82
_MOST_LISTED = 24


@dataclass(frozen=True)
class FlagCard:
    name: str
    money: str
    reason: str
    kind: FlagKind


@dataclass(frozen=True)
class AttentionContent:
    note: str
    cards: tuple[FlagCard, ...]
    verdict: str
    turn: int


class AttentionPanel(View[AttentionContent]):
    @property
    def wanted_height(self) -> float:
        cards = len(self.content.cards) if self.content else 0
        return TITLE_HEIGHT + 16 + _CARD_HEIGHT * min(max(cards, 1), 4)

    def describe(self, snapshot: Snapshot, wording: Wording) -> AttentionContent | None:
        if snapshot.figures is None or (stores := snapshot.figures.stores) is None or len(stores.order) < 2:
            return None
        formats, status = wording.formats, snapshot.status
        cards = tuple(
            FlagCard(
                stores.roster[flag.store].name,
                formats.short_money(flag.money, signed=True),
                wording.flag(flag),
                flag.kind,
            )
            for flag in list(stores.flags.values())[:_MOST_LISTED]
        )
        note = f"{formats.count(len(stores.flags))} of {formats.count(len(stores.order))} stores"
        if status.state is State.STALE and status.as_of:
            note = f"as of {wording.time(status.as_of)}"
        verdict = "No store is out of step with its peers."
        if stores.unjudged:
            note, verdict = (
                "",
                "Loading history to judge stores by."
                if status.is_loading_history
                else UNJUDGED[stores.unjudged],
            )
        return AttentionContent(note, cards, verdict, page_turn())

    def draw(self, canvas: Canvas, box: Box, content: AttentionContent) -> None:
        body = card(canvas, box, "Needs attention", content.note)
        if not content.cards:
            canvas.paragraph(body.inset(top=6), content.verdict, canvas.theme.label)
        shown = page_of(len(content.cards), int((body.height + 4) // _CARD_HEIGHT), content.turn)
        for place, flagged in enumerate(content.cards[shown.start : shown.stop]):
            own = body.strip(2 + place * _CARD_HEIGHT, _CARD_HEIGHT - 6)
            colour, tint = flag_colours(canvas.theme, flagged.kind)
            canvas.fill(own.inset(-12, right=-12), tint, 8)
            taken = canvas.text(own.strip(5, 34), flagged.money, colour, weight=BOLD, align=RIGHT)
            canvas.text(
                own.strip(5, 34).inset(right=taken + 16), flagged.name, canvas.theme.figure, weight=MEDIUM
            )
            canvas.text(own.strip(37, 34), f"{FLAG_MARKS[flagged.kind]} {flagged.reason}", colour)
