"""Everything read so far from the topics, which outlives any one connection."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import chain

import numpy as np
from aiokafka import TopicPartition

from datasource.decode.losses import Losses
from datasource.decode.rows import Decoding
from datasource.kafka.formats.envelopes import Message
from datasource.kafka.held_deletes import HeldDeletes
from datasource.kafka.joining import Joining
from datasource.kafka.messages import BeatDecoder, SalesDecoder
from datasource.kafka.subscription import Bookmark, Topics
from datasource.kafka.zone_check import ZoneHint
from indicators.ledger.catalog import SeriesKey
from indicators.ledger.daybook import Beat, Beats
from indicators.ledger.ledger import Batch, Ledger, block_number, is_later, stamp, time_of
from indicators.model.contract import HEARTBEAT, TOTAL_DAY, Indicator
from indicators.model.doubts import Loss, Reason

_LOG_APPEND_TIME = 1
# How far a beat may be ahead of a producer's or a server's clock, and of this computer's.
_LEEWAY_MILLISECONDS, _OWN_CLOCK_LEEWAY_MILLISECONDS = 120_000, 1_800_000
_HOUR_MILLISECONDS = 3_600_000


class Intake:
    """Holds every day from `first_day` on, and the `earlier_days`."""

    def __init__(
        self,
        decoding: Decoding,
        joining: Joining,
        first_day: date,
        earlier_days: Iterable[date],
        on_rewind: Callable[[Beats], None],
        touched: dict[date, float] | None = None,
    ) -> None:
        """`touched` is given the time of the last message about each day that it does not hold."""
        self._touched = {} if touched is None else touched
        self._decoding, self.joining, self._on_rewind = decoding, joining, on_rewind
        self.first_day, self.earlier_days = first_day, set(earlier_days)
        self.ledger, self._losses = Ledger(), Losses(decoding.catalog)
        for day, indicator_days in joining.indicator_days.items():
            self.ledger.adopt(day, indicator_days)
        self.beats: dict[str, Beat] = dict(joining.beats)
        self.bookmarks: dict[TopicPartition, Bookmark] = {}
        self.changed_at: dict[Indicator, int] = {}
        self.beat_appended_at: int | None = None
        self._decoders: dict[Indicator, SalesDecoder | BeatDecoder] = {}
        self._topics: Topics = {}
        self._deletes, self._dropped_beats = HeldDeletes(), dict[str, float]()
        self._beat_partitions: dict[str, tuple[int, int]] = {}
        self._truncated_at: dict[Indicator, int] = {}

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(notice for decoder in self._decoders.values() for notice in decoder.notices)

    @property
    def zone_hints(self) -> list[ZoneHint]:
        return [hint for decoder in self._decoders.values() if (hint := decoder.zone_check.hint())]

    def holds(self, day: date) -> bool:
        return day >= self.first_day or day in self.earlier_days

    def forget_unheld(self) -> None:
        self.ledger.keep(self.holds)
        self._losses.keep(lambda _indicator, day: self.holds(day))

    def losses(self, day: date) -> tuple[Loss, ...]:
        calendar, found = self._decoding.calendar, list(self._losses.of(day))
        for indicator, decoder in self._decoders.items():
            spell = decoder.legibility.spell if isinstance(decoder, SalesDecoder) else None
            if spell and calendar.day_of(spell[0]) <= day <= calendar.day_of(spell[1]):
                found.append(Loss(Reason.UNREADABLE, indicator, *spell))
            # A delete of an unknown key may be of a row that was forgotten, or that no message brought.
            if (strays := decoder.known.strays) and indicator in self.ledger.indicator_days(day):
                start = 0 if self.ledger.has_adopted_rows(day) else calendar.day_start(day)
                if times := [written for written, forgotten in strays if start <= forgotten]:
                    found.append(Loss(Reason.REJECTED, indicator, min(times), max(times), len(times)))
            cut = self.joining.lost_until(indicator, day, calendar, needs_keys=decoder.needs_keys)
            # A day's one total is whole in any of its messages.
            if cut and not (indicator == TOTAL_DAY and indicator in self.ledger.indicator_days(day)):
                found.append(Loss(Reason.EXPIRED, indicator, calendar.day_start(day), cut))
        return tuple(found)

    def expect(self, topics: Topics) -> None:
        self._topics = topics
        for indicator in {each for carried in topics.values() for each in carried} - self._decoders.keys():
            is_beat = indicator is HEARTBEAT
            self._decoders[indicator] = (
                BeatDecoder(self._decoding)
                if is_beat
                else SalesDecoder(indicator, self._decoding, self._takes)
            )

    def handle(self, partition: TopicPartition, messages: Sequence[Message]) -> None:
        """All is read before anything is applied, since reading may be stopped and begun again."""
        last, decoders = messages[-1], [self._decoders[each] for each in self._topics[partition.topic]]
        sales = [(each, each.decode(messages)) for each in decoders if isinstance(each, SalesDecoder)]
        beats = [each.decode(messages) for each in decoders if isinstance(each, BeatDecoder)]
        for each in decoders:
            each.known.commit()
        for decoder, batch in sales:
            self._take_sales(batch, last.timestamp)
            if spell := decoder.legibility.take_ended():
                self._doubt_rows_older_than(batch.indicator, spell)
        for message, channel, beat in chain(*beats):
            self._take_beat(channel, beat, message)
        if beats and last.timestamp_type == _LOG_APPEND_TIME:
            self.beat_appended_at = max(last.timestamp, self.beat_appended_at or 0)
        self.bookmarks[partition] = Bookmark(last.offset, last.timestamp)

    @property
    def has_held_deletes(self) -> bool:
        return bool(self._deletes or self._dropped_beats)

    def apply_deletes(self, came_before: float) -> None:
        """Call it having read to the end, when any insert that followed them is in."""
        for batch in self._deletes.release(came_before):
            self.ledger.apply(batch, self.holds)
        for channel in [each for each, came in self._dropped_beats.items() if came <= came_before]:
            del self._dropped_beats[channel]
            self.beats.pop(channel, None)

    def _takes(self, day: date) -> bool:
        if not (is_held := self.holds(day)):
            self._touched[day] = self._decoding.clock.elapsed()
        return is_held

    def _take_sales(self, batch: Batch, written_at: int) -> None:
        indicator, clock, changed = batch.indicator, self._decoding.clock, False
        rejected = [each for each in batch.rejected if self._is_newest(indicator, *each)]
        if batch.truncated_at is not None:
            self._truncated_at[indicator] = max(batch.truncated_at, self._truncated_at.get(indicator, 0))
            changed = self.ledger.clear(indicator, batch.truncated_at)
            self._losses.keep(lambda each, _day: each is not indicator)
        if batch.stamps is not None and indicator in self._truncated_at:
            # Another partition may yet bring rows from before the truncation.
            is_kept = time_of(batch.stamps) >= self._truncated_at[indicator]
            batch = batch if is_kept.all() else batch.only(is_kept)
        self._losses.mend(batch)
        self._losses.add(indicator, rejected)
        if self.ledger.apply(self._deletes.sift(batch, clock.elapsed()), self.holds) or changed:
            at = max(min(written_at, clock.now()), self.changed_at.get(indicator, 0))
            self.changed_at = self.changed_at | {indicator: at}

    def _is_newest(self, indicator: Indicator, block: int, key: SeriesKey, written: int) -> bool:
        stamps = self.ledger.written(indicator, block)
        series = self._decoding.catalog.series[indicator].get(key)
        return series is None or series >= len(stamps) or bool(is_later(written, stamps[series]))

    def _doubt_rows_older_than(self, indicator: Indicator, spell: tuple[int, int]) -> None:
        """Nobody knows which keys the unreadable messages had, so any key of their hours may be short."""
        calendar, catalog = self._decoding.calendar, self._decoding.catalog
        places = {calendar.locate(calendar.wall(at)) for at in (*range(*spell, _HOUR_MILLISECONDS), spell[1])}
        for block in {
            block_number(day, slot * indicator.has_hours) for day, slot in places if self.holds(day)
        }:
            stamps = self.ledger.written(indicator, block)
            older = np.flatnonzero((stamps >= 0) & (time_of(stamps) < spell[1])).tolist()
            self._losses.add(
                indicator, [(block, catalog.key(indicator, each), stamp(spell[1], 0)) for each in older]
            )

    def _take_beat(self, channel: str, beat: Beat | None, message: Message) -> None:
        clock = self._decoding.clock
        if beat is None:
            self._dropped_beats.setdefault(channel, clock.elapsed())
            return
        self._dropped_beats.pop(channel, None)
        leeway = 0 if message.timestamp_type == _LOG_APPEND_TIME else _LEEWAY_MILLISECONDS
        if message.timestamp > 0 and beat.beat_at > message.timestamp + leeway:
            beat = beat.dated(message.timestamp)
        held_partition, held_at = self._beat_partitions.get(channel, (message.partition, 0))
        if (
            beat.beat_at
            > clock.now() + (_LEEWAY_MILLISECONDS if clock.is_trusted else _OWN_CLOCK_LEEWAY_MILLISECONDS)
            and message.timestamp_type != _LOG_APPEND_TIME
        ):
            # Its true time is unknown, so the next beat is no rewind from it.
            self.beats[channel] = beat.dated(clock.now())
            return
        if beat.beat_at < held_at:
            if message.partition != held_partition:
                # Left behind when added partitions moved the key: old, but no replay.
                return
            self._on_rewind({channel: Beat(held_at)})
        self.beats[channel], self._beat_partitions[channel] = beat, (message.partition, beat.beat_at)
