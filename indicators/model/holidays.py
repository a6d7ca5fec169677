"""Each country's public holidays, and the day on which each fell the year before."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from indicators.model.calendar import ONE_DAY

if TYPE_CHECKING:
    from holidays import HolidayBase

_MOST_PARTS = 20
# The library knows each country's codes and its English name.
_OTHER_NAMES = {
    "CN": "中国, 中国大陆, Mainland China",
    "DE": "Deutschland, 德国",
    "ES": "España, 西班牙",
    "FR": "法国",
    "GB": "UK, Britain, Great Britain, 英国",
    "GB-ENG": "England",
    "GB-NIR": "Northern Ireland",
    "GB-SCT": "Scotland",
    "GB-WLS": "Wales",
    "HK": "香港, 中国香港",
    "IE": "Republic of Ireland, ROI, 爱尔兰",
    "JP": "日本",
    "MO": "Macao, 澳门, 中国澳门",
    "NL": "The Netherlands, Holland, 荷兰",
    "SG": "新加坡",
    "US": "United States of America, 美国",
}


def country_code(text: object) -> str:
    """From a name or a code. It may name a part of the country, as DE-BY does."""
    written = str(text).strip()
    country, _dash, part = written.upper().partition("-")
    code = _codes().get(_letters(written))
    if code is None and part and (whole := _codes().get(_letters(country))):
        code = f"{whole}-{part}" if part in _library(whole, 2000).subdivisions else None
    if code is None:
        raise ValueError("is not a country such as Germany, DE or DE-BY")
    return code


@lru_cache(512)
def holidays_of(country: str | None, year: int) -> Mapping[date, str]:
    """With no country, they are the days on which shops are most often shut."""
    from dateutil.easter import easter  # type: ignore[import-untyped]

    christmas = {date(year, 12, 25): "Christmas Day", date(year, 12, 26): "Boxing Day"}
    listed = _listed(country, year) if country else {date(year, 1, 1): "New Year's Day", **christmas}
    if christmas.keys().isdisjoint(listed):
        return listed
    # Shops keep these whether or not the law does.
    names = ("Good Friday", "Holy Saturday", "Easter Sunday", "Easter Monday")
    found = {easter(year) + (place - 2) * ONE_DAY: name for place, name in enumerate(names)}
    return found | {date(year, 12, 24): "Christmas Eve", date(year, 12, 31): "New Year's Eve"} | listed


@lru_cache(512)
def year_before(country: str | None, year: int) -> Mapping[date, date]:
    """Of each of that year's holidays. One that lasts several days pairs them in order."""
    by_name = defaultdict[str, tuple[list[date], list[date]]](lambda: ([], []))
    for side, own in enumerate((year, year - 1)):
        for day, names in sorted(holidays_of(country, own).items()):
            for name in names.split("; "):
                by_name[name][side].append(day)
    return {ours: theirs for days in by_name.values() for ours, theirs in zip(*days, strict=False)}


def _listed(country: str, year: int) -> dict[date, str]:
    """Some countries leave holidays to their parts, as Canada does Thanksgiving."""
    whole = _library(country, year)
    parts = whole.subdivisions if "-" not in country and len(whole.subdivisions) <= _MOST_PARTS else ()
    kept = Counter(own for each in parts for own in _library(f"{country}-{each}", year).items())
    return {day: name for (day, name), count in kept.items() if 2 * count > len(parts)} | dict(whole)


def _library(country: str, year: int) -> "HolidayBase":
    from holidays import country_holidays

    code, _dash, part = country.partition("-")
    # A day that is given in lieu of a holiday is an ordinary one for shops.
    return country_holidays(code, part or None, year, observed=False, language="en_US")


@cache
def _codes() -> dict[str, str]:
    from holidays.registry import COUNTRIES

    known = {_letters(name): names[1] for names in COUNTRIES.values() for name in names}
    return known | {_letters(name): code for code, text in _OTHER_NAMES.items() for name in text.split(",")}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
