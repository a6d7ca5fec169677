"""Incidents, then silent stores, then the most money missed. Handled ones come last."""

from dataclasses import dataclass

from indicators.anomalies.findings import Standing
from indicators.figures.ranking import Stores
from indicators.language import _
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Part, State
from themes.typeface import BOLD, MEDIUM
from widgets.content.store_wording import FLAG_MARKS, HANDLED_MARK, INCIDENT_MARK, StoreWording, why_unjudged
from widgets.content.table import Tone, tone_of
from widgets.content.tables.stores import flags_day
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.view import TITLE_HEIGHT, View, card, page_of

_CARD_HEIGHT = 82
_MOST_LISTED = 24


@dataclass(frozen=True)
class FlagCard:
    name: str
    money: str
    reason: str
    tone: Tone
    link: Narrowing | None


@dataclass(frozen=True)
class AttentionContent:
    note: str
    cards: tuple[FlagCard, ...]
    verdict: str
    turn: int


class AttentionPanel(View[AttentionContent]):
    part = Part.STORES

    def wanted_height(self, width: float) -> float:
        cards = len(self.content.cards) if self.content else 0
        return TITLE_HEIGHT + 16 + _CARD_HEIGHT * min(max(cards, 1), 4)

    def describe(self, wording: Wording) -> AttentionContent | None:
        if wording.figures is None or (stores := wording.figures.stores) is None or len(stores.order) < 2:
            return None
        formats, status = wording.formats, wording.snapshot.status
        cards = _cards(stores, wording)
        note = _(
            "{flagged} of {count} stores",
            flagged=formats.count(len(stores.flags)),
            count=formats.count(len(stores.order)),
        )
        note = flags_day(wording) or note
        if status.state is State.STALE and status.as_of:
            note = _("as of {time}", time=wording.time(status.as_of))
        verdict = _("No store is out of step with its peers.")
        if stores.unjudged:
            note, verdict = "", why_unjudged(stores.unjudged)
        elif not (stores.standings[stores.order] == Standing.NORMAL).any():
            verdict = _("No store is silent. Too few orders to judge their pace.")
        return AttentionContent(note, cards, verdict, self.turn)

    def draw(self, canvas: Canvas, box: Box, content: AttentionContent) -> None:
        body = card(canvas, box, _("Needs attention"), content.note)
        if not content.cards:
            canvas.paragraph(body.inset(top=6), content.verdict, canvas.theme.label)
        # The worst stays, and the others take turns under it.
        room, others = int((body.height + 4) // _CARD_HEIGHT) - 1, content.cards[1:]
        shown = page_of(len(others), room, content.turn) if room > 0 else ()
        for place, flagged in enumerate([*content.cards[:1], *(others[each] for each in shown)]):
            own = body.strip(2 + place * _CARD_HEIGHT, _CARD_HEIGHT - 6)
            canvas.link(own, flagged.link)
            colour, tint = canvas.colours_of(flagged.tone)
            canvas.fill(own.inset(-12, right=-12), tint, 8)
            taken = canvas.text(own.strip(5, 34), flagged.money, colour, weight=BOLD, align=RIGHT)
            canvas.text(
                own.strip(5, 34).inset(right=taken + 16), flagged.name, canvas.theme.figure, weight=MEDIUM
            )
            canvas.text(own.strip(37, 34), flagged.reason, colour)


def _cards(stores: Stores, wording: Wording) -> tuple[FlagCard, ...]:
    words, short, desk = StoreWording(wording), wording.formats.rough_money, wording.snapshot.desk
    cards = [
        FlagCard(
            words.incident_title(each),
            short(each.money),
            f"{INCIDENT_MARK} {words.incident_reason(each)}",
            "alarm",
            (each.level, each.id) if each.level != "chain" and each.id else None,
        )
        for each in stores.incidents
    ]
    flags = sorted(
        stores.flags.values(), key=lambda flag: not desk.needs_call(stores.roster[flag.store].id, flag)
    )
    for flag in flags[:_MOST_LISTED]:
        store, reason = stores.roster[flag.store], f"{FLAG_MARKS[flag.kind]} {words.reason(flag)}"
        if note := desk.handling(store.id, flag):
            reason = f"{HANDLED_MARK} {note.text or words.finding(flag)} · {note.by}"
        cards.append(
            FlagCard(
                store.name,
                short(flag.money, signed=True),
                reason,
                tone_of(flag, needs_call=desk.needs_call(store.id, flag)),
                ("id", store.id),
            )
        )
    return tuple(cards)
