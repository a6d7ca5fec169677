"""The engine's exchange rates, as SQL. Each row is converted at its day's rate, and then rounded."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from datasource.days.detail_table import is_among
from indicators.engine.exchange import Exchange
from indicators.ledger.catalog import Catalog
from indicators.model.contract import COST, Field, Kind

_RATE_PLACES = 15


def bare_channel(channel: Any, catalog: Catalog) -> Any:
    """Without the currency that a row may name after it."""
    for code in catalog.currencies.ids:
        channel = sa.func.replace(channel, f"@{code}", "")
    return channel


def converted_rows(
    query: sa.Select[Any],
    exchange: Exchange,
    fields: Sequence[Field],
    days: Sequence[date],
    rounded: Callable[[Any], Any],
) -> sa.Select[Any]:
    row = query.selected_columns
    currency, used = _currency_of(row, exchange)
    rate = sa.case({each: rate_by_day(exchange, each, row.day, days) for each in used}, value=currency)
    columns = {
        each.name: rounded(row[each.name] * rate)
        for each in fields
        if each.kind is Kind.MONEY and each.name in row
    }
    if COST.name in columns and exchange.dimensions.products.has_costs:
        # The pipeline may have taken it from the product list, which is in the reporting currency.
        columns[COST.name] = sa.case((currency == exchange.reporting, columns[COST.name]))
    columns["channel"] = bare_channel(row.channel, exchange.catalog)
    chosen = (columns[name].label(name) if name in columns else own for name, own in row.items())
    return query.with_only_columns(*chosen, maintain_column_froms=True)


def rate_by_day(exchange: Exchange, currency: str, day: Any, days: Sequence[date]) -> Any:
    """Zero where there is none. It halves the days at each step, since a year may have a rate for each."""
    steps = [
        (next(own), rate) for rate, own in groupby(sorted(days), lambda each: exchange.rate(currency, each))
    ]

    def among(own: Sequence[tuple[date, Fraction | None]]) -> Any:
        if len(own) == 1:
            rate = own[0][1] or Fraction(0)
            return sa.literal_column(f"{Decimal(round(rate * 10**_RATE_PLACES)).scaleb(-_RATE_PLACES):f}")
        half = len(own) // 2
        return sa.case((day < str(own[half][0]), among(own[:half])), else_=among(own[half:]))

    return among(steps)


def _currency_of(row: Any, exchange: Exchange) -> tuple[Any, list[str]]:
    """With all that it can be."""
    known, tagged = exchange.dimensions, exchange.catalog.currencies.ids
    cases = [(sa.func.right(row.channel, 4) == f"@{each}", each) for each in tagged]
    for column, listed in ((row.channel, known.channels), (row.store_id, known.stores)):
        ids = defaultdict[str, list[str]](list)
        for each in (own for own in listed.values() if own.currency):
            ids[exchange.name(each.currency)].append(each.id)
        cases += [
            (is_among(column, own), name)
            for name, own in ids.items()
            if column is row.channel or name != exchange.reporting
        ]
    used = sorted({exchange.reporting, *(name for _condition, name in cases)})
    return sa.case(*cases, else_=exchange.reporting) if cases else sa.literal(exchange.reporting), used
