"""How a locale writes a number and an amount, from Babel's data. Rounding is half up, and done once."""

from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal, localcontext
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_precision, get_currency_symbol, parse_pattern

MINUS = "−"
_SHORTEN_FROM = _MYRIAD = 10_000
_ANY_SIZE = Context(prec=MAX_PREC)


def rounded(amount: Decimal, places: int) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, _ANY_SIZE)


class Numerals:
    def __init__(self, locale: Locale, currency: str | None) -> None:
        self._locale, self._grouping = locale, locale.decimal_formats[None].pattern.partition(".")[0]
        self.cents = get_currency_precision(currency) if currency else 2
        pattern, symbol = locale.currency_formats["standard"], _symbol(currency)
        before, after = (each[0].strip("\u200e\u200f") for each in (pattern.prefix, pattern.suffix))
        before += "\u00a0" if before == "¤" and symbol[-1:].isalpha() else ""
        self._around = (before.replace("¤", symbol), after.replace("¤", symbol)) if symbol else ("", "")
        self._units = _units(locale)

    def number(self, amount: Decimal, places: int) -> str:
        """Without its sign."""
        pattern = _pattern(self._grouping + ("." + "0" * places if places > 0 else ""))
        # A formula of the user's own can give any number of digits.
        with localcontext(prec=max(amount.adjusted(), 0) + 28):
            return str(pattern.apply(abs(rounded(amount, places)), self._locale))

    def with_symbol(self, text: str) -> str:
        return f"{self._around[0]}{text}{self._around[1]}"

    def shortened(
        self,
        amount: Decimal,
        digits: int | None = None,
        *,
        least: int = _SHORTEN_FROM,
        is_listed: bool = False,
    ) -> str | None:
        """In its largest unit, to two places or to so many significant `digits`. None if it needs no unit."""
        size = abs(rounded(amount, digits - 1 - amount.adjusted()) if digits else amount)
        if is_listed and self._units and self._units[-1][0] == _MYRIAD and size >= _MYRIAD**2 - 50:
            # Down a column, 1.20亿 would look smaller than 9,000.00万.
            return self.number(size / _MYRIAD, 0) + self._units[-1][1]
        for (unit, name), (below, _) in zip(self._units, [*self._units[1:], (1, "")], strict=True):
            # 99,999,999 is 1.00亿, not 10,000.00万.
            if size >= least and rounded(size / below, 2) * below >= unit:
                return (
                    self.number(size / unit, max(digits - 1 - (size / unit).adjusted(), 0) if digits else 2)
                    + name
                )
        return None

    def in_unit_of(self, usual: Decimal, amount: Decimal) -> str | None:
        """None if the `usual` amount needs no unit."""
        fitting = (each for each in self._units if usual >= max(each[0], _SHORTEN_FROM))
        return next((self.number(amount / unit, 2) + name for unit, name in fitting), None)


@cache
def numerals(locale: str, currency: str | None) -> Numerals:
    return Numerals(Locale.parse(locale), currency)


_pattern = cache(parse_pattern)


def _units(locale: Locale) -> list[tuple[int, str]]:
    """Largest first. Indian English says lakh and crore in full, where its short forms are L and Cr."""
    forms = locale.compact_decimal_formats["long" if str(locale) == "en_IN" else "short"]["other"]
    units = {}
    for magnitude, form in forms.items():
        name = form.pattern.replace("0", "").replace("'", "").replace("\u202f", "\u00a0")
        if name.strip() not in ("", "thousand") and form.pattern.startswith("0"):
            units[int(magnitude) // 10 ** (form.pattern.count("0") - 1)] = name
    return sorted(units.items(), reverse=True)


def _symbol(currency: str | None) -> str:
    """As written in the currency's own country: ¥, not CN¥."""
    if currency is None:
        return ""
    try:
        return get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}")).replace("￥", "¥")
    except (UnknownLocaleError, ValueError):
        return get_currency_symbol(currency, "en")
