"""A clock that runs fast dates its beats ahead. Each is dated instead by when it was first seen."""

from indicators.ledger.daybook import Beat, Beats

_JITTER_MILLISECONDS = 2000
# Further ahead than this, a beat that has not been seen to change may be from a job long dead.
_BELIEVABLE_MILLISECONDS = 120_000


class BeatDates:
    def __init__(self) -> None:
        # By channel: the time that the beat gave, and the one that it was given.
        self._known: dict[str, tuple[int, int]] = {}
        self._polled_at = 0

    def dated(self, beats: Beats, now: int) -> Beats:
        self._known = {
            channel: (beat.beat_at, self._date(channel, beat, now)) for channel, beat in beats.items()
        }
        self._polled_at = now
        return {channel: beat.dated(self._known[channel][1]) for channel, beat in beats.items()}

    def _date(self, channel: str, beat: Beat, now: int) -> int:
        given, dated = self._known.get(channel, (None, 0))
        if beat.beat_at == given:
            return dated
        if beat.beat_at <= now + _JITTER_MILLISECONDS:
            return beat.beat_at
        if given is not None:
            return max(self._polled_at, dated + 1)
        return now if beat.beat_at <= now + _BELIEVABLE_MILLISECONDS else now - _BELIEVABLE_MILLISECONDS
