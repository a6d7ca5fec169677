"""What a chart shows. Amounts are in 1/10,000 units."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from indicators.model.measures import MeasureKind
from indicators.model.query import Narrowing

Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Plot:
    # Hours, days or the like, by number.
    places: range
    x_labels: tuple[tuple[float, str], ...]
    bars: Points = ()
    # Hatched: their period is not all in.
    open_bars: Points = ()
    bar_width: float = 0.72
    # Faint: they are projected.
    coming_bars: Points = ()
    curve: Points = ()
    baseline: Points = ()
    # Each in a colour of its own.
    lines: tuple[Points, ...] = ()
    # Each point's low and high.
    band: tuple[tuple[float, float, float], ...] = ()
    # A labelled line across the chart, and labelled lines up it.
    level: tuple[float, str] | None = None
    markers: tuple[tuple[float, str], ...] = ()
    kind: MeasureKind = "money"
    # Each place runs from its number to the next. If not, it is centred on its number.
    is_continuous: bool = False
    # The lines that give a place's exact values, and where a click on it leads.
    tip: Callable[[int], Iterable[str]] = field(default=lambda _place: (), compare=False)
    link: Callable[[int], Narrowing | None] = field(default=lambda _place: None, compare=False)

    @property
    def span(self) -> tuple[float, float]:
        start, stop = self.places.start, self.places.stop
        return (start, stop) if self.is_continuous else (start - 0.7, stop - 0.3)

    def place_at(self, x: float) -> int | None:
        place = math.floor(x) if self.is_continuous else round(x)
        return place if place in self.places else None

    @property
    def amounts(self) -> list[float]:
        points = (*self.bars, *self.open_bars, *self.coming_bars, *self.curve, *self.baseline, *self.band)
        points += tuple(each for line in self.lines for each in line)
        return [0, *(point[-1] for point in points), *(self.level[:1] if self.level else ())]


def coarse(amount: float) -> float:
    """Three digits are more than a chart can show, and spare a repaint at every message."""
    return float(f"{amount:.3g}")


def points(values: Iterable[tuple[float, float | None]]) -> Points:
    """Of those that are known."""
    return tuple((x, coarse(y)) for x, y in values if y is not None and not math.isnan(y))
