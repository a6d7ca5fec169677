"""Keeps apart the keys of one source that differ only in padding, such as "S1" and "S1 ".

They are one store. But a writer that has summed each apart sends each its own value, and those must be added,
not overwrite each other. One spelling alone, however padded, is the same series on every route.
"""

from collections.abc import Sequence
from threading import Lock

from indicators.ledger.catalog import SeriesKey
from indicators.model.contract import Indicator

# Past the minutes of a repeated hour, so that the key's minute is unchanged.
_STEP = 120

_Spelling = tuple[str, ...]


class ExtraSpellings:
    """Those that came second in some source. All the readers of a feed share it."""

    def __init__(self) -> None:
        self._known: dict[tuple[Indicator, SeriesKey], list[_Spelling]] = {}
        self._lock = Lock()

    def number(self, indicator: Indicator, key: SeriesKey, spelling: _Spelling, *, add: bool) -> int:
        with self._lock:
            known = self._known.get((indicator, key), [])
            if add and spelling not in known:
                known = self._known[indicator, key] = [*known, spelling]
            return known.index(spelling) + 1 if spelling in known else 0


class Spellings:
    """Of one indicator in one source."""

    def __init__(self, indicator: Indicator, extra: ExtraSpellings) -> None:
        self._indicator, self._extra = indicator, extra
        self._first: dict[SeriesKey, _Spelling] = {}

    def series_key(self, key: SeriesKey, raw: Sequence[object]) -> SeriesKey:
        """`key` has the ids that `raw` spells."""
        spelling = tuple(each if type(each) is str else bare for each, bare in zip(raw, key[1:], strict=True))
        if self._first.get(key) == spelling:
            return key
        number = self._extra.number(self._indicator, key, spelling, add=False)
        if not number and self._first.setdefault(key, spelling) != spelling:
            number = self._extra.number(self._indicator, key, spelling, add=True)
        return (key[0] + number * _STEP, *key[1:])
