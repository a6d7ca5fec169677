"""Tells which currency money is in, so that amounts in different ones are never added as they stand."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from babel.core import get_global

from indicators.model.dimensions import Store

# Babel's names are left out of the installed program.
_SPELLINGS = {
    "AUD": "A$, AU$, Australian dollar, 澳元",
    "BRL": "R$",
    "CAD": "C$, CA$, $CA, Canadian dollar, 加元",
    "CHF": "Fr, SFr, Swiss franc",
    "CNY": "RMB, CN¥, yuan, renminbi, 人民币",
    "CZK": "Kč",
    "DKK": "Dkr, Danish krone",
    "EUR": "€, euro, 欧元",
    "GBP": "£, pound, sterling, pound sterling, British pound, 英镑",
    "HKD": "HK$, Hong Kong dollar, 港币, 港元",
    "HUF": "Ft, forint",
    "ILS": "₪",
    "INR": "₹, Indian rupee",
    "JPY": "JP¥, 円, yen, Japanese yen, 日元",
    "KRW": "₩, 원, 韩元",
    "MOP": "MOP$, 澳门元",
    "MXN": "MX$, Mexican peso",
    "MYR": "RM",
    "NOK": "Nkr, Norwegian krone",
    "NZD": "NZ$",
    "PHP": "₱",
    "PLN": "zł, złoty, zloty",
    "RUB": "₽",
    "SEK": "Skr, Swedish krona",
    "SGD": "S$, 新加坡元",
    "THB": "฿, baht",
    "TRY": "₺, TL",
    "TWD": "NT$, 新台币",
    "UAH": "₴",
    "USD": "US$, $US, US dollar, 美元",
    "VND": "₫",
    "$": "$, dollar",
    "¥": "¥, 元",
    "kr": "kr, krona, kronor, krone, kroner",
    "Rs": "Rs, rupee",
}
SHARED_SIGNS = {
    "$": (
        *("USD", "ARS", "AUD", "BBD", "BMD", "BND", "BRL", "BSD", "BZD", "CAD", "CLP", "COP", "CUP", "DOP"),
        *("FJD", "GYD", "HKD", "JMD", "KYD", "MOP", "MXN", "NAD", "NZD", "SGD", "TTD", "TWD", "UYU", "XCD"),
    ),
    "¥": ("CNY", "JPY"),
    "kr": ("DKK", "ISK", "NOK", "SEK"),
    "Rs": ("INR", "LKR", "MUR", "NPR", "PKR", "SCR"),
}
# ISO 4217's numbers, which Babel lacks.
_NUMBERS = (
    "AED784 AFN971 ALL008 AMD051 ANG532 AOA973 ARS032 AUD036 AWG533 AZN944 BAM977 BBD052 BDT050 BGN975 "
    "BHD048 BIF108 BMD060 BND096 BOB068 BRL986 BSD044 BTN064 BWP072 BYN933 BZD084 CAD124 CDF976 CHF756 "
    "CLP152 CNY156 COP170 CRC188 CUC931 CUP192 CVE132 CZK203 DJF262 DKK208 DOP214 DZD012 EGP818 ERN232 "
    "ETB230 EUR978 FJD242 FKP238 GBP826 GEL981 GHS936 GIP292 GMD270 GNF324 GTQ320 GYD328 HKD344 HNL340 "
    "HRK191 HTG332 HUF348 IDR360 ILS376 INR356 IQD368 IRR364 ISK352 JMD388 JOD400 JPY392 KES404 KGS417 "
    "KHR116 KMF174 KPW408 KRW410 KWD414 KYD136 KZT398 LAK418 LBP422 LKR144 LRD430 LSL426 LYD434 MAD504 "
    "MDL498 MGA969 MKD807 MMK104 MNT496 MOP446 MRU929 MUR480 MVR462 MWK454 MXN484 MYR458 MZN943 NAD516 "
    "NGN566 NIO558 NOK578 NPR524 NZD554 OMR512 PAB590 PEN604 PGK598 PHP608 PKR586 PLN985 PYG600 QAR634 "
    "RON946 RSD941 RUB643 RWF646 SAR682 SBD090 SCR690 SDG938 SEK752 SGD702 SHP654 SLE925 SLL694 SOS706 "
    "SRD968 SSP728 STN930 SYP760 SZL748 THB764 TJS972 TMT934 TND788 TOP776 TRY949 TTD780 TWD901 TZS834 "
    "UAH980 UGX800 USD840 UYU858 UZS860 VES928 VND704 VUV548 WST882 XAF950 XCD951 XOF952 XPF953 YER886 "
    "ZAR710 ZMW967 ZWL932 "
)
_BY_NUMBER = {each[3:]: each[:3] for each in _NUMBERS.split()}
# These are words, units or common abbreviations too, so they alone do not show a column to hold currencies.
_LOOKALIKE = re.compile(
    r"all|amd|bam|bob|cop|cup|dop|gel|kgs|lsl|mad|mop|pen|php|rub|sar|sos|top|try|ron"
    r"|fr|ft|kr|rm|rs|tl|euro|pounds?|sterling|yuan|yen|\$",
    re.IGNORECASE,
)
_CURRENCY_WORD = (
    r"(?:currency|ccy|curr|w(?:ä|ae)hrungs?|devise|moneda|moeda|divisa|waluta|валюта"
    r"|币种|幣別|币别|货币|貨幣|通貨|통화)(?:iso|code|cd|key|id|name|symbol|代码|种类|类型|コード)*"
)
# "Cur" may be short for "current", so under such a header the values must be currencies too.
_HINT = re.compile(rf".*(?:cur|cu?r+n?cy|{_CURRENCY_WORD})(?:iso|code|cd|id|no|num|number|numeric)*")
# Such a column gives the currency of some other amount than the sale's.
_OTHER_PARTY = re.compile(r"presentment|customer|buyer|card|settle|payout|fee|cost|supplier|original")
_AMOUNT_WORD = re.compile(r"amount|total|price|sales|value")
_EARLIEST_YEAR = 2010
# ISO 4217's code for no currency.
UNKNOWN = "XXX"


def currency_named(text: str) -> str | None:
    """The ISO code for a code, sign or name. A sign that several currencies share stands for itself."""
    spellings, plain = _spellings(), _plain(text)
    return spellings.get(plain) or (spellings.get(plain.removesuffix("s")) if len(plain) > 4 else None)


def currency_key(text: str) -> str:
    """For a value in a column of currencies, where even an unknown one differs from the others."""
    return currency_named(text) or _BY_NUMBER.get(text.strip()) or text.strip().upper()


def split_channel(sent: str) -> tuple[str, str | None]:
    """A feed may send a channel's sales in each currency apart, under an id such as web@EUR."""
    channel, _at, code = sent.rpartition("@")
    return (
        (channel, code)
        if channel and len(code) == 3 and (code == UNKNOWN or _spellings().get(code.lower()) == code)
        else (sent, None)
    )


def currency_in_header(word: str) -> str | None:
    """In "Sales (all)" and "TOP LINE" there is none."""
    return None if _LOOKALIKE.fullmatch(word) and word.isalpha() else currency_named(word)


def merged(keys: Collection[str]) -> dict[str, str]:
    """What each stands for beside the others: ¥ beside CNY is CNY. But $ beside CAD may well be USD."""

    def meaning(key: str) -> str:
        codes = [each for each in (("USD",) if key == "$" else SHARED_SIGNS.get(key, ())) if each in keys]
        return codes[0] if len(codes) == 1 else key

    return {key: meaning(key) for key in keys}


def currencies_among(values: Iterable[str]) -> list[str]:
    """The different currencies in a column of them. With more than one, its amounts cannot be added."""
    return sorted(set(merged({currency_key(each) for each in values} - {""}).values()))


def spellings_among(given: str, values: Collection[str]) -> list[str]:
    """The values that mean the same currency."""
    meanings = merged({*map(currency_key, [given, *values])})
    return [each for each in values if meanings[currency_key(each)] == meanings[currency_key(given)]]


def may_be_one(one: str, other: str) -> bool:
    """Whether two files may mean the same currency, as by $ and CAD, or by a key and a code."""
    if not other or bool(currency_named(one)) != bool(currency_named(other)):
        return True
    return one == other or one in SHARED_SIGNS.get(other, ()) or other in SHARED_SIGNS.get(one, ())


def may_hold_currencies(header: str, values: Collection[str]) -> bool:
    """Some of a column's distinct values are enough to tell that the rest are worth reading."""
    if re.fullmatch(rf"{_CURRENCY_WORD}|.*currency(?:code|key|id)", _letters(header)):
        return True
    named = sum(currency_named(each) is not None for each in values)
    if _HINT.fullmatch(_letters(header)):
        return 2 * (named + len(_BY_NUMBER.keys() & values)) >= len(values)
    return 2 * named > len(values)


def currency_column(columns: Mapping[str, Collection[str]], amount: str = "") -> str | None:
    """The header of the column that gives the currency of sales, from each column's distinct values.

    `amount` is the header of the sales. Of equally likely columns, it is one that mixes currencies.
    """
    found = [header for header, values in columns.items() if holds_currencies(header, values)]
    amounts = [each for each in map(_letters, columns) if _AMOUNT_WORD.search(each)]

    def rank(header: str) -> tuple[bool, bool, bool, int]:
        whose = re.sub(_CURRENCY_WORD, "", _letters(header))
        is_the_amounts = len(whose) > 1 and whose != _letters(header) and whose in _letters(amount)
        is_plain = not _OTHER_PARTY.search(whose)
        return is_the_amounts, not whose, is_plain, len(currencies_among(columns[header]))

    def is_of_another_amount(header: str) -> bool:
        party = _OTHER_PARTY.search(_letters(header))
        return bool(party and party[0] not in _letters(amount) and any(party[0] in each for each in amounts))

    return max((each for each in found if not is_of_another_amount(each)), key=rank, default=None)


def store_currencies(stores: Collection[Store]) -> tuple[str | None, dict[str, str]]:
    """The attribute that holds currencies, and the currency of each store that has one, by its id.

    Give the whole list, and then ask `currencies_among` about the stores whose sales would be added.
    """
    columns: dict[str, set[str]] = {}
    for store in stores:
        for name, value in store.others.items():
            columns.setdefault(name, set()).update(filter(None, [value]))
    if (found := currency_column(columns)) is None:
        return None, {}
    return found, {each.id: currency_key(each.others[found]) for each in stores if each.others.get(found)}


def holds_currencies(header: str, values: Collection[str]) -> bool:
    if not values or not may_hold_currencies(header, values):
        return False
    return bool(re.search(_CURRENCY_WORD, _letters(header)) or _HINT.fullmatch(_letters(header))) or any(
        currency_named(each) and not _LOOKALIKE.fullmatch(_plain(each)) for each in values
    )


@cache
def _spellings() -> dict[str, str]:
    """Codes long out of use are left out, since some, such as ESP and BEL, are also countries'."""
    codes = {
        code
        for history in get_global("territory_currencies").values()
        for code, _start, end, is_tender in history
        if is_tender and (end is None or end[0] >= _EARLIEST_YEAR)
    }
    return {_plain(each): each for each in codes} | {
        _plain(each): key for key, text in _SPELLINGS.items() for each in text.split(",")
    }


def _plain(text: str) -> str:
    return re.sub(r"[\s.]", "", unicodedata.normalize("NFKC", text)).casefold()


def _letters(header: str) -> str:
    return "".join(filter(str.isalnum, _plain(header)))
