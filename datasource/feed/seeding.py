"""What the stream takes from the tables: at its start, and again when what it took is in doubt."""

import asyncio
from collections.abc import Sequence

from datasource.decode.rows import Decoding
from datasource.health import NEVER
from datasource.kafka.route import StreamRoute
from datasource.sql.route import TableRoute
from indicators.checks.accounts import CORRECTION_SHARE
from indicators.ledger.daybook import DayBook
from indicators.model.doubts import Acceptance, Reason, Trust, Verdict

# Reading a day's topics again is costly, so each try waits twice as long as the last.
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 30, 1800


class Seeding:
    def __init__(self, stream: StreamRoute, tables: TableRoute, decoding: Decoding) -> None:
        self._stream, self._tables, self._decoding = stream, tables, decoding
        self._mended_at, self._pause = NEVER, 0.0

    async def first_seeds(self) -> Sequence[DayBook]:
        """The tables' open days, if they can say how far they reach."""
        tables = self._tables
        while not (health := tables.health).problem:
            if health.last_look and not (health.beats and tables.has_tables and not health.is_replaying):
                break
            if (book := tables.book(self._decoding.today())) and not book.is_summary:
                return self._seeds()
            await asyncio.sleep(0.05)
        return ()

    def mend(self, verdict: Verdict, of_tables: Verdict | None, accepted: Acceptance | None) -> None:
        """`of_tables` is None unless they are fresh. Rows that the stream itself carried need no mending."""
        book, elapsed = self._stream.book(self._decoding.today()), self._decoding.clock.elapsed()
        if book and not verdict.doubts and verdict.checked and elapsed - self._mended_at > 2 * self._pause:
            self._pause = 0
        if not (book and of_tables and verdict.doubts) or elapsed - self._mended_at < self._pause:
            return
        if seeds := self._better_seeds(book, verdict, of_tables, accepted):
            self._stream.mend(seeds)
            self._mended_at = elapsed
            self._pause = min(max(2 * self._pause, _FIRST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)

    def _better_seeds(
        self, book: DayBook, verdict: Verdict, of_tables: Verdict, accepted: Acceptance | None
    ) -> Sequence[DayBook]:
        reasons = {each.reason for each in verdict.doubts}
        is_contested = reasons == {Reason.OVER}
        if Reason.EXPIRED not in reasons and not (book.is_borrowed and (is_contested or reasons & _LACKING)):
            return ()
        if not is_contested:
            return (
                self._seeds() if of_tables.trust >= Trust.CONTESTED or of_tables.trust > verdict.trust else ()
            )
        gravest = verdict.doubts[0]
        is_small = (gravest.amount or 0) <= CORRECTION_SHARE * book.paid
        if is_small or (accepted and accepted.at >= gravest.since):
            return self._seeds()
        # The tables may be the ones that have lost rows, so only the topics can settle it.
        return [book] if self._stream.has_joined_late else ()

    def _seeds(self) -> Sequence[DayBook]:
        """Today's first."""
        today = self._decoding.today()
        books = sorted(self._tables.books.values(), key=lambda each: each.day != today)
        return () if any(each.losses for each in books) else books


_LACKING = {Reason.SHORT, Reason.STALLED, Reason.FELL}
