"""Whether what one route's headline has lost is more than a correction plausibly would be."""

from dataclasses import replace

import numpy as np

from indicators.checks.accounts import CORRECTION_SHARE, MINOR_SHARE, Limits, Moment
from indicators.checks.shortfall import Pages, Shortfall, row_of
from indicators.ledger.daybook import DayBook
from indicators.model.contract import STORE, Indicator

# Keys that keep most of their sales have been corrected, unless it comes to this share of the day.
_TRIMMED_SHARE = 0.1
# In a small shop, an order or two may come to more.
_FEW_ORDERS = 2
# A job that lost its state early in an hour has lost little so far, but of many keys.
_MANY_KEYS, _SHARE_OF_KEYS = 3, 0.2
# With too few keys to tell that by, less is put down to a correction.
_COARSE_SCALE = 1 / 3
_FORGIVEN_AFTER_SECONDS = 300


class Fall:
    def __init__(self, indicator: Indicator, limits: Limits) -> None:
        self.indicator, self._limits = indicator, limits
        self.last_good: DayBook | None = None
        # When it came to more than a correction plausibly would. None while it does not.
        self.began: Moment | None = None
        self.amount = self.keys = 0
        # It came soon after a pause in the heartbeat or another fall, as when a job has restarted.
        self.follows_pause = False
        # A fresh witness still has what was lost.
        self.is_refuted = False
        # When the last one was mended or accepted.
        self.ended = float("-inf")
        self._book: DayBook | None = None
        self._lost = Shortfall(indicator, limits.stale_after)
        self._elapsed = self._paused = float("-inf")
        self._most = self._scale = 0

    @property
    def hold_seconds(self) -> float:
        return 2 * self._limits.stale_after

    @property
    def floor(self) -> DayBook | None:
        """The least that the route should now hold, while it has fallen."""
        if not (self.began and self._book):
            return None
        return replace(
            self._book, indicator_days={self.indicator: self._lost.restored(self._blocks(self._book))}
        )

    def follow(self, book: DayBook, at: Moment, open_slot: int, scale: int) -> None:
        """`scale` is the least that counts as a day's sales, so that its first orders may be voided."""
        self._elapsed = at.elapsed
        if self._lost.hours and not self.began and at.elapsed - self._lost.since > _FORGIVEN_AFTER_SECONDS:
            self.accept()
        before, self._book = self._book, book
        if before and book.read_at - before.read_at >= self._limits.stale_after * 1000:
            self._paused = at.elapsed
        if before and before.indicator_days.get(self.indicator) is not book.indicator_days.get(
            self.indicator
        ):
            self._lost.step(self._blocks(before), self._blocks(book), at.elapsed, open_slot)
            if self._lost.hours or self.amount:
                self._judge(at, scale)
        if self.began and scale > 2 * self._scale:
            # Yesterday has loaded since, and may show that this was no more than a correction.
            began, self.began = self.began, None
            self._judge(at, scale)
            self.began = self.began and began
        if self.began is None:
            self.last_good = book

    def recall(self, saved: DayBook, floor: DayBook | None, at: Moment, scale: int) -> None:
        """Counts what has gone since an earlier run, which left a `floor` if it had seen a fall."""
        self._compare_with(floor or saved, saved, at, scale)
        self._lost.grow_old()

    def inherit(self, other: "Fall", at: Moment, scale: int) -> None:
        """Counts what has gone since another route's last good figures, which this one may not have held."""
        if self.began or not other.last_good or (other.began and self.ended >= other.began.elapsed):
            return
        self._paused = max(self._paused, other._paused)
        self._compare_with(other.floor or other.last_good, other.last_good, at, scale)
        if self.began and other.began:
            self.began, self.follows_pause = other.began, other.follows_pause

    def accept(self) -> None:
        self.ended = self._elapsed if self.began else self.ended
        self._lost.hours, self.began, self.amount, self._most = {}, None, 0, 0
        self.last_good = self._book

    def _blocks(self, book: DayBook) -> Pages:
        return indicator_day.blocks if (indicator_day := book.indicator_days.get(self.indicator)) else {}

    def _compare_with(self, least: DayBook, good: DayBook, at: Moment, scale: int) -> None:
        assert self._book is not None
        was_suspect, self._lost.hours = self.began is not None, {}
        self._lost.step(self._blocks(least), self._blocks(self._book), at.elapsed, 0)
        self._judge(at, scale)
        if self.began and not was_suspect:
            self.last_good, self.follows_pause = good, False

    def _judge(self, at: Moment, scale: int) -> None:
        assert self._book is not None
        blocks, hours = self._blocks(self._book), self._lost.hours
        self.amount = sum(sum(hour.owed[hour.owed > 0].tolist()) for hour in hours.values())
        self.keys = sum(int(np.count_nonzero(hour.owed)) for hour in hours.values())
        self._scale = scale
        scale = scale if STORE in self.indicator.ids else round(_COARSE_SCALE * scale)
        day = max(self.amount + sum(block.values[0].sum(dtype=float) for block in blocks.values()), scale)
        collapsed, is_widespread = 0.0, False
        for slot, hour in hours.items():
            left = row_of(blocks.get(slot), 0, len(hour.owed))
            is_collapsed = hour.owed > np.maximum(left, 0)
            collapsed += hour.owed.sum(where=is_collapsed, dtype=float)
            keys = np.count_nonzero(left | hour.owed)
            is_widespread |= bool(is_collapsed.sum() >= max(_MANY_KEYS, _SHARE_OF_KEYS * keys))
        is_trimmed = self.amount > _TRIMMED_SHARE * day and not 0 < self._lost.lost_orders <= _FEW_ORDERS
        is_large = collapsed > CORRECTION_SHARE * day or is_trimmed
        if is_large or (is_widespread and self.amount > MINOR_SHARE * day):
            self.began, self._most = self.began or at, max(self._most, self.amount)
            self.follows_pause = self.began.elapsed - max(self._paused, self.ended) < _FORGIVEN_AFTER_SECONDS
        elif self.began and self.amount <= max(
            MINOR_SHARE * day, (0.5 if self.keys < _MANY_KEYS else CORRECTION_SHARE) * self._most
        ):
            # What has not come back is of a key or two, as corrections made meanwhile would be.
            self.accept()
