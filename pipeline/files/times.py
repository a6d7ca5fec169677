"""Reads a column of times as written. Day-first or month-first is decided from the whole column."""

import re

import pandas as pd

from datasource.problem import Problem
from pipeline.files.options import DateOrder

_CLOCK = (
    r"(?P<hour>\d{1,2})[:时](?P<minute>\d{2})(?:[:分](?P<second>\d{2}))?(?:[.,]\d+)?"
    r"\s*(?P<half>[AaPp])?\.?[Mm]?\.?"
)
_ZONE = r"\s*(?:Z|UTC|GMT)?\s*(?:[-+]\d{2}:?\d{2})?"
_NUMERIC_DATE = r"(?P<a>\d{4}|\d{1,2})[-/.年]\s?(?P<b>\d{1,2})[-/.月]\s?(?P<c>\d{4}|\d{1,2})日?"
_DATE_AND_CLOCK = rf"^{_NUMERIC_DATE}(?:[T\s,]+{_CLOCK})?{_ZONE}$"
_HAS_DATE = re.compile(r"\d[-/.年]\s?\d{1,2}[-/.月]|[A-Za-z]{3}.*\d{4}|\d-[A-Za-z]{3}-|^\d{8}")
# Days since 1899, as a spreadsheet saves a date whose cell has lost its format.
_SPREADSHEET_SERIAL = r"[3-6]\d{4}(?:[.,]\d+)?"
_SERIAL_ZERO = pd.Timestamp("1899-12-30")
_OTHER_FORMS = r"^(?=.*\d)(?=.*[A-Za-z]{3})(?=.*(?:\d{4}|-\d\d\b))|^\d{8}(?:[T\s]?\d{6}|\s\d\d?:.*)?$"


def join_date_and_time(dates: "pd.Series[str]", times: "pd.Series[str]") -> "pd.Series[str]":
    """A time that has its own date keeps it. A spreadsheet's date comes with a midnight to drop."""
    joined = dates.str.replace(r"[T ]00:00:00$", "", regex=True) + " " + times
    return times.where(times.str.contains(_HAS_DATE) | (times == ""), joined)


def read_times(texts: "pd.Series[str]", where: str, order: DateOrder | None) -> "pd.Series[pd.Timestamp]":
    """NaT where a text is no time."""
    unique = pd.Series(texts.unique(), dtype=str)
    parts = unique.str.extract(_DATE_AND_CLOCK)
    number = parts.drop(columns="half").astype(float)
    is_year_first = parts["a"].str.len() == 4
    is_day_first = (order or _date_order(number[~is_year_first].dropna(subset="a"), unique, where)) == "dmy"
    day, month = (number["a"], number["b"]) if is_day_first else (number["b"], number["a"])
    half, hour = parts["half"].str.lower(), number["hour"].fillna(0)
    hour = hour.where(half.isna() | (hour > 12), hour % 12 + 12 * (half == "p"))
    calendar_day = pd.DataFrame(
        {
            "year": number["a"].where(is_year_first, number["c"].where(number["c"] > 99, number["c"] + 2000)),
            "month": number["b"].where(is_year_first, month),
            "day": number["c"].where(is_year_first, day),
        }
    )
    minute, second = number["minute"].fillna(0), number["second"].fillna(0)
    clock = pd.to_timedelta(
        (hour * 3600 + minute * 60 + second).where((hour < 24) & (minute < 60) & (second < 60)), unit="s"
    )
    found = (pd.to_datetime(calendar_day, errors="coerce") + clock).astype("datetime64[s]")
    worded = unique[parts["a"].isna() & unique.str.contains(_OTHER_FORMS)]
    if len(worded):
        found[worded.index] = worded.map(_read_worded).astype("datetime64[s]")
    serials = unique[unique.str.fullmatch(_SPREADSHEET_SERIAL)].str.replace(",", ".").astype(float)
    found[serials.index] = _SERIAL_ZERO + pd.to_timedelta((serials * 86_400).round(), unit="s")
    found = found.where(found.dt.year.between(1974, 2200))
    return pd.Series(found.to_numpy()[pd.Index(unique).get_indexer(pd.Index(texts))], index=texts.index)


def _read_worded(text: str) -> pd.Timestamp | None:
    try:
        return pd.Timestamp(text).tz_localize(None).floor("s")
    except (ValueError, OverflowError):
        return None


def _date_order(number: pd.DataFrame, texts: "pd.Series[str]", where: str) -> DateOrder:
    day_first, month_first = (
        number.index[number["a"].between(13, 31) & (number["b"] <= 12)],
        number.index[number["b"].between(13, 31) & (number["a"] <= 12)],
    )
    advice = "say which with --date-order dmy or --date-order mdy"
    if len(day_first) and len(month_first):
        raise Problem(
            f"{where} has both {texts[day_first[0]]!r} and {texts[month_first[0]]!r}, "
            f"so is it day or month first? Mend one, or {advice}."
        )
    unclear = number.index[number["a"] != number["b"]]
    if not len(day_first) and not len(month_first) and len(unclear):
        raise Problem(f"{where} has {texts[unclear[0]]!r}, which may be day first or month first: {advice}.")
    return "dmy" if len(day_first) else "mdy"
