"""Whether most of an indicator's recent messages were rejected, as when a producer changes its format."""

from collections.abc import Sequence

RECENT = 10
_MOST = 6
# A burst of junk is over in a moment. A longer spell has hidden sales.
_LASTING_MILLISECONDS = 10_000


class Legibility:
    def __init__(self) -> None:
        # Each message's time, and whether it was rejected.
        self._recent: list[tuple[int, bool]] = []
        # The first and last rejected message of the present spell, and of one that has just ended.
        self.spell: tuple[int, int] | None = None
        self._ended: tuple[int, int] | None = None

    def note(self, messages: Sequence[tuple[int, bool]]) -> None:
        self._recent = sorted([*self._recent, *messages], key=lambda each: each[0])[-RECENT:]
        bad = [at for at, is_bad in self._recent if is_bad]
        if len(bad) >= _MOST:
            self.spell = (self.spell or bad)[0], bad[-1]
        elif self.spell:
            first, last = self.spell[0], max([self.spell[1], *bad])
            self.spell, self._ended = None, (first, last) if last - first >= _LASTING_MILLISECONDS else None

    def take_ended(self) -> tuple[int, int] | None:
        ended, self._ended = self._ended, None
        return ended
