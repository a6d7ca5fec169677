"""What this board last knew of the open day and of the dimensions, in this run or an earlier one."""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from threading import Lock

from datasource.decode.rows import Decoding
from datasource.local.cache import formats
from datasource.local.cache.folder import CacheFolder
from datasource.local.cache.saved_days import SavedDays
from indicators.days.copies import DayCopy
from indicators.ledger.daybook import DayBook
from indicators.model.contract import Link
from indicators.model.dimensions import Dimensions

_SAVE_EVERY_SECONDS = 60
_DIMENSIONS = "dimensions"


class BoardCache:
    """With no folder it remembers only until the process ends."""

    def __init__(
        self, decoding: Decoding, folder: CacheFolder | None = None, disk: Executor | None = None
    ) -> None:
        self._decoding, self.folder = decoding, folder
        self.is_kept = folder is not None
        self.dimensions = folder.read(_DIMENSIONS, formats.dimensions_from_bytes) if folder else None
        self._disk = disk or ThreadPoolExecutor(1, "cache")
        self.days = SavedDays(folder, decoding, self._disk) if folder else None
        self._books: dict[date, DayBook | None] = {}
        # The last that was written, and when.
        self._saved: tuple[DayBook | None, float] = None, float("-inf")
        self._kept: DayBook | None = None
        self._lock = Lock()

    def book(self, day: date) -> DayBook | None:
        """The last that was on screen. Any thread may ask, and waits for the disk the first time."""
        if day not in self._books and self.days:
            books = (each.book for each in self.days.with_hours(day))
            found = max(books, key=lambda each: each.read_at, default=None)
            with self._lock:
                self._books.setdefault(day, found)
        return self._books.get(day)

    def primary_book(self, day: date) -> DayBook | None:
        book = self.book(day)
        return book if book and book.route.link is Link.PRIMARY else None

    def keep(self, book: DayBook) -> None:
        if book.is_remembered or book.is_summary:
            return
        if self._kept and self._kept.day != book.day:
            self._save()
        with self._lock:
            self._books = {day: each for day, each in self._books.items() if day > book.day} | {
                book.day: book
            }
        self._kept, (saved, at) = book, self._saved
        has_changed = not saved or saved.indicator_days != book.indicator_days
        if has_changed and self._decoding.clock.elapsed() - at >= _SAVE_EVERY_SECONDS:
            self._save()

    def floor(self, day: date) -> DayBook | None:
        """What that day should hold at the least, if a fall was in doubt when a board last ran."""
        found = self.days and self.days.read(_floor_name(day))
        return found.book if found and found.book.indicator_days else None

    def keep_floor(self, floor: DayBook) -> None:
        """One with no indicator days says that the doubt is over. The last good figures are saved with it."""
        self._save()
        if self.days:
            self.days.write(lambda: DayCopy.of(floor, self._decoding.catalog), _floor_name(floor.day))

    def keep_dimensions(self, dimensions: Dimensions) -> None:
        if dimensions is not self.dimensions:
            self.dimensions = dimensions
            if folder := self.folder:
                self._disk.submit(
                    lambda: folder.write(
                        _DIMENSIONS, formats.dimensions_to_bytes(dimensions, folder.kept_attributes)
                    )
                )

    def close(self) -> None:
        self._save()
        if self.days:
            self.days.close()
        self._disk.shutdown()
        self.folder = self.days = None

    def _save(self) -> None:
        book, last = self._kept, self._saved[0]
        if book is None:
            return
        self._saved = book, self._decoding.clock.elapsed()
        is_same = last and (last.indicator_days, last.read_at) == (book.indicator_days, book.read_at)
        if self.days and not is_same and (book.indicator_days or (last and last.day == book.day)):
            self.days.write(
                lambda: replace(DayCopy.of(book, self._decoding.catalog), seen_through=book.read_at)
            )


def _floor_name(day: date) -> str:
    return f"{day}.floor.parquet"
