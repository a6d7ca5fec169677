"""One spell of scanning: from clearing an earlier outage's rows to the last beat."""

import time
from collections.abc import Sequence
from datetime import date, datetime

import sqlalchemy as sa

from datasource.clock import Clock
from indicators.ledger.daybook import Beat, Beats
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY, ONE_HOUR, SLOTS
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR
from pipeline.scan.order_system import OrderSystem
from pipeline.scan.reader import Skipped, merge
from pipeline.schema.result_writer import Results, ResultWriter
from pipeline.standby.scanner import Harvest, Scanner

# A step returns this often, so that a pin to the primary is obeyed in the middle of a full pass.
_STEP_SECONDS = 0.5


class Shift:
    def __init__(
        self,
        systems: Sequence[OrderSystem],
        writer: ResultWriter,
        business: Business,
        clock: Clock,
        first_day: date,
        every: float,
    ) -> None:
        self._writer = writer
        self._calendar = business.calendar
        self._clock = clock
        self.first_day = first_day
        self.is_warm = False
        self._scanners = [Scanner(each, business, clock, first_day, every) for each in systems]
        self._harvests = [Harvest() for _ in systems]
        self._results: list[dict[datetime, Results]] = [{} for _ in systems]
        start = self._calendar.slot_start(first_day, 0)
        self._end = self._calendar.slot_start(self._calendar.day_of(clock.now()), SLOTS)
        # Every hour is written once even if no system has reported it, which wipes what was left there.
        self._unwiped = {start + number * ONE_HOUR for number in range((self._end - start) // ONE_HOUR)}
        self._unwritten: set[datetime] = set()
        self._has_begun = self._is_cleared = False
        self._beats: Beats = {}

    @property
    def problems(self) -> list[str]:
        return [
            f"{scanner.system.name}: {each.problem}"
            for scanner, each in zip(self._scanners, self._harvests, strict=True)
            if each.problem
        ]

    @property
    def skipped(self) -> list[Skipped]:
        return [each for harvest in self._harvests for each in harvest.skipped]

    def stop(self) -> None:
        for scanner in self._scanners:
            scanner.stop()

    def step(self, connection: sa.Connection) -> None:
        deadline = time.monotonic() + _STEP_SECONDS
        if not self._has_begun:
            # An old beat, not none: a standby with no heartbeat at all would be
            # believed on the switch's word.
            self._beat(
                connection,
                {self._scanners[0].system.name: Beat(self._calendar.day_start(self.first_day - ONE_DAY))},
            )
            self._has_begun = True
        while not self._is_cleared and time.monotonic() < deadline:
            start = self._calendar.slot_start(self.first_day, 0)
            self._is_cleared = not self._writer.clear_an_hour_outside(
                connection, [STORE_HOUR, CHANNEL_MINUTE], start, self._end
            )
            connection.commit()
        if not self._unwritten:
            self._gather()
        while self._is_cleared and self._unwritten and time.monotonic() < deadline:
            hour = min(self._unwritten)
            self._writer.replace_hour(
                connection, hour, merge(each[hour] for each in self._results if hour in each)
            )
            connection.commit()
            self._unwritten.discard(hour)
            self._unwiped.discard(hour)
        if self._is_cleared and not self._unwritten and self._has_reported:
            self._beat(connection, self._merged_beats())
            self.is_warm = True

    @property
    def has_work(self) -> bool:
        return bool(self._unwritten) or not self._is_cleared

    @property
    def _has_reported(self) -> bool:
        return all(each.beats or each.problem for each in self._harvests) and any(
            each.beats for each in self._harvests
        )

    def _gather(self) -> None:
        self._harvests = [scanner.harvest() for scanner in self._scanners]
        oldest = self._calendar.slot_start(self._calendar.day_of(self._clock.now()) - ONE_DAY, 0)
        for results, harvest in zip(self._results, self._harvests, strict=True):
            self._unwritten.update(hour for hour, rows in harvest.hours.items() if results.get(hour) != rows)
            results |= harvest.hours
            for hour in [hour for hour in results if hour < oldest and hour not in self._unwritten]:
                del results[hour]
        if self._has_reported:
            self._unwritten |= self._unwiped

    def _merged_beats(self) -> Beats:
        """A system that has not finished a pass is in through nothing, which marks the total as partial."""
        nothing = self._calendar.day_start(self.first_day)
        merged: dict[str, Beat] = {}
        for scanner, harvest in zip(self._scanners, self._harvests, strict=True):
            unread = dict.fromkeys(scanner.system.channels or [scanner.system.name], Beat(nothing, nothing))
            for channel, beat in (harvest.beats or unread).items():
                other = merged.get(channel, beat)
                marks = [each.complete_through for each in (beat, other) if each.complete_through is not None]
                merged[channel] = Beat(min(beat.beat_at, other.beat_at), min(marks, default=None))
        return merged

    def _beat(self, connection: sa.Connection, beats: Beats) -> None:
        if beats != self._beats:
            self._writer.beat(connection, beats)
            connection.commit()
            self._beats = beats
