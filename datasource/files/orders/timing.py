"""When each row was paid, and which rows have no such time."""

import re
import time

import numpy as np

from datasource.files.orders.columns import has_own_dates
from datasource.files.orders.rows import Exclusion, OrderRows, totals
from datasource.files.orders.zones import on_business_clock
from datasource.files.tables.times import ABSENT, DAY_SECONDS, UNREADABLE, Times, read_times
from indicators.arrays import Ints, Mask
from indicators.language import _

_IN_UTC = re.compile(r"(?<![a-z])(?:utc|gmt)(?![a-z]| ?[-+]\d)", re.IGNORECASE)
_OF_PAYMENT = re.compile(r"paid|pay|付款|支付|结账", re.IGNORECASE)


def times_paid(rows: OrderRows, is_paid: Mask) -> Ints:
    """Seconds since 1970 on the wall clock. `is_paid` are rows that another column says were paid."""
    when = "time" if "time" in rows else "date"
    is_blank = rows[when].is_blank & rows.kept
    rows.leave_out(is_blank & rows.cells.is_labelled_total, totals())
    _leave_out_notes(rows, is_blank)
    if when == "time" and (is_dated := is_blank & rows.kept & _has_date_paid(rows)).any():
        is_blank &= ~is_dated
        rows.remark(
            _(
                "Rows with a date but no {time} are counted at the start of their day: {count}.",
                time=rows.cells.header(when),
                count=format(int(is_dated.sum()), ","),
            )
        )
    rows.leave_out(is_blank & ~is_paid, Exclusion("unpaid", _("unpaid, having no time")))
    is_blank &= rows.kept
    seconds = _read(rows, when, rows.kept & ~is_blank)
    if is_blank.any() and "created" in rows:
        seconds = np.where(is_blank, _read(rows, "created", is_blank), seconds)
        rows.remark(
            _(
                "Paid rows with no {time} are taken at their {created}: {count}.",
                time=rows.cells.header(when),
                created=rows.cells.header("created"),
                count=format(int(is_blank.sum()), ","),
            )
        )
    else:
        reason = _("is blank, though the row was paid (--map created=COLUMN can stand in)")
        rows.reject(is_blank, when, reason)
    return seconds


def times_refunded(rows: OrderRows, paid_at: Ints, is_refunded: Mask) -> Ints:
    """A refund with no time of its own is taken at its sale's."""
    if "refund_time" not in rows:
        return paid_at
    has_own = is_refunded & rows.kept & ~rows["refund_time"].is_blank
    return np.where(has_own, _read(rows, "refund_time", has_own), paid_at)


def _has_date_paid(rows: OrderRows) -> Mask:
    """Beside a time that has its own date, or that alone speaks of payment, the date is only the order's."""
    if "date" not in rows:
        return np.zeros(len(rows.kept), np.bool_)
    is_paid_date = [
        not has_own_dates(each.table, each.places["time"])
        and bool(_OF_PAYMENT.search(each.headers["date"]) or not _OF_PAYMENT.search(each.headers["time"]))
        for each in rows.cells.sources
    ]
    found: Mask = np.array(is_paid_date)[rows.cells.file_numbers] & ~rows["date"].is_blank
    return found


def _leave_out_notes(rows: OrderRows, has_no_time: Mask) -> None:
    """With neither a time nor a number, a row is a footer or the like."""
    if has_no_time.any():
        rows.leave_out(has_no_time & ~rows.amounts.where(r"\d"), Exclusion("note", _("notes and footers")))


def _read(rows: OrderRows, name: str, among: Mask) -> Ints:
    """A time that has its own date keeps it."""

    def read(name: str, among: Mask) -> Times:
        return read_times(rows[name], among, rows.cells.column_name(name), rows.options.date_order)

    is_blank = rows[name].is_blank
    own = read(name, among & ~is_blank)
    day, clock = (np.where(is_blank, ABSENT, each) for each in (own.day, own.clock))
    if name == "time" and "date" in rows:
        dated = read("date", among & (day == ABSENT))
        is_undated = among & (day == ABSENT) & (dated.day < 0)
        _leave_out_notes(rows, is_undated)
        rows.reject(is_undated, "date", _("is not a date"))
        day = np.where(day == ABSENT, dated.day, day)
    is_bad = among & ((day < 0) | (clock == UNREADABLE))
    _leave_out_notes(rows, is_bad)
    has_dates = "date" in rows or (day >= 0).any() or (clock < 0).all()
    rows.reject(is_bad, name, _("is not a time") if has_dates else _("has no date: add --map date=COLUMN"))
    rows.reject(among & (day >= time.time() + 1.5 * DAY_SECONDS), name, _("is later than tomorrow"))
    walls = np.maximum(day, 0) + np.maximum(clock, 0)
    offsets = own.offset
    if offsets is None and _IN_UTC.search(rows.cells.header(name)):
        offsets = np.zeros(len(walls), np.int64)
    walls = on_business_clock(rows, name, walls, offsets, among & rows.kept & ~is_blank)
    if not rows.day_start:
        return walls
    return walls + rows.day_start * (is_blank | _are_dates_alone(rows, walls, clock, among & rows.kept))


def _are_dates_alone(rows: OrderRows, walls: Ints, clock: Ints, among: Mask) -> Mask:
    """Such a date names a business day, whereas a sale at midnight belongs to the evening before."""
    files, sources, is_midnight = rows.cells.file_numbers, rows.cells.sources, walls % DAY_SECONDS == 0
    has_times = np.bincount(files[among & ~is_midnight], minlength=len(sources)) > 0
    # A workbook cannot tell midnight from no time.
    is_text = np.array([bool(each.table.encoding) for each in sources])
    found: Mask = is_midnight & (~has_times[files] | (is_text[files] & (clock == ABSENT)))
    return found
