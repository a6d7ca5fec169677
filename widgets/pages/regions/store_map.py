"""Stores as dots at their coordinates, over the user's own outlines if there are any."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from indicators.anomalies.findings import Standing
from indicators.language import _, ngettext
from indicators.ledger.catalog import Floats
from indicators.model.dimensions import Store
from indicators.snapshot.snapshot import Part, Snapshot
from themes.typeface import BOLD, MEDIUM
from widgets.content.store_wording import FLAG_MARKS
from widgets.content.tables.table import Tone, tone_of
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, Box, Canvas
from widgets.kit.flag_colours import flag_colours
from widgets.kit.view import PADDING, View, card

_DOT_SIZES = (7, 11, 17)
_MOST_NAMED = 6
_LEAST_DEGREES = 0.05
_REACH = 22


@dataclass(frozen=True)
class MapContent:
    note: str
    # Store numbers with coordinates, and which third of the range of dot sizes each takes; −1 in an incident.
    dots: tuple[tuple[int, int], ...]
    # Store number, mark, name and tone.
    flags: tuple[tuple[int, str, str, Tone], ...]


class StoreMap(View[MapContent]):
    part = Part.STORES

    store_clicked = Signal(int)

    def __init__(self, parent: QWidget, outlines: Sequence[Floats]) -> None:
        """Each outline is points × (longitude, latitude)."""
        super().__init__(parent)
        self._outlines = outlines
        self._about: Callable[[int], str] = str
        self._roster: Sequence[Store] = ()
        self._places: Floats = np.zeros((0, 2))
        self._dots: tuple[object, tuple[tuple[int, int], ...]] = (None, ())
        self._ground: tuple[object, QPixmap] | None = None

    def describe(self, snapshot: Snapshot, wording: Wording) -> MapContent | None:
        if snapshot.figures is None or (stores := snapshot.figures.stores) is None:
            return None
        self._about = lambda number: (
            f"{stores.roster[number].name}\n{wording.formats.money(int(stores.amount[number]), cents=True)}"
        )
        if stores.roster is not self._roster:
            self._roster = stores.roster
            self._places = np.array(
                [(each.longitude, each.latitude) for each in stores.roster], np.float64
            ).reshape(-1, 2)
        placed = stores.order[np.isfinite(self._places[stores.order]).all(axis=1)]
        if not len(placed):
            return None
        # Thousands of dots are costly to draw, and their sizes change slowly.
        if (
            basis := (id(self._roster), len(placed), len(stores.incidents), snapshot.status.now // 30_000)
        ) != self._dots[0]:
            sizes = 2 - np.searchsorted([len(placed) * 0.05, len(placed) * 0.3], np.arange(len(placed)))
            sizes[stores.standings[placed] == Standing.IN_INCIDENT] = -1
            self._dots = basis, tuple(zip(placed.tolist(), sizes.tolist(), strict=True))
        flags = tuple(
            (
                number,
                FLAG_MARKS[flag.kind],
                store.name,
                tone_of(flag, needs_call=snapshot.desk.needs_call(store.id, flag)),
            )
            for number, flag in stores.flags.items()
            if (store := stores.roster[number]).latitude is not None and store.longitude is not None
        )
        missing = len(stores.order) - len(placed)
        note = ngettext("{count} is not on the map", "{count} are not on the map", missing) if missing else ""
        return MapContent(note, self._dots[1], flags)

    def draw(self, canvas: Canvas, box: Box, content: MapContent) -> None:
        body = card(canvas, box, _("Stores, sized by sales"), content.note)
        assert self.look is not None
        if self._ground is None or self._ground[0] != (content.dots, self.look, self.size()):
            self._ground = (content.dots, self.look, self.size()), self._draw_ground(body, content)
        canvas.painter.drawPixmap(0, 0, self._ground[1])
        points, named = self._project(self._places[[each[0] for each in content.flags]], content), list[Box]()
        for (x, y), (_number, mark, _name, tone) in reversed(
            list(zip(points.tolist(), content.flags, strict=True))
        ):
            canvas.fill(Box(x - 19, y - 19, 38, 38), flag_colours(canvas.theme, tone)[1], 19)
            canvas.text(
                Box(x - 19, y - 19, 38, 38),
                mark,
                flag_colours(canvas.theme, tone)[0],
                weight=BOLD,
                align=CENTRE,
            )
            named.append(Box(x - 19, y - 19, 38, 38))
        for (x, y), (_number, _mark, name, tone) in list(zip(points.tolist(), content.flags, strict=True))[
            :_MOST_NAMED
        ]:
            width = min(canvas.measure(name, weight=MEDIUM) + 24, body.width / 2)
            for label in (
                Box(x + left, y + top, width, 38) for top in (-19, -60, 22) for left in (22, -22 - width)
            ):
                if body.scaled(1).contains(label.scaled(1)) and not any(
                    label.scaled(1).intersects(each.scaled(1)) for each in named
                ):
                    canvas.fill(label, flag_colours(canvas.theme, tone)[1], 8)
                    canvas.text(
                        label.inset(10, right=10),
                        name,
                        flag_colours(canvas.theme, tone)[0],
                        weight=MEDIUM,
                        align=CENTRE,
                    )
                    named.append(label)
                    break

    def store_at(self, position: QPointF) -> int | None:
        if self.content is None or self.look is None:
            return None
        for numbers in ([each[0] for each in self.content.flags], [each[0] for each in self.content.dots]):
            offsets = (
                self._project(self._places[numbers], self.content)
                - np.array([position.x(), position.y()]) / self.look.scale
            )
            if len(numbers) and (distances := np.hypot(*offsets.T)).min() <= _REACH:
                return numbers[int(distances.argmin())]
        return None

    def tip_at(self, point: QPointF) -> str:
        return super().tip_at(point) if (number := self.store_at(point)) is None else self._about(number)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() is Qt.MouseButton.LeftButton
            and (number := self.store_at(event.position())) is not None
        ):
            self.store_clicked.emit(number)

    def _project(self, places: Floats, content: MapContent) -> Floats:
        """Degrees to design pixels, with east-west shrunk to its true length in the middle of the stores."""
        own = self._places[[each[0] for each in content.dots]]
        room = self.box.inset(PADDING + 24, 90, PADDING + 24, 44)
        middle = (own.min(axis=0) + own.max(axis=0)) / 2
        shape = np.array([max(math.cos(math.radians(middle[1])), 0.1), -1])
        spans = np.maximum(np.ptp(own, axis=0), _LEAST_DEGREES) * np.abs(shape)
        scale = min(room.width / spans[0], room.height / spans[1])
        points: Floats = (places - middle) * shape * scale + [
            room.x + room.width / 2,
            room.y + room.height / 2,
        ]
        return points

    def _draw_ground(self, body: Box, content: MapContent) -> QPixmap:
        assert self.look is not None
        theme = self.look.theme
        scale = self.look.scale
        pixmap = QPixmap(self.size() * self.devicePixelRatio())
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        pixmap.fill(Qt.GlobalColor.transparent)

        def pixels(places: Floats) -> list[QPointF]:
            return [QPointF(x, y) for x, y in (places * scale).tolist()]

        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(body.scaled(scale))
            painter.setPen(QPen(QColor(theme.faded_accent), 1))
            if self._outlines:
                points = self._project(np.concatenate(self._outlines), content)
                for outline in np.split(points, np.cumsum([len(each) for each in self._outlines])[:-1]):
                    painter.drawPolyline(pixels(outline))
            numbers, sizes = np.array(content.dots).T
            for size in (0, 1, 2, -1):
                colour = QColor(theme.alarm if size < 0 else theme.accent)
                colour.setAlphaF(0.6)
                painter.setPen(QPen(colour, _DOT_SIZES[max(size, 0)] * scale, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(pixels(self._project(self._places[numbers[sizes == size]], content)))
        return pixmap
