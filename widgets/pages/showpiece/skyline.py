"""The centrepiece where there is no map: a pillar for each hour, or each day of a longer period."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from indicators.arrays import Floats
from indicators.model.calendar import SLOTS
from indicators.snapshot.snapshot import Part
from themes.tokens import Theme
from themes.typeface import BOLD
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, Box, Canvas
from widgets.kit.layers import translucent
from widgets.pages.showpiece.moment import MomentWatch
from widgets.pages.showpiece.pillars import Pillars, PillarsContent, fill_with_light

_FLOOR, _SKY, _MARGIN, _WIDEST = 70, 56, 80, 44


@dataclass(frozen=True)
class SkylineContent(PillarsContent):
    # Each pillar's hour or day.
    ground: tuple[str, ...]
    peak: str


class Skyline(Pillars[SkylineContent]):
    part = Part.HOURS

    def __init__(self, parent: QWidget, watch: MomentWatch, is_wanted: Callable[[], bool]) -> None:
        super().__init__(parent, watch)
        self._is_wanted = is_wanted

    def describe(self, wording: Wording) -> SkylineContent | None:
        if (figures := wording.figures) is None or figures.headline is None or not self._is_wanted():
            return None
        sold = {each.day: each.amount or 0 for each in figures.trend.days}
        names, amounts = [wording.formats.day_of_month(each) for each in sold], list(sold.values())
        if figures.period.is_one_day and (hours := figures.hours):
            by_slot, theirs = {each.slot: each.amount for each in hours.elapsed}, hours.baseline_amounts
            trading = [each for each in range(SLOTS) if by_slot.get(each) or (theirs and theirs[each])] or [
                0,
                SLOTS - 1,
            ]
            slots = range(max(trading[0] - 1, 0), min(trading[-1] + 2, SLOTS))
            names = [wording.minute_of_day(each * 60) for each in slots]
            amounts = [by_slot.get(each, 0) for each in slots]
        elif figures.period.is_one_day and not self._watch.moment:
            return None
        best = max(amounts)
        return SkylineContent(
            tuple(names),
            tuple(math.ceil(max(each, 0) / max(best, 1) * 200) / 200 for each in amounts),
            self._watch.moment,
            np.array(amounts, np.int64),
            wording.formats.private(wording.formats.rough_money(best), "") if best > 0 else "",
        )

    def place_pillars(self, canvas: Canvas, box: Box, content: SkylineContent) -> Floats:
        middles, floor = _middles(box, content), box.height - _FLOOR
        half = min((box.width - 2 * _MARGIN) / len(middles) * 0.5, _WIDEST) / 2
        tops = floor - np.array(content.heights) * (floor - _SKY)
        return np.column_stack([middles - half, tops, middles + half, np.full(len(middles), floor)])

    def draw_ground(self, painter: QPainter, theme: Theme, box: Box, content: SkylineContent) -> None:
        clear = translucent(theme.accent_soft, 0)
        fill_with_light(painter, box, (0, translucent(theme.accent_soft, 0.22)), (1, clear))
        floor = box.strip(box.height - _FLOOR, 2)
        fill_with_light(
            painter, floor.inset(top=-1, bottom=-1), (0, translucent(theme.accent, 0.9)), (1, clear)
        )

    def write(self, canvas: Canvas, box: Box, content: SkylineContent) -> None:
        middles, width = _middles(box, content).tolist(), max(map(canvas.measure, content.ground)) + 44
        every = math.ceil(width * len(middles) / max(box.width - 2 * _MARGIN, 1))
        for x, name in list(zip(middles, content.ground, strict=True))[::every]:
            canvas.text(
                Box(x - width / 2, box.height - 46, width, 36), name, canvas.theme.label, align=CENTRE
            )
        tallest, width = int(content.arrived.argmax()), canvas.measure(content.peak, weight=BOLD) + 2
        peak = Box(min(max(middles[tallest] - width / 2, 0), box.width - width), _SKY - 44, width, 36)
        canvas.text(peak, content.peak, canvas.theme.glow, weight=BOLD)


def _middles(box: Box, content: SkylineContent) -> Floats:
    count = len(content.ground)
    middles: Floats = _MARGIN + (np.arange(count) + 0.5) * (box.width - 2 * _MARGIN) / count
    return middles
