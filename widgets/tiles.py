"""The row of key figures above a page, each with what it is measured against."""

from dataclasses import dataclass

from indicators.figures import Figures, Headline
from indicators.snapshot import Snapshot
from themes.formats import DASH
from themes.language import _
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from themes.wording import Wording
from widgets.canvas import Box, Canvas
from widgets.tiling import GAP
from widgets.view import PADDING, View, card

HEIGHT = 156


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    context: str
    # Beside the label.
    warning: str = ""


class TilesPanel(View[tuple[Tile, ...]]):
    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[Tile, ...] | None:
        if (figures := snapshot.figures) is None:
            return None
        if figures.headline is None:
            return (Tile(wording.headline_label(), DASH, wording.no_headline()),)
        tiles = [_sales(figures, figures.headline, wording), _pace(figures, wording)]
        formats, change, totals = wording.formats, figures.change, figures.headline.totals
        versus = _("vs {baseline}", baseline=wording.baseline(change.baseline)) if change else ""

        def context(text: str) -> str:
            return wording.against(change) if not change or change.reason else f"{text} {versus}"

        if totals.orders is not None:
            tiles += [
                Tile(
                    _("Orders"),
                    formats.count(totals.orders),
                    context(formats.change((change.orders if change else None), 1)),
                ),
                Tile(
                    _("Average paid"),
                    formats.money(figures.headline.average_order),
                    context(formats.change((change.average_order if change else None), 1)),
                ),
            ]
        if figures.members:
            tiles.append(
                Tile(
                    _("Member sales"),
                    formats.percent(figures.members.member),
                    context(formats.points(change.member_points if change else None)),
                )
            )
        return tuple(filter(None, tiles))

    def draw(self, canvas: Canvas, box: Box, content: tuple[Tile, ...]) -> None:
        theme, tiles = canvas.theme, list(content)

        def needs(tile: Tile) -> float:
            label = canvas.measure(f"{tile.label} · {tile.warning}", weight=MEDIUM)
            value = canvas.measure(
                "".join("0" if each.isdigit() else each for each in tile.value), Size.FIGURE, BOLD
            )
            # In steps, so that a tile does not shift with every digit.
            return (max(label, value, canvas.measure(tile.context)) // 30 + 1) * 30 + 2 * PADDING

        while len(tiles) > 1 and sum(map(needs, tiles)) + GAP * (len(tiles) - 1) > box.width:
            tiles.pop()
        spare, x = (box.width - GAP * (len(tiles) - 1) - sum(map(needs, tiles))) / len(tiles), box.x
        for tile in tiles:
            own = Box(x, box.y, needs(tile) + spare, box.height)
            card(canvas, own)
            body, x = own.inset(PADDING, right=PADDING).centred(132), own.right + GAP
            taken = canvas.text(body.strip(0, 38), tile.label, theme.label, weight=MEDIUM)
            canvas.text(
                body.strip(0, 38).inset(taken + 8),
                tile.warning and f"· {tile.warning}",
                theme.caution,
                weight=MEDIUM,
            )
            canvas.text(body.strip(38, 56), tile.value, theme.figure, Size.FIGURE, BOLD)
            canvas.text(body.strip(94, 38), tile.context, theme.label)


def _sales(figures: Figures, headline: Headline, wording: Wording) -> Tile:
    change, (caveat, is_warning) = figures.change, wording.caveat()
    context = wording.against(change)
    if change and change.like_for_like:
        context = wording.like_for_like(change.like_for_like)
    elif change and change.ratio is not None:
        context = f"{wording.formats.change(change.ratio, 1)} {context}"
    return Tile(
        wording.headline_label(), wording.formats.money(headline.amount), context, caveat * is_warning
    )


def _pace(figures: Figures, wording: Wording) -> Tile | None:
    target, formats = figures.target, wording.formats
    if target and target.pace is not None:
        return Tile(_("Pace to target"), formats.percent(target.pace), wording.heading_for())
    if target:
        return Tile(
            _("Target reached"),
            wording.attained(target),
            _("of {target}", target=formats.short_money(target.target)),
        )
    if figures.projection:
        return Tile(_("Projected close"), formats.short_money(figures.projection.mid), wording.heading_for())
    return None
