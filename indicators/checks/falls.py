"""Paid sales that a route once had and has lost, key by key, so that new sales do not hide them."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indicators.catalog import Floats, Ints
from indicators.checks.accounts import CORRECTION_SHARE, MINOR_SHARE, Limits, Moment
from indicators.contract import STORE, Indicator
from indicators.daybook import DayBook
from indicators.sheet import Page, Sheet

# Keys that keep most of their sales have been corrected, unless it comes to this share of the day.
_TRIMMED_SHARE = 0.1
# A job that lost its state early in an hour has lost little so far, but of many keys.
_MANY_KEYS, _SHARE_OF_KEYS = 3, 0.2
# With too few keys to tell that by, less is put down to a correction.
_COARSE_SCALE = 1 / 3
_FORGIVEN_AFTER_SECONDS = 300


@dataclass
class _Hour:
    owed: Ints
    # When each key last fell, or took a large step back up.
    moved: Floats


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
        self._hours: dict[int, _Hour] = {}
        self._rises: deque[tuple[float, Ints]] = deque()
        self._elapsed = self._owed_since = self._paused = float("-inf")
        self._most = self._scale = 0

    @property
    def hold_seconds(self) -> float:
        return 2 * self._limits.stale_after

    def follow(self, book: DayBook, at: Moment, open_slot: int, scale: int) -> None:
        """`scale` is the least that counts as a day's sales, so that its first orders may be voided."""
        self._elapsed = at.elapsed
        if self._hours and not self.began and at.elapsed - self._owed_since > _FORGIVEN_AFTER_SECONDS:
            self.accept()
        before, self._book = self._book, book
        if before and book.read_at - before.read_at >= self._limits.stale_after * 1000:
            self._paused = at.elapsed
        if before and self._sheet(before) is not self._sheet(book):
            self._step(self._sheet(before), self._sheet(book), at.elapsed, open_slot)
            if self._hours:
                self._judge(at, scale)
        if self.began and scale > 2 * self._scale:
            # Yesterday has loaded since, and may show that this was no more than a correction.
            began, self.began = self.began, None
            self._judge(at, scale)
            self.began = self.began and began
        if self.began is None:
            self.last_good = book

    def recall(self, saved: DayBook, at: Moment, scale: int) -> None:
        """Counts what has gone since figures that this board saved in an earlier run."""
        assert self._book is not None
        was_suspect, self._hours = self.began is not None, {}
        self._step(self._sheet(saved), self._sheet(self._book), at.elapsed, 0)
        self._judge(at, scale)
        if self.began and not was_suspect:
            self.last_good, self.follows_pause = saved, False

    def inherit(self, other: "Fall", at: Moment, scale: int) -> None:
        """Counts what has gone since another route's last good figures, which this one may not have held."""
        if self.began or not other.last_good or (other.began and self.ended >= other.began.elapsed):
            return
        self._paused = max(self._paused, other._paused)
        self.recall(other.last_good, at, scale)
        if self.began and other.began:
            self.began, self.follows_pause = other.began, other.follows_pause

    def accept(self) -> None:
        self.ended = self._elapsed if self.began else self.ended
        self._hours, self.began, self.amount, self._most = {}, None, 0, 0
        self.last_good = self._book

    def _sheet(self, book: DayBook) -> Sheet | None:
        return book.sheets.get(self.indicator)

    def _step(self, before: Sheet | None, after: Sheet | None, elapsed: float, open_slot: int) -> None:
        old, new = (each.pages if each else {} for each in (before, after))
        rises = []
        for slot in old.keys() | new.keys():
            if old.get(slot) is new.get(slot):
                continue
            width = max(each[slot].width for each in (old, new) if slot in each)
            if hour := self._hours.get(slot):
                width = max(width, len(hour.owed))
            change = _paid(new.get(slot), width) - _paid(old.get(slot), width)
            if hour or change.min() < 0:
                change = self._book_change(slot, change, elapsed, is_open=slot >= open_slot)
            rises.append(change[change > 0])
        while self._rises and elapsed - self._rises[0][0] > self._limits.stale_after / 3:
            self._rises.popleft()
        self._rises.append((elapsed, np.concatenate(rises) if rises else np.zeros(0, np.int64)))
        if self._hours:
            self._forgive_moves(new)

    def _book_change(self, slot: int, change: Ints, elapsed: float, *, is_open: bool) -> Ints:
        """Returns the rises that are not a return of what was lost."""
        if not self._hours:
            self._owed_since = elapsed
        hour = self._hours.setdefault(slot, _Hour(np.zeros(0, np.int64), np.zeros(0)))
        if (more := len(change) - len(hour.owed)) > 0:
            hour.owed, hour.moved = np.pad(hour.owed, (0, more)), np.pad(hour.moved, (0, more))
        # In an open hour, a slow climb is new sales on top of too little.
        is_recent = elapsed - hour.moved < self.hold_seconds
        repaid = np.clip(change, 0, hour.owed) * (is_recent | (change >= hour.owed) | (not is_open))
        hour.moved[(change < 0) | (repaid > hour.owed // 10)] = elapsed
        hour.owed += np.maximum(-change, 0) - repaid
        return change - repaid

    def _forgive_moves(self, pages: Mapping[int, Page]) -> None:
        """A key that was emptied as its amount came to another has been renamed."""
        risen = np.concatenate([amounts for _at, amounts in self._rises])
        spare: Counter[int] | None = None
        for slot, hour in self._hours.items():
            emptied = np.flatnonzero((hour.owed > 0) & (_paid(pages.get(slot), len(hour.owed)) == 0))
            for key in emptied[np.isin(hour.owed[emptied], risen)].tolist():
                spare = Counter(risen.tolist()) if spare is None else spare
                if spare[amount := int(hour.owed[key])] > 0:
                    spare[amount] -= 1
                    hour.owed[key] = 0
        if spare is not None:
            self._rises = deque([(self._rises[-1][0], np.array(list(spare.elements()), np.int64))])

    def _judge(self, at: Moment, scale: int) -> None:
        assert self._book is not None
        pages = sheet.pages if (sheet := self._sheet(self._book)) else {}
        self._hours = {slot: hour for slot, hour in self._hours.items() if hour.owed.any()}
        self.amount = sum(sum(hour.owed[hour.owed > 0].tolist()) for hour in self._hours.values())
        self.keys = sum(int(np.count_nonzero(hour.owed)) for hour in self._hours.values())
        self._scale = scale
        scale = scale if STORE in self.indicator.ids else round(_COARSE_SCALE * scale)
        day = max(self.amount + sum(page.values[0].sum(dtype=float) for page in pages.values()), scale)
        collapsed, is_widespread = 0.0, False
        for slot, hour in self._hours.items():
            left = _paid(pages.get(slot), len(hour.owed))
            is_collapsed = hour.owed > np.maximum(left, 0)
            collapsed += hour.owed.sum(where=is_collapsed, dtype=float)
            keys = np.count_nonzero(left | hour.owed)
            is_widespread |= bool(is_collapsed.sum() >= max(_MANY_KEYS, _SHARE_OF_KEYS * keys))
        is_large = collapsed > CORRECTION_SHARE * day or self.amount > _TRIMMED_SHARE * day
        if is_large or (is_widespread and self.amount > MINOR_SHARE * day):
            self.began, self._most = self.began or at, max(self._most, self.amount)
            self.follows_pause = self.began.elapsed - max(self._paused, self.ended) < _FORGIVEN_AFTER_SECONDS
        elif self.began and self.amount <= max(
            MINOR_SHARE * day, (0.5 if self.keys < _MANY_KEYS else CORRECTION_SHARE) * self._most
        ):
            # What has not come back is of a key or two, as corrections made meanwhile would be.
            self.accept()


def _paid(page: Page | None, width: int) -> Ints:
    if page and page.width == width:
        return np.asarray(page.values[0])
    paid = np.zeros(width, np.int64)
    if page:
        paid[: page.width] = page.values[0, :width]
    return paid
