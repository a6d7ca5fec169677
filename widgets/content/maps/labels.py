"""Finds room for names on a map. A name that could be taken for another marker's is left out."""

from collections.abc import Iterable

import numpy as np

from indicators.arrays import Floats

_GAP, _CLEARLY_NEARER, _BETWEEN_LABELS = 7, 4, 8


def apart(box: Floats, others: Floats) -> Floats:
    """Boxes are left, top, right and bottom. It is 0 for those that touch."""
    gaps = np.maximum(np.maximum(others[..., :2] - box[2:], box[:2] - others[..., 2:]), 0)
    distances: Floats = np.hypot(gaps[..., 0], gaps[..., 1])
    return distances


def place_labels(
    markers: Floats, wanted: Iterable[tuple[int, float, float]], room: Floats, most: int
) -> dict[int, Floats]:
    """`wanted` has a marker's number and its label's width and height, the most important first."""
    placed: dict[int, Floats] = {}
    for number, width, height in wanted:
        left, top, right, bottom = own = markers[number]
        others, taken = np.delete(markers, number, axis=0), np.reshape(list(placed.values()), (-1, 4))
        beside = (right + _GAP, left - _GAP - width)
        along = ((left + right - width) / 2, left, right - width)
        abreast = np.arange(top + height / 2, bottom - height / 2, _GAP).tolist() or [(top + bottom) / 2]
        corners = [
            *((x, y - height / 2) for y in (*abreast, top) for x in beside),
            *((x, top - _GAP - height) for x in along),
            *((x, y) for y in (top - height, bottom - height / 2, bottom) for x in beside),
            *((x, bottom + _GAP) for x in along),
        ]
        for x, y in corners:
            box = np.array([x, y, x + width, y + height])
            if (
                (box[:2] >= room[:2]).all()
                and (box[2:] <= room[2:]).all()
                and (apart(box, taken) >= _BETWEEN_LABELS).all()
                and (apart(box, others) >= apart(box, own) + _CLEARLY_NEARER).all()
            ):
                placed[number] = box
                break
        if len(placed) == most:
            break
    return placed
