"""Reads a column of times as written. Day-first or month-first is decided from the whole column."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from datasource.files.tables.column import TextColumn, matches
from datasource.files.tables.options import DateOrder, Unclear, choices_of
from indicators.arrays import Ints, Mask
from indicators.language import _

DAY_SECONDS = 86_400
# In place of seconds: the text has no such part, or has one that cannot be read.
ABSENT, UNREADABLE = -1, -2
NO_OFFSET = DAY_SECONDS

_ISO = r"^20\d\d-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?$"
_COMPACT = (r"^((?:19|20)\d{6})[T ]?(\d\d)(\d\d)(\d\d)?(Z|[-+]\d{4})?$", r"\1 \2:\3:\4\5")
_DOTTED = (r"^(\S+[-/.]\d+\.?,?) (\d\d?)\.(\d\d)(?:\.(\d\d))?$", r"\1 \2:\3:\4")
_DOTTED_ALONE = (r"^([1-9]|[01]\d|2[0-3])\.([0-5]\d)$", r"\1:\2")
_PARTS = (
    r"^(?P<day>.*?)[T ,]*(?P<clock>(?:[上下]午 ?)?\d\d?[:：时h]\d\d(?:[:：分]\d\d)?)"
    r"(?:[.,:]\d+)?(?P<rest>.*)$"
)
_CLOCK = re.compile(
    r"(?P<before>[上下]午)? ?(?P<hour>\d\d?)[:时h](?P<minute>\d\d)(?:[:分](?P<second>\d\d))?[分秒]? ?"
    r"(?:(?P<after>[AaPp])\.? ?[Mm]\.?)? ?(?:(?P<utc>Z|UTC|GMT)|Uhr|[A-Z]{2,3}T)? ?"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_WEEKDAY = re.compile(
    r"\(?(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?|(?:星期|周)[一二三四五六日天])\)?,?|\bat$",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(\d{4}|\d\d?) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d{4}|\d\d?) ?[日.]?")
_WORDED_DATE = re.compile(
    r"(?=.*[A-Za-z]{3})(?=.*\b\d\d?(?:st|nd|rd|th)?\b.*\d\d|.*\d{4}.*\d).{6,30}|\d\d[A-Za-z]{3}\d{4}|\d{8}"
)
# Days since 1899, as a spreadsheet saves a date or a time whose cell has lost its format.
_SERIAL = r"^(?:[3-6]\d{4}(?:[.,]\d+)?|0[.,]\d+)$"
_SERIAL_OF_1970 = 25_569
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Times:
    """For each row, in seconds: its date since 1970, its time of day, and its offset from UTC."""

    day: Ints
    clock: Ints
    # None where no row has one.
    offset: Ints | None


def read_times(column: TextColumn, rows: Mask, where: str, order: DateOrder | None) -> Times:
    texts, offsets = column.texts, None
    day, clock = np.empty((2, len(texts)), np.int64)
    is_iso = matches(texts, _ISO)
    try:
        seconds = texts.filter(is_iso).cast(pa.timestamp("s")).cast(pa.int64()).to_numpy()
        clock[is_iso] = seconds % DAY_SECONDS
        day[is_iso] = seconds - clock[is_iso]
    except pa.ArrowInvalid:
        # Such as 30 February, which must not spoil the others.
        is_iso[:] = False
    if not is_iso.all():
        others, is_used = ~is_iso, column.are_used(rows)
        offset = np.full(len(texts), NO_OFFSET)
        day[others], clock[others], offset[others] = _read_any(
            texts.filter(others), is_used[others], where, order
        )
        if (offset[is_used] != NO_OFFSET).any():
            offsets = offset[column.codes]
    return Times(day[column.codes], clock[column.codes], offsets)


def _read_any(
    texts: pa.Array, is_wanted: Mask, where: str, order: DateOrder | None
) -> tuple[Ints, Ints, Ints]:
    """Millions of times have few dates and at most 86,400 clocks, so the two are read apart."""
    for pattern, replacement in (_COMPACT, _DOTTED, _DOTTED_ALONE):
        if matches(texts, pattern).any():
            texts = pc.replace_substring_regex(
                pc.replace_substring_regex(texts, pattern, replacement), ":(Z|[-+]\\d{4})?$", "\\1"
            )
    parts = pc.extract_regex(texts, _PARTS)
    days = pc.coalesce(pc.struct_field(parts, "day"), texts).dictionary_encode()
    clocks = (
        pc.binary_join_element_wise(pc.struct_field(parts, "clock"), pc.struct_field(parts, "rest"), "")
        .fill_null("")
        .dictionary_encode()
    )
    day_codes = days.indices.to_numpy()
    is_used = np.bincount(day_codes[is_wanted], minlength=len(days.dictionary)) > 0
    is_serial = matches(days.dictionary, _SERIAL)
    spelled = [
        text if wanted else ""
        for text, wanted in zip(days.dictionary.to_pylist(), is_used & ~is_serial, strict=True)
    ]
    day = np.array(_read_days(spelled, where, order), np.int64)[day_codes]
    read = np.array(list(map(_read_clock, clocks.dictionary.to_pylist())), np.int64).reshape(-1, 2)
    clock, offset = read[clocks.indices.to_numpy()].T
    if (is_serial := matches(texts, _SERIAL)).any():
        serials = pc.replace_substring(texts.filter(is_serial), ",", ".").cast(pa.float64()).to_numpy()
        whole, clock[is_serial] = np.divmod(np.round(serials * DAY_SECONDS).astype(np.int64), DAY_SECONDS)
        day[is_serial] = np.where(whole > 0, (whole - _SERIAL_OF_1970) * DAY_SECONDS, ABSENT)
    return day, clock, offset


def order_shown(columns: Sequence[TextColumn]) -> DateOrder | None:
    """The columns of one file have one order, which any of them may show."""
    texts = (each for column in columns for each in column.texts.to_pylist())
    parts = (found.groups() for each in texts if (found := _NUMERIC_DATE.match(each)))
    shown = {int(a) > 12 for a, b, _c in parts if len(a) < 4 and (int(a) > 12) != (int(b) > 12)}
    return None if len(shown) != 1 else "dmy" if shown.pop() else "mdy"


def has_date(text: str) -> bool:
    return bool(
        re.search(
            rf"{_NUMERIC_DATE.pattern}|[A-Za-z]{{3}}.*\d{{4}}|\d-[A-Za-z]{{3}}-|^\d{{8}}|^[3-6]\d{{4}}\b",
            text,
        )
    )


def _read_clock(text: str) -> tuple[int, int]:
    """With its offset. A name such as PDT is the shop's own zone, and stands for none."""
    if not (found := _CLOCK.fullmatch(unicodedata.normalize("NFKC", text))):
        return UNREADABLE if text else ABSENT, NO_OFFSET
    offset = 0 if found["utc"] else NO_OFFSET
    if found["sign"]:
        offset = (int(found["hours"]) * 3600 + int(found["minutes"] or 0) * 60) * int(f"{found['sign']}1")
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if (half := found["before"] or found["after"]) and hour <= 12:
        hour = hour % 12 + 12 * (half in ("下午", "p", "P"))
    is_valid = hour < 24 and minute < 60 and second < 60
    return hour * 3600 + minute * 60 + second if is_valid else UNREADABLE, offset


def _read_days(texts: Sequence[str], where: str, order: DateOrder | None) -> list[int]:
    bare = [text and _WEEKDAY.sub("", unicodedata.normalize("NFKC", text)).strip(" ,") for text in texts]
    numeric = {text: found.groups() for text in bare if (found := _NUMERIC_DATE.fullmatch(text))}
    year_last = {text: (int(a), int(b)) for text, (a, b, _c) in numeric.items() if len(a) < 4}
    is_day_first = (order or _date_order(year_last, where)) == "dmy"

    def read(text: str) -> int:
        try:
            if text in year_last:
                day, month = year_last[text][:: 1 if is_day_first else -1]
                found = date((year := int(numeric[text][2])) + 2000 * (year < 100), month, day)
            elif text in numeric:
                found = date(*map(int, numeric[text]))
            elif _WORDED_DATE.fullmatch(text):
                found = pd.Timestamp(text).date()
            else:
                return UNREADABLE if text else ABSENT
        except (ValueError, OverflowError):
            return UNREADABLE
        # Excel gives a bare time the date on which its calendar begins.
        if found.year in (1899, 1900):
            return ABSENT
        return (found.toordinal() - _EPOCH) * DAY_SECONDS if 1974 <= found.year <= 2200 else UNREADABLE

    return list(map(read, bare))


def _date_order(year_last: dict[str, tuple[int, int]], where: str) -> DateOrder:
    day_first = [text for text, (a, b) in year_last.items() if 12 < a <= 31 and b <= 12]
    month_first = [text for text, (a, b) in year_last.items() if 12 < b <= 31 and a <= 12]
    unclear = [text for text, (a, b) in year_last.items() if a != b and max(a, b) <= 12]
    choices = choices_of("date_order", {"dmy": _("day first"), "mdy": _("month first")})
    if day_first and month_first:
        raise Unclear(
            _(
                "Column {column} has both {one} and {other}. Which way round are the others?",
                column=where,
                one=day_first[0],
                other=month_first[0],
            ),
            choices,
        )
    if unclear and not (day_first or month_first):
        raise Unclear(
            _("Column {column} has {date}. Is the day or the month first?", column=where, date=unclear[0]),
            choices,
        )
    return "dmy" if day_first else "mdy"
