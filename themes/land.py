"""What a map is drawn on: the world's coasts, which have no borders, or a user's own outlines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from indicators.arrays import Floats

MAPS = Path(__file__).with_name("maps")
STEPS_A_DEGREE = 100


@dataclass(frozen=True, eq=False)
class Land:
    """Each line is points × (longitude, latitude). One that ends where it began is filled."""

    own: Sequence["Floats"] | None = None

    def lines(self, degrees_in_view: float) -> Sequence["Floats"]:
        """Within one city the world's coasts are too coarse, and would put stores in the sea."""
        if self.own is not None:
            return self.own
        return _coasts() if degrees_in_view > 1 else ()


WORLD, NO_LAND = Land(), Land(())


@cache
def _coasts() -> Sequence["Floats"]:
    import numpy as np

    with np.load(MAPS / "land.npz") as held:
        return np.split(held["steps"].T.cumsum(axis=0) / STEPS_A_DEGREE, held["lengths"].cumsum()[:-1])
