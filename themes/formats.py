"""Numbers, money and times as they are shown. Every amount and every private text leaves through here."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import TypeVar

from babel.dates import format_date

from indicators.language import Rounded, _, fill
from indicators.model.business import Business
from indicators.model.measures import MeasureKind
from indicators.model.money import SCALE, to_decimal
from themes.locales import current_language, number_locale
from themes.numerals import MINUS, Numerals, numerals, rounded

DASH = "–"
_WHOLE_UNITS_FROM = 1000
_ROUGH_DIGITS = 3


Private = TypeVar("Private")
Public = TypeVar("Public")


@dataclass(frozen=True)
class Formats:
    """It withholds nothing. `VisitorFormats` does."""

    business: Business

    def private(self, value: Private, instead: Public) -> Private | Public:
        """For what is better left out, or put another way, than masked."""
        return value

    def free_text(self, text: str) -> str:
        """Words from a server or from support, which may hold an amount."""
        return text

    def attribute(self, name: str, value: str) -> str:
        """Of a store, a channel, a product or a time."""
        return value

    def shows(self, kind: str) -> bool:
        """Whether a table's cells of that kind may leave as they are."""
        return True

    def money(self, units: int | None, *, cents: bool = False, signed: bool = False) -> str:
        """In full. Unless asked, only small amounts keep their decimals."""
        if units is None:
            return DASH
        return self._amount(units, "cents" if cents else "full", True, signed)

    def short_money(
        self, units: int, *, symbol: bool = True, signed: bool = False, is_listed: bool = False
    ) -> str:
        """12.35M, 1,234.57万 or 1.23 crore."""
        return self._amount(units, "short", symbol, signed, is_listed)

    def money_among(self, units: int, usual: int) -> str:
        """In the unit and to the places of a `usual` amount, so that a column has only one form."""
        return self._amount(units, "among", True, False, True, usual)

    def rough_money(self, units: int, *, signed: bool = False, is_listed: bool = False) -> str:
        """For estimates, to three significant digits."""
        return self._amount(units, "rough", True, signed, is_listed)

    def round_money(self, units: int, *, symbol: bool = True) -> str:
        """For targets and axes, which are round numbers: 120M, not 120.00M."""
        return self._amount(units, "round", symbol, False)

    def axis(self, units: int, kind: MeasureKind = "money") -> str:
        if kind == "money":
            return self.private(self.round_money(units, symbol=False), "")
        is_part = kind == "count" and units % SCALE
        return "" if is_part else self.measure(kind, to_decimal(units)).replace(".0%", "%")

    def span(self, low: int, high: int) -> str:
        least, most = self.rough_money(low), self.rough_money(high)
        return least if least == most else fill("{low}–{high}", low=least, high=most)

    def time(self, instant: int, *, seconds: bool = False, on: date | None = None) -> str:
        """With the date, if it is not the business day `on`."""
        calendar = self.business.calendar
        wall = calendar.wall(instant)
        clock = f"{wall:%H:%M:%S}" if seconds else f"{wall:%H:%M}"
        is_other_day = on is not None and calendar.day_of(instant) != on
        return f"{self.day_of_month(wall.date())} {clock}" if is_other_day else clock

    @staticmethod
    def day(day: date, *, year: bool = False) -> str:
        return _date(day, _("EEE d MMM y") if year else _("EEE d MMM"), current_language())

    @staticmethod
    def day_of_month(day: date) -> str:
        return _date(day, _("d MMM"), current_language())

    @classmethod
    def days(cls, first: date, last: date, *, year: bool = False) -> str:
        if first.year != last.year:
            return "–".join(_date(each, _("d MMM y"), current_language()) for each in (first, last))
        days = "–".join(dict.fromkeys(map(cls.day_of_month, (first, last))))
        return _("{days} {year}", days=days, year=last.year) if year else days

    @staticmethod
    def month(day: date) -> str:
        return _date(day, "MMM", current_language())

    @staticmethod
    def weekday(day: date) -> str:
        return _date(day, "EEEE", current_language())

    def measure(
        self, kind: MeasureKind, value: Decimal | None, *, short: bool = False, cents: bool = False
    ) -> str:
        if value is None:
            return DASH
        if kind == "money":
            units = int(rounded(value * SCALE, 0))
            return (
                self.short_money(units, symbol=False, is_listed=True)
                if short
                else self.money(units, cents=cents)
            )
        if kind == "share":
            return self.percent(float(value), 1)
        is_whole = kind == "count" or abs(value) >= _WHOLE_UNITS_FROM or value == int(value)
        return _number(self._numerals, float(value), 0 if is_whole else 2)

    def count(self, number: int | None) -> str:
        return DASH if number is None else _number(self._numerals, number, 0)

    def decimal(self, number: float, places: int = 1) -> str:
        return _number(self._numerals, number, places)

    def percent(self, share: float, places: int = 0) -> str:
        return f"{_number(self._numerals, round(share * 100, 9), places)}%"

    def change(self, ratio: float | None, places: int = 0) -> str:
        if ratio is None:
            return DASH
        size = self.percent(abs(ratio), places)
        return size if size == self.percent(0, places) else f"{'▲' if ratio > 0 else '▼'} {size}"

    def points(self, difference: float | None) -> str:
        """The change in a share, which is no growth rate."""
        if difference is None:
            return DASH
        return _("{number} points", number=self.change(difference, 1).removesuffix("%"))

    @staticmethod
    def age(seconds: float) -> str:
        if seconds >= 2 * 86_400:
            return _("{count} days", count=int(seconds // 86_400))
        if seconds >= 2 * 3600:
            return _("{count} h", count=int(seconds // 3600))
        return (
            _("{count} min", count=int(seconds // 60))
            if seconds >= 120
            else _("{count} s", count=int(seconds))
        )

    @cached_property
    def _numerals(self) -> Numerals:
        return numerals(str(number_locale()), self.business.currency)

    def _amount(
        self, units: int, form: str, symbol: bool, signed: bool, is_listed: bool = False, usual: int = 0, /
    ) -> str:
        return _money(self._numerals, units, form, symbol, signed, is_listed, usual)


@lru_cache(4096)
def _money(
    writer: Numerals,
    units: int,
    form: str,
    symbol: bool,
    signed: bool,
    is_listed: bool = False,
    usual: int = 0,
) -> str:
    amount, text = to_decimal(units), None
    size = abs(to_decimal(usual) if form == "among" else amount)
    is_small = size < _WHOLE_UNITS_FROM if form in ("full", "among") else 0 < size < 10
    places = writer.cents if form == "cents" or is_small else 0
    if form in ("short", "rough"):
        text = writer.shortened(amount, _ROUGH_DIGITS if form == "rough" else None, is_listed=is_listed)
    elif form == "among":
        text = writer.in_unit_of(size, amount)
    elif form == "round":
        text = writer.shortened(amount, least=1000) or writer.number(amount, 2)
        text = re.sub(r"(?:[.,]00|(?<=[.,]\d)0)(?=\D*$)", "", text)
    is_zero = text is None and not rounded(amount, places)
    text = text or writer.number(amount, places)
    sign = "" if is_zero or not units else MINUS if units < 0 else ("+" if signed else "")
    text = sign + (writer.with_symbol(text) if symbol else text)
    return text if form == "cents" else Rounded(text, _money(writer, units, "cents", True, signed))


@lru_cache(4096)
def _number(writer: Numerals, number: float, places: int) -> str:
    value = Decimal(str(number))
    return MINUS * (rounded(value, places) < 0) + writer.number(value, places)


@lru_cache(256)
def _date(day: date, pattern: str, language: str) -> str:
    return format_date(day, pattern, language)
