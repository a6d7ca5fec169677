"""Exchange rates. Each holds from its day until the next or until it lapses, and none is ever guessed."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

import numpy as np

from indicators.arrays import Ints

# So many rates are a series, and show how often the next is due.
_LEAST_SERIES, _SHORTEST_LIFE = 4, timedelta(14)
Pair = tuple[str | None, str | None]


class Quote(NamedTuple):
    """From `day` on, `units` of `currency` are worth `value` of `other`. Zero says that none is known."""

    day: date
    currency: str
    value: Decimal
    units: Decimal = Decimal(1)
    # None is the reporting currency.
    other: str | None = None


@dataclass(frozen=True)
class Rates:
    quotes: tuple[Quote, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.quotes)

    @cached_property
    def currencies(self) -> frozenset[str]:
        return frozenset(own for pair in self._by_pair for own in pair if own)

    def base_among(self, used: Iterable[str]) -> str | None:
        """The currency that the rates are stated in, if that is plain."""
        named = {each.other or "" for each in self.quotes}
        found = {*used} - self.currencies if "" in named else named
        return found.pop() if len(found) == 1 else None

    def of(
        self, currency: str, wanted: str, day: date, reporting: str, *, is_planned: bool = False
    ) -> Fraction | None:
        """How much of `wanted` one unit is worth: as quoted either way round, or else through a third.

        For a plan, the latest rate never lapses.
        """

        def quoted(one: str, other: str) -> Fraction | None:
            if one == other:
                return Fraction(1)
            spellings = [
                (one, other),
                (None if one == reporting else one, None if other == reporting else other),
            ]
            found = (own for each in spellings if (own := self._latest(each, day, is_planned)))
            return max(found, key=lambda each: each[0], default=(day, None))[1]

        through = (
            first * second
            for each in (wanted, reporting, *sorted(self.currencies))
            if (first := quoted(currency, each)) and (second := quoted(each, wanted))
        )
        return next(through, None)

    def _latest(self, pair: Pair, day: date, is_planned: bool) -> tuple[date, Fraction] | None:
        quotes = self._by_pair.get(pair, ())
        if not (place := bisect_right(quotes, day, key=lambda each: each.day)):
            return None
        quote = quotes[place - 1]
        if not is_planned and day - quote.day > self._lives[pair]:
            return None
        rate = Fraction(quote.value) / Fraction(quote.units)
        return quote.day, rate if quote.currency == pair[0] or not rate else 1 / rate

    @cached_property
    def _lives(self) -> dict[Pair, timedelta]:
        def life(days: list[date]) -> timedelta:
            if len(days) < _LEAST_SERIES:
                return timedelta.max
            return max(2 * median_high(after - before for before, after in pairwise(days)), _SHORTEST_LIFE)

        return {pair: life(sorted({each.day for each in own})) for pair, own in self._by_pair.items()}

    @cached_property
    def _by_pair(self) -> dict[Pair, list[Quote]]:
        """Under both ways round. On a day that is quoted both ways, the way that is asked for is last."""
        found: dict[Pair, list[Quote]] = {}
        for way in (-1, 1):
            for each in self.quotes:
                one, other = (each.currency, each.other)[::way]
                found.setdefault((one, other), []).append(each)
        return {pair: sorted(own, key=lambda each: each.day) for pair, own in found.items()}


def converted(amounts: Ints, rate: Fraction) -> Ints:
    """Exactly, rounded half away from zero."""
    sizes = np.abs(amounts) * float(rate)
    found = np.floor(np.minimum(sizes, 2.0**62) + 0.5).astype(np.int64)
    # Floating point can err only this close to a half.
    for place in np.flatnonzero(np.abs(sizes % 1 - 0.5) <= sizes * 1e-15).tolist():
        found.flat[place] = min(int(abs(int(amounts.flat[place])) * rate + Fraction(1, 2)), 2**62)
    signed: Ints = found * np.sign(amounts)
    return signed
