"""Everything read so far from the topics, which outlives any one connection."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date

from aiokafka import TopicPartition

from datasource.kafka.held_deletes import HeldDeletes
from datasource.kafka.messages import BeatDecoder, Message, SalesDecoder
from datasource.kafka.subscription import Bookmark, Topics
from datasource.rows import Decoding
from indicators.contract import HEARTBEAT, Indicator
from indicators.daybook import Beat, Beats, DayBook
from indicators.ledger import Ledger

# How far before the tables' heartbeat the stream is joined. It covers a beat that ran ahead of its sums.
SEED_OVERLAP_MILLISECONDS = 120_000
_LOG_APPEND_TIME = 1


class Intake:
    """Holds every day from `first_day` on, and the `earlier_days`."""

    def __init__(
        self,
        decoding: Decoding,
        first_day: date,
        earlier_days: Iterable[date],
        on_rewind: Callable[[Beats], None],
    ) -> None:
        self._decoding, self._on_rewind = decoding, on_rewind
        self.first_day, self.earlier_days = first_day, set(earlier_days)
        self.ledger = Ledger()
        self.beats: dict[str, Beat] = {}
        self.bookmarks: dict[TopicPartition, Bookmark] = {}
        self.since: dict[str, int] = {}
        self.changed_at: int | None = None
        self.beat_appended_at: int | None = None
        self._decoders: dict[Indicator, SalesDecoder | BeatDecoder] = {}
        self._topics: Topics = {}
        self._deletes, self._dropped_beats = HeldDeletes(), dict[str, float]()
        self._beat_partitions: dict[str, tuple[int, int]] = {}

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(notice for decoder in self._decoders.values() for notice in decoder.notices)

    def holds(self, day: date) -> bool:
        return day >= self.first_day or day in self.earlier_days

    def seed(self, books: Sequence[DayBook], topics: Topics) -> None:
        """Start from the tables' days, so that only the topics' last moments need reading."""
        start = books[0].read_at - SEED_OVERLAP_MILLISECONDS
        streamed = {each for carried in topics.values() for each in carried}
        for book in books:
            self.ledger.adopt(
                book.day, {each: sheet for each, sheet in book.sheets.items() if each in streamed}
            )
        seeded = {HEARTBEAT}.union(*(book.sheets for book in books))
        if seeded == {HEARTBEAT}:
            seeded = streamed
        self.since = {topic: start for topic, carried in topics.items() if seeded.issuperset(carried)}
        # A dead channel's last beat lies before that point. Live ones must come from the stream itself.
        self.beats = {channel: beat for channel, beat in books[0].beats.items() if beat.beat_at < start}

    def expect(self, topics: Topics) -> None:
        self._topics = topics
        for indicator in {each for carried in topics.values() for each in carried} - self._decoders.keys():
            is_beat = indicator is HEARTBEAT
            self._decoders[indicator] = (
                BeatDecoder(self._decoding) if is_beat else SalesDecoder(indicator, self._decoding)
            )

    def handle(self, partition: TopicPartition, messages: Sequence[Message]) -> None:
        last, clock = messages[-1], self._decoding.clock
        for decoder in map(self._decoders.__getitem__, self._topics[partition.topic]):
            if isinstance(decoder, BeatDecoder):
                for channel, beat in decoder.decode(messages):
                    self._take_beat(channel, beat, partition.partition)
                if last.timestamp_type == _LOG_APPEND_TIME:
                    self.beat_appended_at = max(last.timestamp, self.beat_appended_at or 0)
            elif self.ledger.apply(self._deletes.sift(decoder.decode(messages), clock.elapsed()), self.holds):
                self.changed_at = max(min(last.timestamp, clock.now()), self.changed_at or 0)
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

    def _take_beat(self, channel: str, beat: Beat | None, partition: int) -> None:
        if beat is None:
            self._dropped_beats.setdefault(channel, self._decoding.clock.elapsed())
            return
        self._dropped_beats.pop(channel, None)
        held_partition, held_at = self._beat_partitions.get(channel, (partition, 0))
        if beat.beat_at < held_at:
            if partition != held_partition:
                # Left behind when added partitions moved the key: old, but no replay.
                return
            self._on_rewind({channel: Beat(held_at)})
        self.beats[channel], self._beat_partitions[channel] = beat, (partition, beat.beat_at)
