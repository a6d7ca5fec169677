"""Past days from the topics. Their hours are read a month at a time, folded, and let go."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from datasource.connections.kafka_access import KAFKA_FAILURES
from datasource.days.wanted import Copies, Wanted
from datasource.decode.rows import Decoding
from datasource.kafka.intake import Intake
from datasource.kafka.joining import instants_to_count, plan_joining
from datasource.kafka.route import StreamRoute, until_one_ends
from datasource.kafka.subscription import HistoryLostError, Subscription
from datasource.problem import Problem
from indicators.days.copies import DayCopy
from indicators.ledger.daybook import DayBook, newest_beat
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import RouteName
from indicators.model.dimensions import Dimensions

log = logging.getLogger(__name__)

_DAYS_AT_ONCE = 31
# Beside tables, the topics are a witness if they hold so few messages since the day. For a day that the
# tables cannot vouch for, more are worth reading.
_WITNESS_MESSAGES, _RESCUE_MESSAGES = 200_000, 1_000_000
_LOOK_SECONDS, _RETRY_SECONDS = 0.1, 5
# Beside tables, a stream that has yet to be joined is waited for so long.
_JOINING_SECONDS = 10
# The share of its time in which it reads days again.
_DUTY = 0.1


class TopicDays:
    route, seen_through = RouteName.STREAM, 0

    def __init__(self, stream: StreamRoute, decoding: Decoding) -> None:
        self._stream, self._decoding = stream, decoding
        self.problem: Problem | None = None
        self.copies: Copies = {}
        # Every change that the stream had heard of by then is marked on its copy.
        self.followed_at: int | None = None
        self._dimensions, self._wanted = Dimensions(), Wanted()
        # With no tables, every day is read whatever it costs.
        self.is_only_source = False
        # When each day's reading began, on the elapsed clock.
        self._read_at: dict[date, float] = {}
        # Those that would cost too much, each with whether the tables could vouch for it then.
        self._passed_over: dict[date, bool] = {}
        self._rests_until, self._began = 0.0, decoding.clock.elapsed()

    @property
    def progress(self) -> object:
        return self.will_answer(date.min), len(self._passed_over), sum(self._passed_over.values())

    def want(self, wanted: Wanted, dimensions: Dimensions) -> None:
        self._wanted, self._dimensions = wanted, dimensions

    def will_answer(self, day: date) -> bool:
        health = self._stream.health
        is_joining = self._decoding.clock.elapsed() - self._began < _JOINING_SECONDS
        is_reading = health.is_ready or ((self.is_only_source or is_joining) and not health.is_replaying)
        return is_reading and not (self.problem or health.problem or self._is_passed_over(day))

    async def run(self) -> None:
        while True:
            if self._stream.health.is_ready and not self._stream.health.problem:
                self._follow()
                try:
                    await self._read(self._due())
                    self.problem = None
                except Exception as error:
                    if not isinstance(error, (Problem, HistoryLostError, *KAFKA_FAILURES)):
                        log.exception("Past days could not be read from the topics.")
                    self.problem = self._stream.access.explain(error)
                    await asyncio.sleep(_RETRY_SECONDS)
            await asyncio.sleep(max(_LOOK_SECONDS, self._stream.look_every / 4))

    def _follow(self) -> None:
        """The live stream sees every later message about a past day, and every later beat."""
        look, touched, calendar = self._stream.health.last_look, self._stream.touched, self._decoding.calendar
        assert look is not None
        changed: dict[date, DayCopy] = {}
        for day, copy in self.copies.items():
            if touched.get(day, -1) >= self._read_at[day]:
                changed |= (
                    {} if copy.is_outdated else {day: replace(copy, compared_at=look.now, is_outdated=True)}
                )
            elif (
                copy.has_rows
                and copy.book.beats is not look.beats
                and not copy.book.is_closed(calendar, self._dimensions)
            ):
                book = replace(copy.book, beats=look.beats, read_at=newest_beat(look.beats) or look.now)
                changed[day] = replace(copy, book=book)
        self.copies = {**self.copies, **changed} if changed else self.copies
        self.followed_at = look.now

    def _due(self) -> list[date]:
        wanted, copies = self._wanted, self.copies
        due = list(wanted.unmet(copies))
        if self._decoding.clock.elapsed() >= self._rests_until:
            due += [each for each in wanted.days if each in copies and copies[each].is_outdated]
        return [each for each in dict.fromkeys(due) if not self._is_passed_over(each)]

    def _is_passed_over(self, day: date) -> bool:
        was_vouched = self._passed_over.get(day)
        is_worth_more = was_vouched and day in self._wanted.unvouched
        return was_vouched is not None and not (is_worth_more or self.is_only_source)

    async def _read(self, days: Sequence[date]) -> None:
        if not days:
            return
        clock, calendar, look = self._decoding.clock, self._decoding.calendar, self._stream.health.last_look
        assert look is not None
        began, days = clock.elapsed(), days[:_DAYS_AT_ONCE]
        async with self._stream.subscribe() as second:
            extents = await second.survey(instants_to_count(calendar, look.now, ()), look.now)
            if not self.is_only_source and not (days := await self._worth_reading(second, days)):
                return
            joining = plan_joining(second.indicators, extents, calendar)
            replay = Intake(self._decoding, joining, date.max, days, lambda beats: None)
            replay.expect(second.indicators)
            start = calendar.day_start(min(days) - ONE_DAY)
            await second.seek({}, {} if self.is_only_source else dict.fromkeys(second.indicators, start))
            await until_one_ends(
                second.consume(replay.handle), second.reach_end(second.partitions, open_transactions=False)
            )
        replay.apply_deletes(float("inf"))
        blank = DayBook(
            date.min,
            self.route,
            {},
            look.beats,
            newest_beat(look.beats) or look.now,
            indicators=self._stream.indicators,
        )
        for day in days:
            book = replace(
                blank, day=day, indicator_days=replay.ledger.indicator_days(day), losses=replay.losses(day)
            )
            self._read_at[day] = began
            self.copies = self._wanted.trimmed({**self.copies, day: DayCopy.of(book, self._decoding.catalog)})
            await asyncio.sleep(0)
        self._rests_until = clock.elapsed() + (clock.elapsed() - began) / _DUTY

    async def _worth_reading(self, topics: Subscription, days: Sequence[date]) -> list[date]:
        """Halves its way to the oldest day since which the topics hold few enough messages."""
        calendar, now, unvouched = self._decoding.calendar, self._decoding.clock.now(), self._wanted.unvouched
        worth: set[date] = set()
        for most, some in (
            (_WITNESS_MESSAGES, sorted(days)),
            (_RESCUE_MESSAGES, sorted(unvouched & {*days})),
        ):
            low, high = 0, 0 if worth.issuperset(some) else len(some)
            while low < high:
                middle = (low + high) // 2 if low or high < len(some) else 0
                extents = await topics.survey([calendar.day_start(some[middle] - ONE_DAY)], now)
                is_cheap = sum(each.counts[0] for each in extents.values()) <= most
                low, high = (low, middle) if is_cheap else (middle + 1, high)
            worth.update(some[low:])
        self._passed_over |= {day: day not in unvouched for day in days if day not in worth}
        return [each for each in days if each in worth]
