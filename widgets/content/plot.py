"""What a chart shows. Amounts are in 1/10,000 units."""

from collections.abc import Callable
from dataclasses import dataclass, field

from indicators.model.money import SCALE
from indicators.model.query import Narrowing

Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Plot:
    span: tuple[float, float]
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
    # Between two lines of the grid.
    least_step: int = SCALE
    # The exact values at a place along the axis.
    tip: Callable[[float], str] = field(default=lambda _x: "", compare=False)
    link: Callable[[float], Narrowing | None] = field(default=lambda _x: None, compare=False)

    @property
    def amounts(self) -> list[float]:
        points = (*self.bars, *self.open_bars, *self.coming_bars, *self.curve, *self.baseline, *self.band)
        points += tuple(each for line in self.lines for each in line)
        return [0, *(point[-1] for point in points), *(self.level[:1] if self.level else ())]


def coarse(amount: float) -> float:
    """Three digits are more than a chart can show, and spare a repaint at every message."""
    return float(f"{amount:.3g}")
