"""The centrepiece of a chain whose stores can be placed."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QLinearGradient, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from indicators.arrays import Floats
from indicators.language import _, ngettext
from indicators.snapshot.snapshot import Part
from themes.land import Land
from themes.tokens import Theme
from themes.typeface import BOLD, MEDIUM
from widgets.content.maps.frame import Frame
from widgets.content.maps.labels import place_labels
from widgets.content.maps.places import PlaceFinder, Places
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.layers import draw_land, translucent
from widgets.pages.showpiece.moment import MomentWatch
from widgets.pages.showpiece.pillars import TILT, Pillars, PillarsContent, fill_with_light

# With fewer of its stores placed than this, a map would misrepresent the chain.
_LEAST_PLACED = 0.2
_MOST_NAMED, _MOST_TRIED, _LABEL_HEIGHT = 7, 14, 32
# As shares of the panel's height.
_TALLEST, _HEADROOMS = 0.22, (0.09, 0.17, 0.26)
_DOT_PITCH, _NOTE_HEIGHT = 9, 34


@dataclass(frozen=True)
class MapContent(PillarsContent):
    ground: Places
    # The leading places, each with its amount.
    leaders: tuple[tuple[int, str], ...]
    note: str


class CityMap(Pillars[MapContent]):
    part = Part.STORES

    def __init__(self, parent: QWidget, watch: MomentWatch, land: Land) -> None:
        super().__init__(parent, watch)
        self._land, self._finder = land, PlaceFinder()
        self.labels: dict[int, Floats] = {}

    def describe(self, wording: Wording) -> MapContent | None:
        stores, formats = wording.stores, wording.formats
        places = self._finder.places(stores) if stores else None
        if stores is None or places is None or places.stores_placed < _LEAST_PLACED * len(stores.order):
            return None
        amounts = places.sums(stores.amount)
        elsewhere, missing = (
            int(stores.amount.sum() - amounts.clip(0).sum()),
            len(stores.order) - places.stores_placed,
        )
        note = _("{amount} is not on the map", amount=formats.rough_money(elsewhere)) if elsewhere else ""
        count = ngettext("{count} store is not on the map", "{count} stores are not on the map", missing)
        leaders = (
            (place, formats.private(formats.rough_money(int(amounts[place]), is_listed=True), ""))
            for place in np.argsort(-amounts, kind="stable")[:_MOST_TRIED].tolist()
            if places.names[place] and amounts[place] > 0
        )
        return MapContent(
            places,
            tuple((np.ceil(amounts.clip(0) / max(amounts.max(), 1) * 100) / 100).tolist()),
            self._watch.moment,
            places.sums(stores.orders) if stores.has_orders[stores.order].all() else amounts,
            tuple(leaders),
            places.naming_the_rest(formats.private(note, count if missing else "")),
        )

    def place_pillars(self, canvas: Canvas, box: Box, content: MapContent) -> Floats:
        heights = np.array(content.heights)
        # The map gives up height until the northern pillars have room.
        for headroom in _HEADROOMS:
            self.frame = _frame(box, content, headroom)
            feet = self.frame.project(content.ground.degrees)
            tallest = min(box.height * _TALLEST, ((feet[:, 1] - 16) / heights.clip(0.01)).min())
            if tallest > 0.8 * box.height * _TALLEST:
                break
        half = 5 if len(feet) < 12 else 3 if len(feet) < 100 else 2
        tops = feet[:, 1] - (heights * tallest).clip(2 * half)
        markers: Floats = np.column_stack([feet[:, 0] - half, tops, feet[:, 0] + half, feet[:, 1]])
        wanted = (
            (place, min(self._width(canvas, content, place, amount), box.width / 2), _LABEL_HEIGHT)
            for place, amount in content.leaders
        )
        room = np.array([0, 0, box.width, box.height - _NOTE_HEIGHT])
        self.labels = place_labels(markers, wanted, room, _MOST_NAMED)
        return markers

    def draw_ground(self, painter: QPainter, theme: Theme, box: Box, content: MapContent) -> None:
        clear, scale = translucent(theme.accent_soft, 0), painter.deviceTransform().m11()
        tint, coast = QBrush(translucent(theme.accent_soft, 0.3)), translucent(theme.accent, 0.9)
        assert self.frame is not None
        draw_land(painter, self._land, self.frame, box, coast, tint, _dots(theme, scale))
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        # The land fades into the dark on every side, so that the panel has no visible box.
        for end, edge in ((QPointF(box.width, 0), 0.34), (QPointF(0, box.height), 0.14)):
            fade = QLinearGradient(QPointF(), end)
            steps = [
                (edge * at, translucent(theme.page, at**2 * (3 - 2 * at))) for at in (0, 0.25, 0.5, 0.75, 1)
            ]
            fade.setStops([*steps, *((1 - at, colour) for at, colour in reversed(steps))])
            painter.fillRect(box.inset(-2, -2, -2, -2).scaled(1), fade)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOver)
        fill_with_light(painter, box, (0, translucent(theme.accent_soft, 0.25)), (1, clear))

    def write(self, canvas: Canvas, box: Box, content: MapContent) -> None:
        theme, amounts = canvas.theme, dict(content.leaders)
        for place, edges in self.labels.items():
            label = Box.between(*edges)
            canvas.link(label, content.ground.links[place])
            taken = canvas.text(label, amounts[place], theme.glow, weight=BOLD, align=RIGHT)
            canvas.text(
                label.inset(right=taken and taken + 8),
                content.ground.names[place],
                theme.figure,
                weight=MEDIUM,
            )
        note = box.inset(right=30).strip(box.height - _NOTE_HEIGHT, _NOTE_HEIGHT)
        canvas.text(note, content.note, theme.faded_figure, align=RIGHT)

    @staticmethod
    def _width(canvas: Canvas, content: MapContent, place: int, amount: str) -> float:
        name = canvas.measure(content.ground.names[place], weight=MEDIUM) + 2
        return name + 10 + canvas.measure(amount, weight=BOLD) if amount else name


def _frame(box: Box, content: MapContent, headroom: float) -> Frame:
    room = box.inset(box.width * 0.16, box.height * headroom, box.width * 0.16, box.height * 0.075)
    return Frame.fitting(content.ground.degrees, (room.x, room.y, room.width, room.height), TILT)


def _dots(theme: Theme, scale: float) -> QBrush:
    """In real pixels, so that every dot is as crisp as the next."""
    pitch = max(round(_DOT_PITCH * scale / 2), 2) * 2
    rise = round(pitch * 0.8)
    tile = QPixmap(pitch, 2 * rise)
    tile.fill(Qt.GlobalColor.transparent)
    with QPainter(tile) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(theme.accent, 0.55))
        for x, y in ((0.25, 0.5), (0.75, 1.5)):
            painter.drawEllipse(QPointF(x * pitch, y * rise), pitch * 0.18, pitch * 0.18)
    brush = QBrush(tile)
    brush.setTransform(QTransform.fromScale(1 / scale, 1 / scale))
    return brush
