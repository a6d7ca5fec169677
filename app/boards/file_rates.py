"""Applies a file of exchange rates to order files, and to the lists that come with them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd

from datasource.decode.dimension_rows import DimensionRows, Record
from datasource.files.orders.line_rates import currencies_of, look_inverted, spelled_rate
from datasource.files.orders.lines import Lines
from datasource.files.tables.options import FileOptions
from datasource.files.tables.rate_file import read_rate_file, which_way
from datasource.problem import Problem
from indicators.arrays import Floats
from indicators.language import _
from indicators.model.business import Business
from indicators.model.calendar import Calendar
from indicators.model.currencies import UNKNOWN, merged
from indicators.model.rates import Quote, Rates

_MOST_NAMED = 6


class FileRates:
    def __init__(
        self, path: Path, options: FileOptions, lines: Lines, given: str | None, calendar: Calendar
    ) -> None:
        """With none `given`, it reports in the currency that the rates lead to, or else the commonest."""
        self._lines, self._calendar, self._by_currency = lines, calendar, currencies_of(lines)
        used = sorted(self._by_currency.keys() - {UNKNOWN}, key=lambda each: -len(self._by_currency[each]))
        self.rows = read_rate_file(path, options, given, used)
        quotes = (
            Quote(each["day"], each["currency"], each["rate"], each.get("units") or Decimal(1), each["other"])
            for each in self.rows.records
        )
        self._rates, last = Rates(tuple(quotes)), lines.days(calendar)[-1]
        dated = (each.day for each in self._rates.quotes if date.min < each.day <= last)
        last = max(dated, default=last)
        self.reporting = given or self._rates.base_among(used) or next(iter(used), "")
        latest = {each: float(own) for each in used if (own := self._of(each, self.reporting, last))}
        foreign = {each: rate for each, rate in latest.items() if each != self.reporting}
        if options.rate_direction is None and foreign and look_inverted(lines, latest):
            first = self.rows.records[0]
            raise which_way(path.name, first["currency"], first["other"], first["rate"])
        named = [spelled_rate(each, self.reporting, rate) for each, rate in foreign.items()][:_MOST_NAMED]
        self.remark = (
            _("By {file}, {rates} on {day}.", file=path.name, rates=", ".join(named), day=last)
            if named
            else _("{file} has no rate that these sales can use.", file=path.name)
        )

    def from_reporting(self) -> Floats:
        """For each line, or NaN."""
        found, days = np.ones(len(self._lines)), self._lines.day_numbers(self._calendar)
        for currency, own in self._by_currency.items():
            codes, distinct = pd.factorize(days[own])
            rates = (self._of(self.reporting, currency, date.fromordinal(each)) for each in distinct.tolist())
            found[own] = np.array([float(each or "nan") for each in rates])[codes]
        return found

    def in_reporting(self, targets: DimensionRows, business: Business) -> DimensionRows:
        """One in another currency is converted at the mean rate of its days."""

        def converted(record: Record) -> Record:
            key, amount = record.get("currency") or self.reporting, record["amount"]
            currency = merged({key, self.reporting, *self._by_currency})[key]
            if currency == self.reporting or not isinstance(amount, Decimal):
                return record
            rates = [
                self._of(currency, self.reporting, each) for each in _days_of(record["period"], business)
            ]
            if not rates or not all(rates):
                text = _(
                    "A target for {period} is in {currency}, which has no rate then.",
                    period=record["period"],
                    currency=currency,
                )
                raise Problem(text)
            return {
                **record,
                "amount": amount * Decimal(float(np.mean([float(each or 0) for each in rates]))),
            }

        return replace(targets, records=tuple(map(converted, targets.records)))

    def _of(self, currency: str, wanted: str, day: date) -> Fraction | None:
        return self._rates.of(currency, wanted, day, self.reporting, is_planned=True)


def _days_of(period: date | str, business: Business) -> Sequence[date]:
    if isinstance(period, date):
        return [period]
    campaigns = (each for each in business.campaigns if each.name == period)
    return found.days if (found := next(campaigns, None) or business.fiscal.named(period)) else ()
