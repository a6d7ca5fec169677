"""Reads the user's own map. Salesdeck ships no borders."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from datasource.problem import Problem
from indicators.ledger.catalog import Floats

_LARGEST_FILE_BYTES = 30 << 20
_MOST_POINTS = 60_000
# How many lists deep each kind of geometry keeps its lines.
_DEPTHS = {"LineString": 0, "MultiLineString": 1, "Polygon": 1, "MultiPolygon": 2}


def read_outlines(path: Path) -> list[Floats]:
    """Every line and ring of a GeoJSON file, thinned to what a screen can show."""
    try:
        if path.stat().st_size > _LARGEST_FILE_BYTES:
            raise Problem(f"{path} is larger than the limit of {_LARGEST_FILE_BYTES >> 20} MB for a map.")
        lines = [
            np.array([point[:2] for point in line], np.float64).reshape(len(line), 2)
            for line in _lines(json.loads(path.read_bytes()))
            if line
        ]
    except OSError as error:
        raise Problem(f"Cannot read the map {path}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise Problem(f"The map {path} is not GeoJSON in UTF-8.") from None
    if not lines:
        raise Problem(f"The map {path} has no GeoJSON lines or polygons.")
    if not all((np.abs(line) <= (360, 90)).all() for line in lines):
        raise Problem(f"The map {path} is not in degrees of longitude, then latitude: save it as WGS 84.")
    step = -(-sum(map(len, lines)) // _MOST_POINTS)
    return [np.vstack([line[:-1:step], line[-1:]]) for line in lines if len(line) > step]


def _lines(item: dict[str, Any]) -> Iterator[list[Any]]:
    for part in filter(None, [*item.get("features", ()), *item.get("geometries", ()), item.get("geometry")]):
        yield from _lines(part)
    if item.get("type") in _DEPTHS:
        lines = [item["coordinates"]]
        for _ in range(_DEPTHS[item["type"]]):
            lines = [inner for outer in lines for inner in outer]
        yield from lines
