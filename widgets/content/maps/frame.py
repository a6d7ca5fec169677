"""Fits places anywhere on Earth into a rectangle, in Mercator's projection."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from indicators.arrays import Floats

_FURTHEST_LATITUDE = 82
# How much is shown around a lone place, and at least around several.
_DEGREES_FOR_ONE, _LEAST_DEGREES = 9, 0.03


def unbroken(degrees: Floats) -> Floats:
    """Longitudes run on past 180°, so that the widest empty stretch of the globe is the one left out."""
    longitudes = degrees[:, 0] % 360
    around = np.sort(longitudes)
    west = around[np.diff(around, prepend=around[-1] - 360).argmax()]
    return np.column_stack([west + (longitudes - west) % 360, degrees[:, 1]])


def _flat(degrees: Floats) -> Floats:
    north = np.radians(degrees[:, 1].clip(-_FURTHEST_LATITUDE, _FURTHEST_LATITUDE))
    return np.column_stack([degrees[:, 0], -np.degrees(np.arcsinh(np.tan(north)))])


@dataclass(frozen=True)
class Frame:
    # Pixels a degree, and where 0°, 0° falls.
    scale: tuple[float, float]
    origin: tuple[float, float]
    degrees_in_view: float

    @classmethod
    def fitting(cls, degrees: Floats, room: tuple[float, float, float, float], tilt: float = 1) -> "Frame":
        """`room` is x, y, width and height. A `tilt` under 1 lays the map back, like a table top."""
        flat, corner, size = _flat(degrees) * (1, tilt), np.array(room[:2]), np.maximum(room[2:], 1)
        spans = np.maximum(np.ptp(flat, axis=0), _LEAST_DEGREES if len(flat) > 1 else _DEGREES_FOR_ONE)
        scale = float((size / spans).min())
        x, y = corner + size / 2 - (flat.min(axis=0) + flat.max(axis=0)) / 2 * scale
        return cls((scale, scale * tilt), (float(x), float(y)), float(size.max()) / scale)

    def project(self, degrees: Floats) -> Floats:
        points: Floats = _flat(degrees) * self.scale + self.origin
        return points

    def in_view(self, lines: Sequence[Floats], width: float, height: float) -> Iterator[Floats]:
        """Each line wherever it shows as the world repeats, less the points that are far out of view."""
        if not lines:
            return
        starts = np.cumsum([0, *map(len, lines)])
        points = self.project(np.concatenate(lines))
        least, most = (each.reduceat(points, starts[:-1]) for each in (np.minimum, np.maximum))
        for turns in range(-1, 4):
            shift = np.array([turns * 360 * self.scale[0], 0])
            is_seen = ((most + shift > 0) & (least + shift < (width, height))).all(axis=1)
            for number in np.flatnonzero(is_seen & ((most - least).max(axis=1) > 2)):
                line = points[starts[number] : starts[number + 1]] + shift
                side = ((line > (width, height)) * 1 - (line < 0)) @ (1, 3)
                is_idle = (side[1:-1] != 0) & (side[1:-1] == side[:-2]) & (side[1:-1] == side[2:])
                yield np.delete(line, np.flatnonzero(is_idle) + 1, axis=0)
