"""Single values as feeds spell them. A ValueError's text continues a sentence begun by the field's name."""

import re
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation

from indicators.ledger.ledger import block_number
from indicators.model import money
from indicators.model.calendar import Calendar
from indicators.model.contract import Kind

LONGEST_ID = 128
LARGEST_COUNT = 10**12
# 1973 to 5138. Epoch seconds fall below this range and microseconds above it.
EPOCH_MILLISECONDS = range(10**11, 10**14)


def number(raw: object) -> Decimal:
    if type(raw) is Decimal:
        return raw
    if type(raw) not in (int, float, str):
        raise ValueError("is not a number")
    try:
        return Decimal(str(raw))
    except InvalidOperation:
        raise ValueError("is not a number") from None


def amount(raw: object) -> int:
    return money.from_decimal(number(raw))


def scaled(raw: object, unit: Decimal) -> Decimal:
    # Anything so large is refused later, and multiplying it could overflow.
    return value * unit if (value := number(raw)).is_finite() and value.adjusted() < 30 else value


def hour_number(raw: object) -> int:
    if not (found := re.fullmatch(r"([01]?\d|2[0-3])(?::00){0,2}", str(raw))):
        raise ValueError("is not an hour from 0 to 23")
    return int(found[1])


def count(raw: object) -> int:
    value = number(raw)
    if not value.is_finite() or not 0 <= value < LARGEST_COUNT or value != value.to_integral_value():
        raise ValueError("is not a whole number from zero up")
    return int(value)


def identifier(raw: object) -> str:
    """Padding is no part of an id. Case is."""
    if type(raw) is bytes:
        raw = raw.decode(errors="backslashreplace")
    elif (
        type(raw) is Decimal and raw.is_finite() and raw.adjusted() < LONGEST_ID and raw == raw.to_integral()
    ):
        raw = int(raw)
    if type(raw) not in (str, int) or not 0 < len(text := str(raw).strip()) <= LONGEST_ID:
        raise ValueError(f"is not an id of 1 to {LONGEST_ID} characters")
    return text


def degrees(raw: object, most: int) -> float:
    if not (value := number(raw)).is_finite() or abs(value) > most:
        raise ValueError(f"is not between −{most} and {most} degrees")
    return float(value)


def time_of_day(raw: object) -> time:
    # MySQL's TIME arrives as a timedelta, in which 24:00 is spelled "1 day, 0:00:00".
    found = re.fullmatch(r"(?:1 day, )?(\d\d?)[:：]([0-5]\d)(?::[\d.]+)? ?([ap]m)?", str(raw).strip().lower())
    if not found or int(found[1]) > (12 if found[3] else 30):
        raise ValueError("is not a time of day such as 10:00")
    hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1]) % 24
    return time(hour, int(found[2]))


def moment(raw: object, calendar: Calendar) -> datetime:
    """A time with the offset it was given, if any."""
    if isinstance(raw, date):
        return raw if isinstance(raw, datetime) else datetime.combine(raw, time())
    text = str(raw)
    try:
        if text.isdigit() and int(text) in EPOCH_MILLISECONDS:
            return calendar.wall(int(text))
        # Of bare digits only YYYYMMDD is a date: ISO's basic form would also accept epoch seconds.
        if (len(text) == len("YYYYMMDD") or not text.isdigit()) and 1970 < (
            found := datetime.fromisoformat(text)
        ).year < 9999:
            return found
    except ValueError:
        pass
    raise ValueError("is not a time in ISO 8601, SQL spelling or epoch milliseconds")


def instant(raw: object, calendar: Calendar) -> int:
    if type(raw) is int and raw in EPOCH_MILLISECONDS:
        return raw
    return calendar.instant(moment(raw, calendar))


def day(raw: object, calendar: Calendar) -> date:
    """A date, or midnight or the cut-off hour on it."""
    given = moment(raw, calendar)
    for wall in (given.astimezone(calendar.zone), given) if given.tzinfo else (given,):
        if wall.time() in (time(), time(calendar.cutoff_hour)):
            return wall.date()
    raise ValueError("is not the start of a day")


def period(wall: datetime, kind: Kind, calendar: Calendar) -> tuple[int, int]:
    """The ledger block of an hour or minute, and its offset in the series key."""
    if wall.tzinfo:
        wall = wall.astimezone(calendar.zone)
    if wall.second or wall.microsecond or (kind is Kind.HOUR and wall.minute):
        raise ValueError(f"is not the start of {'an hour' if kind is Kind.HOUR else 'a minute'}")
    return block_number(*calendar.locate(wall)), wall.minute + 60 * wall.fold
