"""Orders that every way of counting must agree on, around London's last two changes of the clocks."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

LONDON = ZoneInfo("Europe/London")


def _last_change(month):
    """On the month's last Sunday, and at least a week ago."""
    today = datetime.now(UTC).date()
    ends = [date(year, month, 31) for year in (today.year, today.year - 1)]
    return next(day for end in ends if (day := end - timedelta(end.isoweekday() % 7)) < today - timedelta(7))


FORWARD, BACK = _last_change(3), _last_change(10)
EVE = BACK - timedelta(1)
DAYS = (FORWARD, EVE, BACK)


class Line(NamedTuple):
    at: datetime
    store: str
    channel: str
    order: str
    amount: Decimal
    member: str | None

    def wall(self, zone):
        return self.at.astimezone(zone).replace(tzinfo=None)


def _line(day, utc, store, order, amount, member=None, channel="store"):
    return Line(
        datetime.combine(day, time.fromisoformat(utc), UTC), store, channel, order, Decimal(amount), member
    )


LINES = [
    # Paid in parts, across slices and an hour, and refunded in part.
    _line(EVE, "09:09", "S1", "parts", "10.01", "m1"),
    _line(EVE, "09:11", "S1", "parts", "20", "m1"),
    _line(EVE, "10:01", "S1 ", "parts ", "40", "m1 "),
    _line(EVE, "15:00", "S1", "parts", "-5.5", "m1"),
    # One id for three orders, and ids that differ in padding and in case.
    _line(EVE, "09:12", "S2", "parts", "80"),
    _line(EVE, "09:12", "S2", "parts", "3", channel="web"),
    _line(EVE, "09:13", " S2  ", "b", "160", ""),
    _line(EVE, "09:14", "s2", "b", "320"),
    _line(EVE, "09:15", "s2", "B", "0.0001"),
    # Across midnight, which in summer is 23:00 UTC.
    _line(EVE, "22:59:59", "S1", "midnight", "640"),
    _line(EVE, "23:00:00", "S1", "midnight", "1280"),
    # The hour that comes twice, with twins, and one order that is paid in both.
    _line(BACK, "00:30", "S1", "first", "7"),
    _line(BACK, "01:30", "S1", "second", "7"),
    _line(BACK, "00:45", "S2", "both", "2560"),
    _line(BACK, "01:45", "S2", "both", "5120"),
    _line(BACK, "02:00", "S2", "after", "11"),
    _line(BACK, "23:30", "S2", "late", "13"),
    # Either side of the hour that is skipped.
    _line(FORWARD, "00:00", "S1", "early", "17"),
    _line(FORWARD, "00:59:59", "S1", "skip", "19"),
    _line(FORWARD, "01:00", "S1", "skip", "23"),
    _line(FORWARD, "01:10", "S2", "summer", "29"),
    _line(FORWARD, "22:59", "S2", "last", "31"),
]
# These are written with the rest, and deleted after they have been counted. The second opened its order.
VOIDED = [_line(EVE, "12:00", "S3", "void", "999"), _line(EVE, "08:00", "S1", "parts", "1", "m1")]
BARCODE = _line(EVE, "09:30", "S1", "barcode", "6901234567892")


def expected(name):
    """Sales, refunds and orders by an indicator's key, line by line."""
    sums, seen = defaultdict(lambda: [0, 0, 0]), set()
    for line in sorted(LINES):
        wall, store, member = line.wall(LONDON), line.store.strip(), (line.member or "").strip()
        order = (wall.date(), store, line.channel, line.order.strip())
        key = {
            "store_hour": (f"{wall:%Y-%m-%d %H}:00:00", store, line.channel),
            "channel_minute": (f"{wall:%Y-%m-%d %H:%M}:00", line.channel),
            "member_day": member and (str(wall.date()), member, store, line.channel),
        }[name]
        if key:
            sums[key][line.amount < 0] += abs(line.amount)
            sums[key][2] += line.amount > 0 and order not in seen
        seen |= {order} if line.amount > 0 else set()
    return {key: tuple(each) for key, each in sums.items()}


KEYS = {
    "store_hour": "hour, store_id, channel",
    "channel_minute": "minute, channel",
    "member_day": "day, member_id, store_id, channel",
}


def stored(run_sql, name):
    """A key whose lines have all gone may be a row of zeros or no row."""
    rows = run_sql(f"SELECT {KEYS[name]}, sales, refunds, orders FROM {name}")
    return {tuple(map(str, row[:-3])): tuple(row[-3:]) for row in rows if any(row[-3:])}
