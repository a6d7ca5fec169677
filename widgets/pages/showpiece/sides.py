"""What stands beside the total and the map: orders, members, channels and the leading stores."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from indicators.language import _, ngettext
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Part
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.view import View

_FIGURE_SIZE, _LINE = 59, 34
_TITLE, _LEAST_ROW, _TALLEST_ROW, _MOST_LEADERS = 50, 64, 84, 12


@dataclass(frozen=True)
class AsideContent:
    label: str
    figure: str
    remarks: tuple[str, ...] = ()


def orders(wording: Wording) -> AsideContent | None:
    """With the average and the refunds, it gives the total."""
    if (figures := wording.figures) is None or (headline := figures.headline) is None:
        return None
    formats, totals = wording.formats, headline.totals
    if wording.snapshot.is_masked:
        return (
            AsideContent(_("Of target"), wording.attained(figures.target.attained))
            if figures.target
            else None
        )
    if totals.orders is None:
        return None
    remarks = [_("× {amount} paid", amount=formats.money(headline.average_order, cents=True))]
    if totals.refunds and headline.basis == "net":
        remarks.append(_("− {amount} refunded", amount=formats.short_money(totals.refunds)))
    return AsideContent(_("Orders"), formats.count(totals.orders), tuple(remarks) if totals.orders else ())


def members(wording: Wording) -> AsideContent | None:
    if (figures := wording.figures) is None or figures.headline is None or figures.members is None:
        return None
    formats, shares, paid = wording.formats, figures.members, figures.headline.totals.sales
    remarks = (
        formats.short_money(round(shares.member * paid), is_listed=True),
        _("of {amount} paid", amount=formats.short_money(paid, is_listed=True)),
    )
    figure = formats.percent(shares.member)
    return AsideContent(_("Member sales"), figure, formats.private(remarks, ()))


class Aside(View[AsideContent]):
    def __init__(
        self, parent: QWidget, make: Callable[[Wording], AsideContent | None], align: Qt.AlignmentFlag
    ) -> None:
        super().__init__(parent)
        self._make, self._align = make, align

    def describe(self, wording: Wording) -> AsideContent | None:
        # Beside the other's figure it keeps its room, so that the total stays in the middle.
        return self._make(wording) or (AsideContent("", "") if orders(wording) or members(wording) else None)

    def draw(self, canvas: Canvas, box: Box, content: AsideContent) -> None:
        theme, body = canvas.theme, box.centred(106 + 2 * _LINE)
        canvas.text(body.strip(0, 38), content.label, theme.label, Size.TITLE, MEDIUM, self._align)
        canvas.text(body.strip(38, 66), content.figure, theme.figure, _FIGURE_SIZE, BOLD, self._align)
        for number, remark in enumerate(content.remarks):
            canvas.text(body.strip(106 + number * _LINE, _LINE), remark, theme.label, align=self._align)


@dataclass(frozen=True)
class Standing:
    name: str
    figure: str
    length: float
    link: Narrowing | None


@dataclass(frozen=True)
class StandingsContent:
    title: str
    rows: tuple[Standing, ...]
    # By place: that row and all after it as one, for when they do not fit.
    rests: tuple[Standing, ...] = ()


def _standing(name: str, amount: int, best: int, link: Narrowing | None, wording: Wording) -> Standing:
    formats, headline = wording.formats, wording.figures.headline if wording.figures else None
    figure = formats.short_money(amount, symbol=False, is_listed=True)
    share = formats.percent(amount / headline.amount, 1) if headline and headline.amount > 0 else ""
    return Standing(name, formats.private(figure, share), round(amount / max(best, 1), 2), link)


def channels(wording: Wording) -> StandingsContent | None:
    found = wording.figures.channels if wording.figures else None
    lines = [line for group in (found.groups if found else ()) for line in group.lines]
    if len(lines) < 2:
        return None
    lines.sort(key=lambda each: -each.amount)
    best = lines[0].amount
    rows = (
        _standing(each.channel.name, each.amount, best, ("channel", each.channel.id), wording)
        for each in lines
    )
    rests = (
        _standing(
            ngettext("{count} other", "{count} others", len(lines) - place),
            sum(each.amount for each in lines[place:]),
            best,
            None,
            wording,
        )
        for place in range(min(len(lines), _MOST_LEADERS))
    )
    return StandingsContent(_("Channels"), tuple(rows), tuple(rests))


def leaders(wording: Wording) -> StandingsContent | None:
    if (stores := wording.stores) is None or len(stores.order) < 2:
        return None
    first = stores.order[(-stores.amount[stores.order]).argsort(kind="stable")[:_MOST_LEADERS]].tolist()
    rows = tuple(
        _standing(store.name, amount, int(stores.amount[first[0]]), ("id", store.id), wording)
        for store, amount in ((stores.roster[each], int(stores.amount[each])) for each in first)
        if amount > 0
    )
    return StandingsContent(_("Leading stores"), rows) if rows else None


class Standings(View[StandingsContent]):
    def __init__(self, parent: QWidget, make: Callable[[Wording], StandingsContent | None]) -> None:
        super().__init__(parent)
        self._make, self.part = make, Part.CHANNELS if make is channels else Part.STORES

    def describe(self, wording: Wording) -> StandingsContent | None:
        return self._make(wording)

    def draw(self, canvas: Canvas, box: Box, content: StandingsContent) -> None:
        theme, body = canvas.theme, box.inset(top=_TITLE, bottom=8)
        # Side by side, the two lists need a gutter.
        if box.width > 400:
            box, body = box.inset(20, right=20), body.inset(20, right=20)
        canvas.text(box.strip(0, _TITLE - 8), content.title, theme.label, Size.TITLE, MEDIUM)
        room = min(max(int(body.height // _LEAST_ROW), 1), _MOST_LEADERS)
        rows = content.rows[:room]
        if content.rests and len(content.rows) > room:
            rows = (*rows[:-1], content.rests[room - 1])
        height = min(body.height / room, _TALLEST_ROW)
        for place, each in enumerate(rows):
            line = body.strip(place * height, height)
            canvas.link(line, each.link)
            taken = canvas.text(line.strip(4, 36), each.figure, theme.figure, weight=BOLD, align=RIGHT)
            colour = theme.figure if each.link else theme.label
            canvas.text(line.strip(4, 36).inset(right=taken + 12), each.name, colour)
            canvas.meter(line.strip(44, 6), 1, theme.rule)
            canvas.meter(line.strip(44, 6), each.length, theme.accent if each.link else theme.accent_soft)
