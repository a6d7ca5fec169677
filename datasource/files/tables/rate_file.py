"""Exchange rates in a file, as finance or the European Central Bank lays them out."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from datasource.decode.dimension_rows import RATE_SPEC, DimensionRows, Record
from datasource.files.tables.dimension_file import VOCABULARIES, read_tables
from datasource.files.tables.opening import open_tables
from datasource.files.tables.options import FileOptions, Unclear, choices_of
from datasource.files.tables.table import FileTable, plain_name
from datasource.files.tables.wide import lengthened, month_columns
from datasource.problem import Problem
from indicators.language import _
from indicators.model.calendar import ONE_DAY
from indicators.model.currencies import currency_key, currency_named

_PAIR = re.compile(r"(?:FX)?([A-Z]{3}) ?(?:[-/:>→]|to)? ?([A-Z]{3})")
# As in "Units per GBP", "Currency units per £1" and "GBP per unit".
_PER = re.compile(r"(?i)(?:^|\s)(?P<before>\S+)?\s*\bper\s+(?:1 ?|one )?(?P<after>[^\s\d()]+)")
# The bank's table has a column for each of these, and none for the euro.
_OF_THE_BANK = {"USD", "JPY", "GBP", "CHF", "CZK", "DKK"}
_NO_RATE = ("n/a", "na", "-", "–", "#n/a")


def read_rate_file(
    path: Path, options: FileOptions, reporting: str | None, used: Collection[str] = ()
) -> DimensionRows:
    """Of a table with a column for each currency, only those that are `used` are read, if any are."""
    known = VOCABULARIES[RATE_SPEC].is_known
    records = list[Record]()
    for table in open_tables(path, options, lambda each: known(each) or bool(_currencies_in(each))):
        records += _read(table, options, reporting, used)
    if not records:
        raise Problem(_("{path} has no exchange rates.", path=path))
    _refuse_rivals(records, path.name)
    # A month's average is often dated on its last day.
    days = {each["day"] for each in records}
    if len(days) > 1 and all((each + ONE_DAY).day == 1 for each in days):
        records = [{**each, "day": each["day"].replace(day=1)} for each in records]
    return DimensionRows(f"file {path.name}", tuple(records))


def _refuse_rivals(records: Sequence[Record], name: str) -> None:
    seen: dict[tuple[object, ...], Record] = {}
    for each in records:
        first = seen.setdefault((each["day"], each["currency"], each["other"]), each)
        if (first["rate"], first.get("units")) == (each["rate"], each.get("units")):
            continue
        currency, day = each["currency"], each["day"]
        raise Problem(
            _(
                "{file} has several rates for {currency}, and no column of dates such as Date or Month.",
                file=name,
                currency=currency,
            )
            if day == date.min
            else _(
                "{file} has several rates for {currency} on {day}. Keep one kind, such as the average.",
                file=name,
                currency=currency,
                day=day,
            )
        )


def _turned(record: Record) -> Record:
    return {**record, "rate": record.get("units") or Decimal(1), "units": record["rate"], "is_inverse": True}


def which_way(where: str, currency: str, other: str | None, rate: object) -> Unclear:
    other = other or _("of the reporting currency")
    labels = {"direct": f"1 {currency} = {rate} {other}", "inverse": f"{rate} {currency} = 1 {other}"}
    return Unclear(
        _("Which way round are the rates in {file}?", file=where), choices_of("rate_direction", labels)
    )


def _read(
    table: FileTable, options: FileOptions, reporting: str | None, used: Collection[str]
) -> list[Record]:
    spread = {place: each for place, each in enumerate(table.headers) if _currencies_in(each)}
    names, other, direction = set(spread.values()), None, options.rate_direction
    per = next((found for each in (*table.headers, table.titles) if (found := _PER.search(each))), None)
    if spread and not VOCABULARIES[RATE_SPEC].candidates(table, "currency", ()):
        if "EUR" not in names and names >= _OF_THE_BANK:
            other, direction = "EUR", direction or "inverse"
        wanted = {
            place: each
            for place, each in spread.items()
            if not used or each in (*used, reporting) or len(each) > 3
        }
        table = lengthened(table, wanted or spread, "currency", "rate")
    elif months := month_columns(table):
        table, direction = lengthened(table, months, "day", "rate"), direction or (None if per else "direct")
    else:
        headers = set(map(plain_name, table.headers))
        # A trader prices the base currency, and an accountant prices others in it.
        is_plain = not per and headers.isdisjoint({"base", "basecurrency"})
        direction = direction or ("inverse" if "currencydenom" in headers else "direct" if is_plain else None)
        if per and per.string in table.headers and "rate" not in options.columns:
            options = replace(options, columns={**options.columns, "rate": per.string})
    if per and (named := currency_named(per["after"]) or currency_named(per["before"] or "")):
        other, direction = named, direction or ("inverse" if currency_named(per["after"]) else "direct")
    records = [
        _quoted(table, each, other)
        for each in read_tables([table], RATE_SPEC, options)
        if each["rate"] is not None and str(each["rate"]).casefold() not in _NO_RATE
    ]
    priced = {each["currency"] for each in records if not each["other"] and each["rate"] != 1}
    unpriced = [reporting] if reporting and reporting not in priced else sorted({*used} - priced)
    if priced and len(unpriced) != 1 and (used or reporting):
        text = _(
            "{file} does not say which currency its rates lead to. Name it with --currency.", file=table.name
        )
        raise Problem(text)
    records = [{**each, "other": each["other"] or next(iter(unpriced), None)} for each in records]
    records = [each for each in records if each["currency"] != each["other"]]
    for each in records[:1] if direction is None and not all(len(own) > 3 for own in names or [""]) else ():
        raise which_way(table.name, each["currency"], each["other"], each["rate"])
    return list(map(_turned, records)) if direction == "inverse" else records


def _currencies_in(text: str) -> tuple[str, ...]:
    """A code, or a pair such as EUR/GBP, which prices the first in the second."""
    codes = found.groups() if (found := _PAIR.fullmatch(text.strip())) else (text.strip(),)
    return (
        codes
        if all(currency_named(each) == each and each.isalpha() and each.isupper() for each in codes)
        else ()
    )


def _quoted(table: FileTable, record: Record, other: str | None) -> Record:
    currency, *second = _currencies_in(record["currency"] or "") or (currency_key(record["currency"] or ""),)
    day = record.get("day", date.min)
    is_sound = all(
        isinstance(each, Decimal) and 1e-9 < each < 1e9
        for each in (record["rate"], record.get("units") or Decimal(1))
    )
    if not (currency and is_sound and isinstance(day, date)):
        raise Problem(
            _(
                "{file} has a row that is not a day, a currency and a rate above zero: {row}.",
                file=table.name,
                row=", ".join(str(each) for each in record.values() if each is not None),
            )
        )
    named = second[0] if second else currency_key(record["other"]) if record.get("other") else other
    return {**record, "day": day, "currency": currency, "other": named}
