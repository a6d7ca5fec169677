"""Order lines in several currencies: each is converted by its own rate, or kept apart under its currency."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa

from datasource.decode.rows import ABSENT
from datasource.files.orders.amounts import numbers_in
from datasource.files.orders.lines import Lines
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.column import TextColumn
from datasource.files.tables.rate_file import which_way
from indicators.arrays import Ints
from indicators.language import _
from indicators.model.contract import Kind
from indicators.model.currencies import UNKNOWN, split_channel
from indicators.model.rates import converted

RATE = "rate"
# So many lines in each currency tell their usual size, and sizes this far apart are no difference in prices.
_LEAST_LINES, _TIMES_APART = 100, 4


def by_currency(channels: TextColumn, currencies: TextColumn, reporting: str | None) -> TextColumn:
    """Each row's channel, followed by its currency as a feed would send it."""
    names, keys = channels.texts.to_pylist(), currencies.texts.to_pylist()
    codes, pairs = pd.factorize(channels.codes.astype(np.int64) * len(keys) + currencies.codes)

    def sent(channel: str, key: str) -> str:
        key = key or reporting or UNKNOWN
        return tagged if split_channel(tagged := f"{channel}@{key}")[1] else f"{channel}@{UNKNOWN}"

    texts = [sent(names[each // len(keys)], keys[each % len(keys)]) for each in pairs.tolist()]
    return TextColumn(texts := pa.array(texts), codes.astype(np.int32)).renamed(texts)


def currencies_of(lines: Lines) -> dict[str, Ints]:
    """Each one's lines."""
    names = np.array([split_channel(each)[1] or "" for each in lines.channel_ids])
    found = {
        each: np.flatnonzero((names == each)[lines.channel]) for each in sorted(set(names.tolist()) - {""})
    }
    return {name: own for name, own in found.items() if len(own)}


def look_inverted(lines: Lines, rates: Mapping[str, float]) -> bool:
    """Whether the usual sale is far more alike in all currencies when the rates are turned round."""
    sales = {name: own[lines.amount[own] > 0] for name, own in currencies_of(lines).items() if name in rates}
    sizes = [
        (np.median(lines.amount[own]), rates[name]) for name, own in sales.items() if len(own) >= _LEAST_LINES
    ]
    as_given, turned = (
        np.ptp(np.log([float(size) * rate**way for size, rate in sizes] or [1.0])) for way in (1, -1)
    )
    return bool(as_given - turned > np.log(_TIMES_APART))


class LineRates:
    def __init__(self, rows: OrderRows, currencies: TextColumn, reporting: str | None) -> None:
        self._rows, self._where = rows, rows.cells.column_name(RATE)
        self._rates: list[Decimal | None] = [
            each if each and each > 0 else None for each in numbers_in(rows, RATE).to_pylist()
        ]
        values = np.array([float(each or "nan") for each in self._rates])[rows[RATE].codes]
        is_given, keys = rows.kept & np.isfinite(values), currencies.texts.to_pylist()
        own = {key: values[is_given & (currencies.codes == place)] for place, key in enumerate(keys) if key}
        self._usual = {key: float(np.median(each)) for key, each in own.items() if len(each)}
        at_par = [key for key in self._usual if (own[key] == 1).all()]
        self.reporting = reporting or (at_par[0] if len(at_par) == 1 else None)
        # If its own lines have another rate, the rates lead to some other currency.
        self.are_usable = bool(self._usual) and self._usual.get(reporting or "", 1) == 1

    def convert(self, lines: Lines) -> Lines:
        """A line with no rate stays in its own currency, and the board says so."""
        assert lines.rate is not None
        direction, foreign = (
            self._rows.options.rate_direction,
            [each for each in self._usual.items() if each[1] != 1],
        )
        if foreign and direction is None and look_inverted(lines, self._usual):
            raise which_way(self._where, foreign[0][0], self.reporting, f"{foreign[0][1]:g}")
        money = {field: own.copy() for field, own in lines.measures.items() if field.kind is Kind.MONEY}
        amount = lines.amount.copy()
        order = np.argsort(lines.rate, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(lines.rate[order])) + 1):
            if given := self._rates[lines.rate[own[0]]]:
                rate = 1 / Fraction(given) if direction == "inverse" else Fraction(given)
                for each in (amount, *money.values()):
                    each[own] = np.where(
                        each[own] == ABSENT, ABSENT, converted(each[own] * (each[own] != ABSENT), rate)
                    )
        for currency, usual in foreign[:1]:
            text = _(
                "Each line is converted by column {column}, as in {example}.",
                column=self._where,
                example=spelled_rate(currency, self.reporting, usual, is_inverse=direction == "inverse"),
            )
            self._rows.remark(text)
        parts = [split_channel(each) for each in lines.channel_ids]
        bare = list(dict.fromkeys(name for name, _currency in parts))
        is_done = (
            np.array([bool(each) for each in self._rates])[lines.rate]
            | np.array([own == self.reporting for _name, own in parts])[lines.channel]
        )
        channel = np.where(
            is_done,
            np.array([bare.index(name) for name, _currency in parts])[lines.channel],
            lines.channel + len(bare),
        )
        return replace(
            lines,
            amount=amount,
            measures={**lines.measures, **money},
            channel=channel,
            channel_ids=[*bare, *lines.channel_ids],
        )


def spelled_rate(currency: str, other: str | None, rate: float, *, is_inverse: bool = False) -> str:
    return f"1 {currency} = {rate ** (-1 if is_inverse else 1):.6g} {other or ''}".strip()
