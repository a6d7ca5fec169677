"""Numbers, money and times as they are shown. Money is rounded here, once, half up."""

from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_interval
from babel.numbers import get_currency_precision, get_currency_symbol

from indicators.business import Business
from indicators.money import to_decimal
from themes.language import _

DASH = "–"
MINUS = "−"
_WHOLE_UNITS_FROM = 1000
_SHORTEN_FROM = 10_000
_SUFFIXES = ("", "K", "M", "B", "T")


@cache
def _symbol(currency: str | None) -> str:
    """As written in the currency's own country: ¥, not CN¥."""
    if currency is None:
        return ""
    try:
        symbol = get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}"))
    except (UnknownLocaleError, ValueError):
        symbol = get_currency_symbol(currency, "en")
    return f"{symbol}\u00a0" if symbol[-1].isalpha() else symbol.replace("￥", "¥")


@dataclass(frozen=True)
class Formats:
    business: Business

    def money(self, units: int | None, *, cents: bool = False, signed: bool = False) -> str:
        """In full. Unless asked, only small amounts keep their decimals."""
        if units is None:
            return DASH
        amount, currency = to_decimal(units), self.business.currency
        places = get_currency_precision(currency) if currency else 2
        rounded = _round(amount, places if cents or abs(amount) < _WHOLE_UNITS_FROM else 0)
        return (
            f"{MINUS if rounded < 0 else '+' * (signed and rounded > 0)}{_symbol(currency)}{abs(rounded):,}"
        )

    def short_money(self, units: int, *, symbol: bool = True, signed: bool = False) -> str:
        """To three significant digits: 71.3M."""
        amount = abs(to_decimal(units))
        if amount < _SHORTEN_FROM:
            text = f"{_round(amount, 2 if 0 < amount < 10 else 0):,}"
        else:
            amount = _round(amount, 2 - amount.adjusted())
            step = min(amount.adjusted() // 3, len(_SUFFIXES) - 1)
            shifted = amount.scaleb(-3 * step)
            text = f"{_round(shifted, max(0, 2 - shifted.adjusted())):,}{_SUFFIXES[step]}"
        sign = MINUS if units < 0 else "+" * (signed and units > 0)
        return f"{sign}{_symbol(self.business.currency) * symbol}{text}"

    def axis_money(self, units: int) -> str:
        amount = to_decimal(units)
        step = min(max(amount.adjusted(), 0) // 3, len(_SUFFIXES) - 1) if amount else 0
        return f"{MINUS * (units < 0)}{abs(amount).scaleb(-3 * step).normalize():f}{_SUFFIXES[step]}"

    def time(self, instant: int, *, seconds: bool = False, on: date | None = None) -> str:
        """With the date, if it is not the business day `on`."""
        calendar = self.business.calendar
        wall = calendar.wall(instant)
        clock = f"{wall:%H:%M:%S}" if seconds else f"{wall:%H:%M}"
        is_other_day = on is not None and calendar.day_of(instant) != on
        return f"{format_date(wall, 'd MMM', 'en')} {clock}" if is_other_day else clock

    @staticmethod
    def day(day: date, *, year: bool = False) -> str:
        return format_date(day, "EEE d MMM y" if year else "EEE d MMM", "en")

    @staticmethod
    def days(first: date, last: date) -> str:
        return format_interval(first, last, "MMMd", locale="en_GB")

    @staticmethod
    def day_of_month(day: date) -> str:
        return format_date(day, "d MMM", "en")

    @staticmethod
    def weekday(day: date) -> str:
        return format_date(day, "EEEE", "en")

    @staticmethod
    def count(number: int | None) -> str:
        return DASH if number is None else f"{number:,}"

    @staticmethod
    def percent(share: float, places: int = 0) -> str:
        return f"{_round(Decimal(f'{share * 100:.9f}'), places) + 0:,}%".replace("-", MINUS)

    @classmethod
    def change(cls, ratio: float | None, places: int = 0) -> str:
        if ratio is None:
            return DASH
        arrow = (
            "" if cls.percent(abs(ratio), places) == cls.percent(0, places) else "▲ " if ratio > 0 else "▼ "
        )
        return arrow + cls.percent(abs(ratio), places)

    @classmethod
    def points(cls, difference: float | None) -> str:
        """The change in a share, which is no growth rate."""
        if difference is None:
            return DASH
        return _("{number} points", number=cls.change(difference, 1).removesuffix("%"))

    @staticmethod
    def age(seconds: float) -> str:
        for size, unit, least in ((86_400, "days", 2), (3600, "h", 2), (60, "min", 2)):
            if seconds >= size * least:
                return f"{int(seconds // size)} {unit}"
        return f"{int(seconds)} s"


def _round(amount: Decimal, places: int) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
