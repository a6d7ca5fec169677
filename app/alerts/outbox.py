"""What one destination has yet to be told. What it has been told is kept on disk, and outlives a restart."""

from dataclasses import dataclass
from itertools import accumulate

from app.alerts.alarms import Alarm, Alarms
from app.alerts.destination import Destination
from app.alerts.records import AlertRecords
from app.host.notes import printable

# WeCom takes 2,048 bytes, of which the title and the stamp need some.
_MOST_BYTES = 1600
_REST_SECONDS = 3600

# An alarm's key and its kind, or None for its having cleared.
News = tuple[str, str | None]


@dataclass(frozen=True)
class Letter:
    alarms: tuple[Alarm, ...]
    is_clearing: bool

    @property
    def news(self) -> set[News]:
        return {(each.key, None if self.is_clearing else each.kind) for each in self.alarms}

    @property
    def lines(self) -> list[str]:
        return [printable(each.when_cleared if self.is_clearing else each.text) for each in self.alarms]


class Outbox:
    def __init__(self, destination: Destination, records: AlertRecords, confirm_after: float) -> None:
        self.destination, self._records, self._confirm_after = destination, records, confirm_after
        self._kind = f"told {destination.name}"
        self._told = records.all(self._kind, Alarm)
        self._first_seen: dict[News, float] = {}

    def due(self, alarms: Alarms, elapsed: float) -> Letter | None:
        """News that has stood for `confirm_after`, as much as fits one message. Bad news goes first."""
        for alarm in [each for each in self._told.values() if each.day not in (None, alarms.day)]:
            self._forget(alarm)
        news: dict[News, Alarm] = {
            (key, each.kind): each
            for key, each in alarms.raised.items()
            if self.destination.wants(each) and (key not in self._told or self._told[key].kind != each.kind)
        }
        news |= {(key, None): each for key, each in self._told.items() if alarms.is_clear(each)}
        self._first_seen = {each: self._first_seen.get(each, elapsed) for each in news}
        ripe = [each for each in news if elapsed - self._first_seen[each] >= self._confirm_after]
        if not ripe:
            return None
        is_clearing = ripe[0][1] is None
        letter = Letter(tuple(news[each] for each in ripe if (each[1] is None) is is_clearing), is_clearing)
        sizes = accumulate(len(line.encode()) + 1 for line in letter.lines)
        return Letter(letter.alarms[: max(sum(size <= _MOST_BYTES for size in sizes), 1)], is_clearing)

    def delivered(self, letter: Letter) -> None:
        for alarm in letter.alarms:
            if letter.is_clearing:
                self._forget(alarm)
            else:
                self._told[alarm.key] = alarm
                self._records.put(self._kind, alarm.key, alarm)

    def set_aside(self, letter: Letter, elapsed: float) -> None:
        """It reached nobody. Whatever of it still stands in an hour is news again."""
        self._first_seen |= dict.fromkeys(letter.news, elapsed + _REST_SECONDS - self._confirm_after)

    def _forget(self, alarm: Alarm) -> None:
        self._told.pop(alarm.key, None)
        self._records.put(self._kind, alarm.key, None)
