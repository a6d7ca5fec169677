"""The row of key figures above a page, each with what it is measured against."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from indicators.figures.comparison import growth
from indicators.figures.figures import Figures, Headline
from indicators.language import _, dotted, ngettext
from indicators.model.measures import FIXED, Measure
from indicators.model.money import SCALE
from themes.formats import DASH
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.status_wording import StatusWording
from widgets.content.wording import Wording
from widgets.kit.canvas import Box, Canvas, as_zeros
from widgets.kit.tiling import GAP
from widgets.kit.view import PADDING, View, card

_HEIGHT = 156
_TWO_ROWS_BELOW = 1400


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    context: str
    # Beside the label.
    warning: str = ""
    # Beside the value.
    change: str = ""


class TilesPanel(View[tuple[Tile, ...]]):
    def describe(self, wording: Wording) -> tuple[Tile, ...] | None:
        if (figures := wording.figures) is None:
            return None
        if figures.headline is None:
            return (Tile(wording.headline_label(), DASH, wording.no_headline()),)
        tiles = [_sales(figures, figures.headline, wording), _pace(figures, wording)]
        tiles[1:1] = [_measure(each, figures, wording) for each in figures.measured.shown]
        return tuple(filter(None, [*tiles, *_orders_and_members(figures, figures.headline, wording)]))

    def wanted_height(self, width: float) -> float:
        return (_HEIGHT + GAP) * max(len(self._rows(width)), 1) - GAP

    def draw(self, canvas: Canvas, box: Box, content: tuple[Tile, ...]) -> None:
        theme, rows = canvas.theme, self._rows(box.width)
        height = (box.height + GAP) / len(rows) - GAP
        for number, tiles in enumerate(rows):
            x, spare = box.x, (box.width - GAP * (len(tiles) - 1) - sum(map(self._needs, tiles))) / len(tiles)
            for tile in tiles:
                own = Box(x, box.y + number * (height + GAP), self._needs(tile) + spare, height)
                card(canvas, own)
                body, x = own.inset(PADDING, right=PADDING).centred(132), own.right + GAP
                taken = canvas.text(body.strip(0, 38), tile.label, theme.label, weight=MEDIUM)
                canvas.text(
                    body.strip(0, 38).inset(taken + 8),
                    tile.warning and f"· {tile.warning}",
                    theme.caution,
                    weight=MEDIUM,
                )
                taken = canvas.text(body.strip(38, 56), tile.value, theme.figure, Size.FIGURE, BOLD)
                colour = theme.of_change(tile.change)
                canvas.text(body.strip(46, 54).inset(taken + 14), tile.change, colour, weight=MEDIUM)
                canvas.text(body.strip(94, 38), tile.context, theme.label)

    def _rows(self, width: float) -> list[list[Tile]]:
        """The last tiles give way, unless the panel is so narrow that they deserve a second row."""
        rows: list[list[Tile]] = []
        for tile in self.content or ():
            if rows and sum(self._needs(each) + GAP for each in rows[-1]) + self._needs(tile) <= width:
                rows[-1].append(tile)
            elif not rows or (len(rows) == 1 and width < _TWO_ROWS_BELOW):
                rows.append([tile])
            else:
                break
        return rows

    def _needs(self, tile: Tile) -> float:
        assert self.look is not None
        measure, zeros = self.look.measure, as_zeros(tile.value)
        widest = max(
            measure(f"{tile.label} · {tile.warning}", weight=MEDIUM),
            measure(zeros, Size.FIGURE, BOLD) + measure(f"  {tile.change}", weight=MEDIUM),
            measure(tile.context),
        )
        # In steps, so that a tile does not shift with every digit.
        return (widest // 20 + 1) * 20 + 2 * PADDING


def _sales(figures: Figures, headline: Headline, wording: Wording) -> Tile:
    change, (caveat, is_warning) = figures.change, StatusWording(wording.snapshot).caveat()
    label, compared = wording.headline_label(), wording.compared(change)
    if compared and not is_warning:
        label = dotted(label, _("vs {baseline}", baseline=wording.compared_with()))
    return Tile(
        label,
        wording.formats.money(headline.amount),
        dotted(shown, wording.trading_days(change))
        if change and (shown := wording.formats.private(compared, ""))
        else wording.against(change),
        caveat if is_warning else "",
        wording.formats.change(change.ratio, 1) if change and compared else "",
    )


def _orders_and_members(figures: Figures, headline: Headline, wording: Wording) -> Iterator[Tile]:
    """Each change stands over the two figures that give it."""
    formats, change = wording.formats, figures.change

    def tile(name: str, label: str, value: str, spell: Callable[[float], str]) -> Tile:
        if change is None or change.reason:
            return Tile(label, value, wording.against(change))
        if (sides := change.values(FIXED[name])) is None:
            return Tile(label, value, "")
        is_share = FIXED[name].kind == "share"
        moved = formats.points(sides[0] - sides[1]) if is_share else formats.change(growth(*sides), 1)
        return (
            Tile(label, value, "")
            if moved == DASH
            else Tile(label, value, wording.pair(*map(spell, sides)), change=moved)
        )

    if (orders := headline.totals.orders) is not None:
        yield tile("orders", _("Orders"), formats.count(orders), lambda each: formats.count(round(each)))
    if change and (alike := change.like_for_like):
        yield Tile(
            ngettext("Like for like, {count} store", "Like for like, {count} stores", alike.stores),
            formats.change(alike.ratio, 1),
            wording.amounts(*alike.amounts),
        )
    if orders is not None:
        average = formats.money(headline.average_order)
        yield tile(
            "average_paid", _("Average paid"), average, lambda each: formats.money(round(each * SCALE))
        )
    if figures.members:
        share = formats.percent(figures.members.member)
        yield tile("member_share", _("Member sales"), share, lambda each: formats.percent(each, 2))


def _measure(measure: Measure, figures: Figures, wording: Wording) -> Tile:
    value = figures.measured.total(measure)
    return Tile(
        measure.title, wording.formats.measure(measure.kind, value), wording.about_measure(measure, value)
    )


def _pace(figures: Figures, wording: Wording) -> Tile | None:
    target, formats = figures.target, wording.formats
    if target and target.pace is not None:
        due = _("of {amount} due", amount=formats.short_money(round(target.target * (target.due or 0))))
        return Tile(_("Pace to target"), formats.percent(target.pace), wording.heading_for(), change=due)
    if target:
        return Tile(
            _("Target reached"),
            wording.attained(target.attained),
            _("of {target}", target=formats.round_money(target.target)),
        )
    if figures.projection:
        return Tile(_("Projected close"), formats.rough_money(figures.projection.mid), wording.heading_for())
    return None
