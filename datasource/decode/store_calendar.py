"""A store's time zone, country and closed weekdays, from the columns of its list."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from indicators.model.holidays import country_code
from indicators.model.period import WEEKDAYS

_CHINESE_WEEKDAYS = "一二三四五六日"


def _zone(text: str) -> str:
    try:
        return ZoneInfo(text).key
    except (KeyError, ValueError, OSError):
        raise ValueError("is not a time zone such as America/Chicago") from None


def _country(text: str) -> str | None:
    """A list may have other words there, such as Online."""
    with suppress(ValueError):
        return country_code(text)
    return None


def _weekdays(text: str) -> tuple[int, ...]:
    if text.casefold() in ("never", "none", "无休"):
        return ()
    found = set[int]()
    for part in re.split(r"\s*(?:[,;/&+、，]|\band\b)\s*|(?<![-–])\s+(?![-–])", text.casefold()):
        ends = [_weekday(each.strip()) for each in re.split("[-–]", part, maxsplit=1) if part]
        found.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1 if ends else 0))
    return tuple(sorted(found))


def _weekday(word: str) -> int:
    chinese = re.sub("^(?:星期|周)", "", word).replace("天", "日")
    for place, name in enumerate(WEEKDAYS):
        if (len(word) > 2 and f"{name}s".startswith(word.removesuffix("."))) or chinese == _CHINESE_WEEKDAYS[
            place
        ]:
            return place
    raise ValueError("is not some weekdays such as Sat,Sun")


# Each field's headers, and how to read it.
CALENDAR_COLUMNS: dict[str, tuple[tuple[str, ...], Callable[[str], object]]] = {
    "time_zone": (("time_zone", "timezone", "tz", "时区"), cache(_zone)),
    "country": (("country", "country_code", "国家"), cache(_country)),
    "closed_weekdays": (("closed_weekdays", "closed_days", "closing_days", "休息日"), cache(_weekdays)),
}


def calendar_of(columns: Mapping[str, str], reject: Callable[[ValueError], None]) -> dict[str, Any]:
    found = {}
    for field, (headers, read) in CALENDAR_COLUMNS.items():
        for text in [columns[each] for each in headers if each in columns][:1]:
            try:
                found[field] = read(text)
            except ValueError as error:
                reject(ValueError(f"{field} {error}"))
    return found
