"""Where to join the topics, and what must then be taken from other accounts of the open days."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from datasource.kafka.subscription import Extent, Topics
from indicators.checks.accounts import MINOR_SHARE
from indicators.ledger.daybook import Beats, DayBook
from indicators.ledger.indicator_day import IndicatorDay
from indicators.ledger.ledger import IndicatorDays
from indicators.model.calendar import ONE_DAY, Calendar
from indicators.model.contract import HEARTBEAT, Indicator

# How far before the tables' heartbeat the stream is joined. It covers a beat that ran ahead of its sums.
_OVERLAP_MILLISECONDS = 120_000
# So many messages are read in about a second, and the stream is then a witness of its own.
_SHORT_REPLAY = 100_000
# Of the day's messages, so many may be late ones about earlier days.
_STRAY_SHARE = 0.01
_DAY_MILLISECONDS = 86_400_000


@dataclass(frozen=True)
class Joining:
    # By topic. One that is missing is read from its start.
    since: Mapping[str, int] = field(default_factory=dict)
    indicator_days: Mapping[date, IndicatorDays] = field(default_factory=dict)
    beats: Beats = field(default_factory=dict)
    # For each indicator, the instant before which retention has removed messages, and its oldest message.
    expired: Mapping[Indicator, tuple[int, int]] = field(default_factory=dict)
    # Days on which the adopted indicator days make up for that.
    covered: frozenset[tuple[Indicator, date]] = frozenset()
    is_late: bool = False
    # The day of which the stream will not itself carry every row, so that it rests on the tables' word.
    borrowed_day: date | None = None
    is_from_cache: bool = False

    def lost_until(
        self, indicator: Indicator, day: date, calendar: Calendar, *, needs_keys: bool = False
    ) -> int | None:
        """When the day's oldest retained message is from, if retention may have removed earlier ones.

        The cache has no Kafka keys, and unlike the tables it cannot say later that a row of its has moved.
        """
        is_covered = (indicator, day) in self.covered and not (needs_keys and self.is_from_cache)
        cut, oldest = self.expired.get(indicator, (0, 0))
        start = calendar.day_start(day)
        # Retention that keeps far older messages elsewhere has removed none of this day's.
        is_lost = cut > start and oldest > start - _DAY_MILLISECONDS and not is_covered
        return cut if is_lost else None


def instants_to_count(calendar: Calendar, now: int, seeds: Sequence[DayBook]) -> tuple[int, ...]:
    """The start of the day, the end of its first hour, and the start of the seeds' first hour."""
    day = calendar.day_of(now)
    indicator_day = next(seeds[0].indicator_days_with(hours=True), None) if seeds else None
    first = min(indicator_day.blocks) if indicator_day else 0
    return tuple(calendar.instant(calendar.slot_start(day, slot)) for slot in (0, 1, max(first, 1)))


def _can_join_late(extents: Sequence[Extent], seeds: Sequence[DayBook]) -> bool:
    """Only if a second indicator bears the seeds out, and they lack no hour that the topics have."""
    today, since_first_hour, since_seeds = map(sum, zip(*(each.counts for each in extents), strict=True))
    is_whole = set(seeds[0].indicators[:1]) <= seeds[0].indicator_days.keys()
    agreeing = sum(
        abs(each.paid - seeds[0].paid) <= MINOR_SHARE * seeds[0].paid
        for each in seeds[0].indicator_days.values()
    )
    is_borne_out = is_whole and agreeing > 1 and since_first_hour - since_seeds < _STRAY_SHARE * today
    return today > _SHORT_REPLAY and is_borne_out


def plan_joining(
    topics: Topics,
    extents: Mapping[str, Extent],
    calendar: Calendar,
    seeds: Sequence[DayBook] = (),
    saved: DayBook | None = None,
    *,
    is_thorough: bool = False,
) -> Joining:
    """`seeds` are the open days by another account. `saved` is used only for what retention has removed."""
    carriers = {each: topic for topic, carried in topics.items() for each in carried if each is not HEARTBEAT}
    expired = {
        each: (extent.cut, extent.oldest)
        for each, topic in carriers.items()
        if (extent := extents[topic]).cut
    }
    if not seeds:
        books = [saved] if saved else []
        indicator_days = {
            book.day: {
                each: indicator_day for each, indicator_day in book.indicator_days.items() if each in expired
            }
            for book in books
        }
        return Joining({}, indicator_days, {}, expired, _covered(books, expired), is_from_cache=True)
    day_start = calendar.day_start(min(book.day for book in seeds))
    # A channel's writer may be far behind the others, and its rows are then only in the stream.
    marks = [beat.beat_at for beat in seeds[0].beats.values()] or [seeds[0].read_at]
    late = max(min(marks), day_start) - _OVERLAP_MILLISECONDS
    is_late = not is_thorough and _can_join_late([extents[each] for each in set(carriers.values())], seeds)
    start = late if is_late else day_start - _OVERLAP_MILLISECONDS
    seeded = {each for book in seeds for each in book.indicator_days} or carriers.keys()
    since = {
        topic: start
        for topic, carried in topics.items()
        if all(each is HEARTBEAT or each in seeded for each in carried)
    }
    indicator_days = {
        book.day: {
            each: indicator_day
            if is_late
            else _before(indicator_day, book.day, extents[carriers[each]], calendar)
            for each, indicator_day in book.indicator_days.items()
            if each in carriers
        }
        for book in seeds
    }
    # A dead channel's last beat lies before that point. Live ones must come from the stream itself.
    live_from = seeds[0].read_at - _OVERLAP_MILLISECONDS
    beats = {channel: beat for channel, beat in seeds[0].beats.items() if beat.beat_at < live_from}
    since |= {topic: live_from for topic, carried in topics.items() if carried == [HEARTBEAT]}
    is_borrowed = is_late or any(cut > calendar.day_start(seeds[0].day) for cut, _oldest in expired.values())
    borrowed_day = seeds[0].day if is_borrowed else None
    return Joining(since, indicator_days, beats, expired, _covered(seeds, expired), is_late, borrowed_day)


def _covered(
    books: Sequence[DayBook], expired: Mapping[Indicator, tuple[int, int]]
) -> frozenset[tuple[Indicator, date]]:
    return frozenset(
        (each, day)
        for book in books
        for each, (cut, _oldest) in expired.items()
        if (each in book.indicator_days or each in book.indicators)
        and book.read_at + _OVERLAP_MILLISECONDS >= cut
        for day in (book.day, book.day + ONE_DAY)
    )


def _before(indicator_day: IndicatorDay, day: date, extent: Extent, calendar: Calendar) -> IndicatorDay:
    """The hours that began before the topic's messages do."""
    is_trimmed = extent.cut and extent.oldest > calendar.day_start(day) - _DAY_MILLISECONDS
    whole_from = extent.cut if is_trimmed else extent.oldest
    blocks = {
        slot: block
        for slot, block in indicator_day.blocks.items()
        if calendar.instant(calendar.slot_start(day, slot)) <= whole_from
    }
    return IndicatorDay(indicator_day.indicator, blocks)
