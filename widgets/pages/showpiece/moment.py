"""The seconds after a milestone falls."""

import time
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from indicators.arrays import Floats
from indicators.language import _
from themes.tokens import Size, Theme
from themes.typeface import BOLD, MEDIUM
from widgets.content.milestone_wording import MilestoneWording
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, Box, Canvas
from widgets.kit.layers import translucent
from widgets.kit.motion import is_flowing, view_of

SECONDS = 10
_SPARKS, _SPARK_SECONDS, _GRAVITY = 260, 2.4, 150
# A screen that was on another page for longer than this did not see it happen.
_LONGEST_AWAY_SECONDS = 120


@dataclass(frozen=True)
class Moment:
    is_target: bool
    figure: str
    remark: str
    began: float

    @property
    def age(self) -> float:
        return time.monotonic() - self.began


class MomentWatch:
    """Each milestone gets one moment, on a screen that saw a trusted total pass it."""

    def __init__(self) -> None:
        self.moment: Moment | None = None
        self._view: object = None
        self._highest, self._seen_at, self._amount = 0, 0.0, 0

    def see(self, wording: Wording) -> None:
        headline, now = wording.figures and wording.figures.headline, time.monotonic()
        if not (headline and is_flowing(wording.snapshot)):
            self.moment = None
            return
        if (view := view_of(wording)) != self._view or now - self._seen_at > _LONGEST_AWAY_SECONDS:
            self._view, self._highest, self.moment = view, headline.amount, None
        if self.moment and (self.moment.age > SECONDS or headline.amount < self._amount):
            self.moment = None
        words, self._seen_at = MilestoneWording(wording), now
        if headline.amount > self._highest and words.found and words.found.goal:
            passed = [each for each in words.found.marks if each.is_passed and each.amount > self._highest]
            if mark := max(passed, key=lambda each: (each.is_target, each.amount), default=None):
                self.moment = Moment(mark.is_target, words.figure(mark), words.remarks(mark)[0], now)
                self._amount = mark.amount
        self._highest = max(self._highest, headline.amount)


def draw_sparks(painter: QPainter, theme: Theme, box: Box, tips: Floats, weights: Floats, age: float) -> None:
    """Each pillar throws as many as its share of the sales."""
    random = np.random.default_rng(0)
    weights = weights + 1e-9
    source = tips[random.choice(len(tips), _SPARKS, p=weights / weights.sum())]
    angle, speed = random.normal(-np.pi / 2, 1.1, _SPARKS), random.uniform(120, 400, _SPARKS)
    since = age - random.uniform(0, _SPARK_SECONDS, _SPARKS)
    flown = since % _SPARK_SECONDS
    is_alight = (since > 0) & (age - flown + _SPARK_SECONDS < SECONDS)

    def at(seconds: Floats) -> Floats:
        thrown = np.column_stack([np.cos(angle), np.sin(angle)]) * np.c_[speed * seconds]
        points: Floats = source + thrown + np.c_[_GRAVITY * seconds**2 / 2] * (0, 1)
        return points

    heads = at(flown)
    # They fade towards the edges, so that the panel has no visible box.
    margin = np.minimum(heads, (box.width, box.height) - heads).min(axis=1)
    lines = np.hstack([at((flown - 0.07).clip(0)), heads])
    strength = np.ceil(5 * np.minimum(1 - flown / _SPARK_SECONDS, margin / 60)) * is_alight
    for level in range(1, 6):
        colour = translucent(theme.glow_tip if level > 4 else theme.glow, level / 5)
        painter.setPen(QPen(colour, 1 + level * 0.5, c=Qt.PenCapStyle.FlatCap))
        painter.drawLines([QLineF(*each) for each in lines[strength == level].tolist()])
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for wave in (each for each in (age / 2.2 - delay for delay in (0, 0.2, 0.4)) if 0 < each < 1):
        painter.setPen(QPen(translucent(theme.glow, 1 - wave), 3))
        reach = (1 - (1 - wave) ** 3) / 2
        painter.drawEllipse(QPointF(box.width / 2, box.height / 2), box.width * reach, box.height * reach)


def draw_moment(canvas: Canvas, box: Box, moment: Moment) -> None:
    theme = canvas.theme
    size = min(230, box.height * 0.45, 90 * box.width / canvas.measure(moment.figure, 100, BOLD))
    body = box.centred(size + 130)
    title = _("Target reached") if moment.is_target else _("Milestone passed")
    canvas.text(body.strip(0, 64), title, theme.figure, Size.FIGURE, BOLD, CENTRE)
    canvas.text(body.strip(64, size), moment.figure, theme.glow_tip, size, BOLD, CENTRE, fading_to=theme.glow)
    canvas.text(body.strip(size + 74, 50), moment.remark, theme.figure, Size.STRONG, MEDIUM, CENTRE)
