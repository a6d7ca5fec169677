"""The best account of each day that this board has seen, in this run or an earlier one."""

import logging
from collections import deque
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from threading import Lock

from datasource.decode.rows import Decoding
from datasource.local.cache import formats
from datasource.local.cache.folder import CacheFolder
from indicators.ledger.daybook import DayBook
from indicators.ledger.folding import DayTotals
from indicators.model.contract import Link
from indicators.model.dimensions import Dimensions
from indicators.snapshot.snapshot import MARKED_MILLISECONDS, Restatement

log = logging.getLogger(__name__)

_SAVE_EVERY_SECONDS = 60
_DIMENSIONS = "dimensions"


@dataclass
class _Saved:
    book: DayBook | None
    at: float


class Memory:
    """With no folder it remembers only until the process ends."""

    def __init__(self, decoding: Decoding, folder: CacheFolder | None = None) -> None:
        self._decoding, self.folder = decoding, folder
        self.is_kept = folder is not None
        self.dimensions = folder.read(_DIMENSIONS, formats.dimensions_from_bytes) if folder else None
        self.restatements: deque[Restatement] = deque(maxlen=10)
        self._books: dict[date, DayBook | None] = {}
        self._saved: dict[date, _Saved] = {}
        self._reading: dict[date, Future[DayBook | None]] = {}
        self._lock = Lock()
        self._disk = ThreadPoolExecutor(1, "cache")

    def book(self, day: date) -> DayBook | None:
        """Any thread may ask. It waits for the disk the first time."""
        if day not in self._books and self.folder:
            found = self.folder.read(
                f"{day}.npz",
                lambda data: formats.book_from_bytes(
                    data, self._decoding.catalog, self._decoding.naming.summed
                ),
            )
            with self._lock:
                self._saved.setdefault(day, _Saved(found, float("-inf")))
                self._books.setdefault(day, found)
        return self._books.get(day)

    def book_at_hand(self, day: date) -> DayBook | None:
        """Never waits: a day that is still on disk comes on a later call."""
        if day not in self._books and day not in self._reading and self.folder:
            self._reading[day] = self._disk.submit(self.book, day)
        return self._books.get(day)

    def primary_book(self, day: date) -> DayBook | None:
        book = self.book(day)
        return book if book and book.route.link is Link.PRIMARY else None

    def keep(self, book: DayBook) -> None:
        if book.is_remembered or book.is_summary:
            return
        with self._lock:
            before, self._books[book.day] = self._books.get(book.day), book
        if before and before.indicator_days != book.indicator_days:
            self._notice_restatement(before, book)
        saved = self._saved.setdefault(book.day, _Saved(None, float("-inf")))
        has_closed = self._is_closed(book) and not (saved.book and self._is_closed(saved.book))
        has_changed = not saved.book or saved.book.indicator_days != book.indicator_days
        if has_closed or (has_changed and self._decoding.clock.elapsed() - saved.at >= _SAVE_EVERY_SECONDS):
            self._save(book)

    def floor(self, day: date) -> DayBook | None:
        """What that day should hold at the least, if a fall was in doubt when a board last ran."""
        name, catalog = f"{day}.floor.npz", self._decoding.catalog
        found = (
            self.folder.read(
                name, lambda data: formats.book_from_bytes(data, catalog, self._decoding.naming.summed)
            )
            if self.folder
            else None
        )
        return found if found and found.indicator_days else None

    def keep_floor(self, floor: DayBook) -> None:
        """One with no indicator days says that the doubt is over. The last good figures are saved with it."""
        if book := self._books.get(floor.day):
            self._save(book)
        if folder := self.folder:
            catalog = self._decoding.catalog
            self._disk.submit(
                lambda: folder.write(f"{floor.day}.floor.npz", formats.book_to_bytes(floor, catalog))
            )

    def keep_dimensions(self, dimensions: Dimensions) -> None:
        if dimensions is not self.dimensions:
            self.dimensions = dimensions
            if folder := self.folder:
                self._disk.submit(
                    lambda: folder.write(
                        _DIMENSIONS, formats.dimensions_to_bytes(dimensions, folder.kept_attributes)
                    )
                )

    def forget_all_but(self, days: Collection[date]) -> None:
        with self._lock:
            for day in self._books.keys() - set(days):
                if book := self._books.pop(day):
                    self._save(book)
                self._saved.pop(day, None)
                self._reading.pop(day, None)

    def close(self) -> None:
        for reading in self._reading.values():
            reading.cancel()
        self.forget_all_but(())
        self._disk.shutdown()
        self.folder = None

    def _save(self, book: DayBook) -> None:
        saved, folder = self._saved.setdefault(book.day, _Saved(None, 0)), self.folder
        last, saved.at = saved.book, self._decoding.clock.elapsed()
        is_same = (
            last
            and last.indicator_days == book.indicator_days
            and (self._is_closed(last) or last.read_at == book.read_at)
        )
        saved.book = book
        if folder and not is_same and (book.indicator_days or last):
            self._disk.submit(
                lambda: folder.write(f"{book.day}.npz", formats.book_to_bytes(book, self._decoding.catalog))
            )
            self._disk.submit(folder.prune)

    def _is_closed(self, book: DayBook) -> bool:
        return book.is_closed(self._decoding.calendar, self.dimensions or Dimensions())

    def _notice_restatement(self, before: DayBook, after: DayBook) -> None:
        if not (self._is_closed(before) and self._is_closed(after)):
            return
        amount = DayTotals.of(after.indicator_days).restated_from(DayTotals.of(before.indicator_days))
        if amount is not None:
            self.note_restatement(after.day, amount)

    def note_restatement(self, day: date, amount: int) -> None:
        """A day's hours and its totals may each notice the same change."""
        now = self._decoding.clock.now()
        if not any(
            (each.day, each.amount) == (day, amount) and now - each.noticed_at < MARKED_MILLISECONDS
            for each in self.restatements
        ):
            log.info("The closed day %s was restated.", day)
            self.restatements.append(Restatement(day, amount, now))
