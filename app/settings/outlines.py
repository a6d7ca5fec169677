"""Reads the user's own map. Salesdeck ships no borders."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from datasource.problem import Problem
from indicators.arrays import Floats

_LARGEST_FILE_BYTES = 30 << 20
_MOST_POINTS = 60_000
_DEEPEST = 32


def read_outlines(path: Path) -> list[Floats]:
    """Every line and ring of a GeoJSON file, thinned to what a screen can show."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE_BYTES + 1)
        if len(data) > _LARGEST_FILE_BYTES:
            raise Problem(f"{path} is larger than the limit of {_LARGEST_FILE_BYTES >> 20} MB for a map.")
        found = list(_lines(json.loads(data)))
        step = -(-sum(len(line) for line, _turn in found) // _MOST_POINTS)
        lines = [
            _wound(np.array([point[:2] for point in line], np.float64).reshape(len(line), 2), turn)
            for line, turn in found
            if len(line) > step
        ]
    except OSError as error:
        raise Problem(f"Cannot read the map {path}: {error.strerror}.") from None
    except RecursionError:
        raise Problem(f"The map {path} is nested deeper than the limit of {_DEEPEST} levels.") from None
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
        raise Problem(f"The map {path} is not GeoJSON in UTF-8.") from None
    if not step:
        raise Problem(f"The map {path} has no GeoJSON lines or polygons.")
    if not all((np.abs(line) <= (360, 90)).all() for line in lines):
        raise Problem(f"The map {path} is not in degrees of longitude, then latitude: save it as WGS 84.")
    return [np.vstack([line[:-1:step], line[-1:]]) for line in lines]


def _wound(line: Floats, turn: int) -> Floats:
    """A hole is left unfilled only if it runs against its outline, and not every file sees to that."""
    (east, north), (next_east, next_north) = line[:-1].T, line[1:].T
    return line[::-1] if turn * (east @ next_north - north @ next_east) < 0 else line


def _lines(item: dict[str, Any], depth: int = 1) -> Iterator[tuple[list[Any], int]]:
    """Each with the way that it should run: 1 for an outline, −1 for a hole, and 0 for a plain line."""
    if depth > _DEEPEST:
        raise RecursionError
    for part in filter(None, [*item.get("features", ()), *item.get("geometries", ()), item.get("geometry")]):
        yield from _lines(part, depth + 1)
    kind = item.get("type", "")
    if kind in ("LineString", "MultiLineString", "Polygon", "MultiPolygon"):
        for shape in item["coordinates"] if kind.startswith("Multi") else [item["coordinates"]]:
            if kind.endswith("Polygon"):
                yield from ((ring, -1 if place else 1) for place, ring in enumerate(shape))
            else:
                yield shape, 0
