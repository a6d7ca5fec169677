"""Cities, or the stores of one, as discs on the land."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QBrush, QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from indicators.anomalies.findings import Standing
from indicators.arrays import Floats
from indicators.figures.ranking import Stores
from indicators.language import _, ngettext
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Part, Snapshot
from themes.colours import mix
from themes.land import Land
from themes.typeface import BOLD, MEDIUM
from widgets.content.maps.frame import Frame
from widgets.content.maps.labels import apart, place_labels
from widgets.content.maps.places import PlaceFinder, Places
from widgets.content.store_wording import FLAG_MARKS, INCIDENT_MARK
from widgets.content.table import Tone, tone_of
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, Box, Canvas
from widgets.kit.layers import Layer, draw_land, translucent
from widgets.kit.view import TITLE_HEIGHT, View, card

_MOST_SINGLE_STORES, _MOST_NAMED, _MOST_TRIED = 60, 12, 30
_LEAST_RADIUS, _LARGEST_RADIUS, _BADGE_RADIUS = 4, 22, 18
_LABEL_HEIGHT, _REACH = 32, 12


@dataclass(frozen=True)
class MapContent:
    note: str
    places: Places
    radii: tuple[int, ...]
    # The places where something is wrong, the worst first, each with its mark.
    marks: tuple[tuple[int, str, Tone], ...]


class StoreMap(View[MapContent]):
    part = Part.STORES

    def __init__(self, parent: QWidget, land: Land) -> None:
        super().__init__(parent)
        self._land, self._finder = land, PlaceFinder(_MOST_SINGLE_STORES)
        self._ground, self._discs = Layer(self), Layer(self)
        self._amount: Callable[[int], str] = str
        # Left, top, right and bottom of each marker and label, as last drawn.
        self.markers: Floats = np.zeros((0, 4))
        self.labels: dict[int, Floats] = {}
        self._badges: dict[int, tuple[str, Tone]] = {}

    def describe(self, wording: Wording) -> MapContent | None:
        if (stores := wording.stores) is None or (places := self._finder.places(stores)) is None:
            return None
        amounts = places.sums(stores.amount)
        self._amount = lambda place: wording.formats.money(int(amounts[place]), cents=True)
        radii = _LARGEST_RADIUS * np.sqrt(amounts.clip(0) / max(amounts.max(), 1))
        missing = len(stores.order) - places.stores_placed
        return MapContent(
            places.naming_the_rest(
                ngettext("{count} is not on the map", "{count} are not on the map", missing)
                if missing
                else ""
            ),
            places,
            tuple(radii.clip(_LEAST_RADIUS).round().astype(int).tolist()),
            _marks(stores, places, wording.snapshot),
        )

    def draw(self, canvas: Canvas, box: Box, content: MapContent) -> None:
        assert self.look is not None
        card(canvas, box, _("Sized by sales"), content.note)
        theme, draw = canvas.theme, partial(self._draw_discs, canvas, box, content)
        canvas.painter.drawPixmap(0, 0, self._discs.picture((content, theme), self.look.scale, draw))
        for place, (mark, tone) in self._badges.items():
            badge, (colour, tint) = Box.between(*self.markers[place]), canvas.colours_of(tone)
            canvas.fill(badge, colour, badge.width / 2)
            canvas.text(badge, mark, tint, weight=BOLD, align=CENTRE)
        for place, label in self.labels.items():
            colour = canvas.colours_of(self._badges[place][1])[0] if place in self._badges else theme.figure
            canvas.text(Box.between(*label), content.places.names[place], colour, weight=MEDIUM)

    def link_at(self, point: QPointF) -> Narrowing | None:
        place = self._place_at(point)
        return self.content.places.links[place] if self.content and place is not None else None

    def tip_at(self, point: QPointF) -> str:
        if self.content is None or (place := self._place_at(point)) is None:
            return super().tip_at(point)
        return f"{self.content.places.names[place]}\n{self._amount(place)}".strip()

    def _place_at(self, point: QPointF) -> int | None:
        if self.look is None or self.content is None or len(self.markers) != len(self.content.radii):
            return None
        spot = np.array([point.x(), point.y()] * 2) / self.look.scale
        named = [place for place, label in self.labels.items() if not apart(spot, label)]
        middles = (self.markers[:, :2] + self.markers[:, 2:]) / 2
        near = np.flatnonzero(apart(spot, self.markers) <= _REACH).tolist()
        return min(named or near, key=lambda each: np.hypot(*middles[each] - spot[:2]), default=None)

    def _draw_discs(self, canvas: Canvas, box: Box, content: MapContent, painter: QPainter) -> None:
        """It also settles where the badges and names go."""
        assert self.look is not None
        theme, body = canvas.theme, box.inset(14, TITLE_HEIGHT + 6, 14, 14)
        room = body.inset(body.width / 8, 50, body.width / 8, 50)
        frame = Frame.fitting(content.places.degrees, (room.x, room.y, room.width, room.height))

        def draw_ground(own: QPainter) -> None:
            own.setClipRect(body.scaled(1))
            fill = QBrush(QColor(mix(theme.panel, theme.track, 0.7)))
            draw_land(own, self._land, frame, body, translucent(theme.faded_soft, 0.9), fill)

        ground = self._ground.picture((frame, theme), self.look.scale, draw_ground)
        painter.drawPixmap(box.scaled(1), ground, ground.rect().toRectF())
        points, radii = frame.project(content.places.degrees), np.array(content.radii)
        largest_first = np.argsort(-radii, kind="stable").tolist()
        painter.setPen(QPen(QColor(theme.panel), 1.5))
        painter.setBrush(translucent(theme.accent, 0.8))
        for place in largest_first:
            painter.drawEllipse(QPointF(*points[place]), content.radii[place], content.radii[place])
        self._badges = {}
        for place, mark, tone in content.marks:
            if (np.abs(points[list(self._badges)] - points[place]).max(axis=1) >= 2 * _BADGE_RADIUS).all():
                self._badges[place], radii[place] = (mark, tone), max(radii[place], _BADGE_RADIUS)
        self.markers = np.hstack([points - np.c_[radii], points + np.c_[radii]])
        wanted = (
            (place, min(canvas.measure(name, weight=MEDIUM) + 2, body.width / 2), _LABEL_HEIGHT)
            for place in list(dict.fromkeys([*self._badges, *largest_first]))[:_MOST_TRIED]
            if (name := content.places.names[place])
        )
        edges = np.array([body.x, body.y, body.right, body.bottom])
        self.labels = place_labels(self.markers, wanted, edges, _MOST_NAMED)


def _marks(stores: Stores, places: Places, snapshot: Snapshot) -> tuple[tuple[int, str, Tone], ...]:
    in_incident = np.flatnonzero(places.sums((stores.standings == Standing.IN_INCIDENT).astype(np.int64)))
    marks: dict[int, tuple[int, str, Tone]] = {
        each: (each, INCIDENT_MARK, "alarm") for each in in_incident.tolist()
    }
    for number, flag in stores.flags.items():
        place = int(places.of_store[number])
        if place < len(places.names) and snapshot.desk.needs_call(stores.roster[number].id, flag):
            marks.setdefault(place, (place, FLAG_MARKS[flag.kind], tone_of(flag, needs_call=True)))
    return tuple(marks.values())
