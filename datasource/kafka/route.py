"""Keeps the stream's ledger current through any number of lost connections."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import date
from typing import Any

from datasource.connections.kafka_access import KAFKA_FAILURES, KafkaAccess
from datasource.decode.naming import worth_reading
from datasource.decode.rows import Decoding
from datasource.health import Look, RouteHealth
from datasource.kafka.held_deletes import HOLD_SECONDS
from datasource.kafka.intake import Intake
from datasource.kafka.joining import instants_to_count, plan_joining
from datasource.kafka.messages import source_name
from datasource.kafka.subscription import HistoryLostError, LayoutChangedError, Subscription
from datasource.problem import Problem
from indicators.ledger.daybook import DayBook, newest_beat
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import HEARTBEAT, Indicator, RouteName

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.4
_TOPIC_CHECK_SECONDS = 30
_LARGE_BACKLOG = 20_000
_LONGEST_RETRY_SECONDS = 4
# After a longer absence, starting over is quicker and cannot miss a tombstone that has been compacted away.
_RESUME_WITHIN_SECONDS = 600

Seeder = Callable[[], Awaitable[Sequence[DayBook]]]
Subscriber = Callable[[], AbstractAsyncContextManager[Subscription]]


class _MendingError(Exception):
    """What the stream took from the tables is in doubt."""


async def _no_seed() -> Sequence[DayBook]:
    return ()


class StreamRoute:
    name = RouteName.STREAM

    def __init__(
        self,
        access: KafkaAccess,
        subscribe: Subscriber,
        decoding: Decoding,
        health: RouteHealth,
        look_every: float = _LOOK_SECONDS,
    ) -> None:
        self.access = access
        self.subscribe = subscribe
        self._decoding = decoding
        self.look_every = look_every
        # Other accounts of the open days to start from: the tables', and this board's own of an earlier run.
        self.seeder: Seeder = _no_seed
        self.saved: Callable[[date], DayBook | None] = lambda day: None
        self.indicators: tuple[Indicator, ...] = ()
        self._mend_from: Sequence[DayBook] | None = None
        self._is_borrowed = False
        self._books: dict[date, DayBook] = {}
        self.health = health
        self.offers_heartbeat = False
        self.notices: tuple[str, ...] = ()
        # What may be a fault, for whoever sets the board up.
        self.suspicions: tuple[str, ...] = ()
        self.sources: tuple[str, ...] = ()
        # When a message about each day that it does not hold last came, on the elapsed clock.
        self.touched: dict[date, float] = {}
        self._intake: Intake | None = None
        self._subscription: Subscription | None = None

    @property
    def progress(self) -> float | None:
        return self._subscription.progress if self._subscription and not self.health.is_synced else None

    @property
    def is_catching_up(self) -> bool:
        return bool(
            self._subscription and not self.health.problem and self._subscription.backlog > _LARGE_BACKLOG
        )

    @property
    def records_read(self) -> int:
        return sum(each.accepted + each.rejected for each in map(self._decoding.rejects.tally, self.sources))

    def book(self, day: date) -> DayBook | None:
        intake, look = self._intake, self.health.last_look
        if not (intake and look and self.health.is_ready and intake.holds(day)):
            return None
        indicator_days, known = intake.ledger.indicator_days(day), self._books.get(day)
        if not (known and known.beats is look.beats and known.indicator_days == indicator_days):
            known = self._books[day] = DayBook(
                day,
                self.name,
                indicator_days,
                look.beats,
                newest_beat(look.beats) or look.now,
                indicators=self.indicators,
                changed_at=intake.changed_at,
                losses=intake.losses(day),
                is_borrowed=self._is_borrowed or day == intake.joining.borrowed_day,
            )
        return known

    @property
    def has_joined_late(self) -> bool:
        return bool(self._intake and self._intake.joining.is_late)

    def mend(self, seeds: Sequence[DayBook]) -> None:
        """Read all that the topics hold of the open days again, taking from `seeds` only what they lack."""
        self._mend_from = seeds

    async def run(self) -> None:
        failures = 0
        while True:
            looked = self.health.last_look
            try:
                async with self.subscribe() as self._subscription:
                    await self._follow(self._subscription)
            except LayoutChangedError:
                log.info("The topics or their partitions changed; reconnecting.")
            except HistoryLostError:
                log.warning("A topic was recreated or truncated; reading the stream afresh.")
                self._forget()
            except _MendingError:
                log.warning("The stream's figures are in doubt; reading it afresh.")
                self._forget()
            except Exception as error:
                if not isinstance(error, (Problem, *KAFKA_FAILURES)):
                    log.exception("The stream route failed.")
                self.health.problem = self.access.explain(error)
            failures = failures + 1 if self.health.last_look is looked else 0
            await asyncio.sleep(
                min(0.25 * 2 ** min(failures, 8), _LONGEST_RETRY_SECONDS) * random.uniform(0.5, 1)
            )

    def _forget(self) -> None:
        self._intake, self.health.is_synced, self._books = None, False, {}

    async def _follow(self, subscription: Subscription) -> None:
        look = self.health.last_look
        if (
            look
            and self._decoding.clock.elapsed() - look.began > _RESUME_WITHIN_SECONDS
            and self.health.is_synced
        ):
            self._forget()
        carried = worth_reading(
            (each for indicators in subscription.indicators.values() for each in indicators),
            self._decoding.naming,
        )
        self.offers_heartbeat = HEARTBEAT in carried
        self.indicators = tuple(each for each in carried if each is not HEARTBEAT)
        self.sources = tuple(source_name(each, self._decoding.naming) for each in self.indicators)
        intake = self._intake = self._intake or await self._begin(subscription)
        intake.expect(subscription.indicators)
        await subscription.seek(intake.bookmarks, intake.joining.since)
        await until_one_ends(
            subscription.consume(intake.handle),
            self._watch(subscription, intake),
            self._drop_closed_days(intake),
        )

    async def _begin(self, subscription: Subscription) -> Intake:
        is_mending, today = self._mend_from is not None, self._decoding.today()
        seeds = self._mend_from or (await self.seeder() if self.offers_heartbeat else ())
        saved, calendar, now = self.saved(today), self._decoding.calendar, self._decoding.clock.now()
        extents = await subscription.survey(instants_to_count(calendar, now, seeds), now)
        joining = plan_joining(
            subscription.indicators, extents, calendar, seeds, saved, is_thorough=is_mending
        )
        self._mend_from, self._is_borrowed = None, any(joining.indicator_days.values())
        first_day = min((book.day for book in seeds), default=today - ONE_DAY)
        return Intake(self._decoding, joining, first_day, (), self.health.note_rewind, self.touched)

    async def _watch(self, subscription: Subscription, intake: Intake) -> None:
        """Count beats only once the data before them is applied, so that no stuck partition looks live."""
        clock = self._decoding.clock
        beating = [
            each for each in subscription.partitions if HEARTBEAT in subscription.indicators[each.topic]
        ]
        selling = [
            each for each in subscription.partitions if subscription.indicators[each.topic] != [HEARTBEAT]
        ]
        if not self.health.is_synced:
            await subscription.reach_end(selling, open_transactions=True)
            await subscription.reach_end(beating, open_transactions=False)
            # The first frame must not show rows that were deleted long ago.
            await asyncio.sleep(HOLD_SECONDS * intake.has_held_deletes)
        topics_checked, previous = clock.elapsed(), None
        while True:
            if self._mend_from is not None:
                raise _MendingError
            began = clock.elapsed()
            await subscription.reach_end(beating, open_transactions=False)
            beats, appended_at = dict(intake.beats), intake.beat_appended_at
            if appended_at and previous and appended_at != previous[1] and clock.elapsed() - previous[0] < 3:
                clock.set(appended_at, by_database=False)
            now, previous = clock.now() - round((clock.elapsed() - began) * 1000), (began, appended_at)
            await subscription.reach_end(selling, open_transactions=True)
            subscription.check_partitions()
            intake.apply_deletes(began - HOLD_SECONDS)
            beats = {channel: beat for channel, beat in beats.items() if channel in intake.beats}
            changed_at = max(intake.changed_at.values(), default=None)
            self._is_borrowed = self._is_borrowed and intake.ledger.has_adopted_rows(self._decoding.today())
            self.health.observe(
                Look(began, now, beats, clock.is_trusted, changed_at=changed_at), clock.elapsed()
            )
            hints = intake.zone_hints
            self.notices = (*intake.notices, *(each.text for each in hints if each.is_sure))
            self.suspicions = tuple(each.text for each in hints if not each.is_sure)
            if began - topics_checked > _TOPIC_CHECK_SECONDS:
                topics_checked = began
                await subscription.check_topics()
            await asyncio.sleep(self.look_every)

    async def _drop_closed_days(self, intake: Intake) -> None:
        while True:
            intake.first_day = max(intake.first_day, self._decoding.today() - ONE_DAY)
            intake.forget_unheld()
            self._books = {day: book for day, book in self._books.items() if intake.holds(day)}
            await asyncio.sleep(max(1, self.look_every))


async def until_one_ends(*jobs: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
