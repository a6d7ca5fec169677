"""Scans one recent hour as the standby would, and compares that with the primary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from app.doctor.findings import Finding
from datasource.connections.source import Source
from datasource.feed.feed import Feed
from indicators.ledger.daybook import DayBook
from indicators.model import money
from indicators.model.contract import CHANNEL, REFUNDS, SALES, STORE, STORE_HOUR, Field, Link
from pipeline.scan.backfill import listed
from pipeline.scan.reader import Scan, describe_skipped, merge
from pipeline.schema.result_writer import ResultWriter, Rows
from pipeline.schema.tables import ResultSchema
from pipeline.standby.leader import find_switch

# Sales may still be on their way to either side for so long.
_SETTLING_MILLISECONDS = 120_000
_ADVICE = "Check the query, and time_zone in [[orders]]."

# By store and channel, either of which is "" where the primary has none, and then by field.
Sums = Counter[tuple[str, str, Field]]


def rehearse(scans: Sequence[Scan], feed: Feed | None, newest: int | None, now: int) -> Iterator[Finding]:
    """`newest` is when the newest order line was paid."""
    calendar, book = scans[0].business.calendar, _primary_book(feed) if feed else None
    marks = [mark for scan in scans for mark in scan.marks(now).values()]
    through = min([book.all_through(feed.dimensions) if feed and book else now, *marks])
    settled = calendar.wall(through - _SETTLING_MILLISECONDS).replace(tzinfo=None, fold=0)
    indicator_day = next(book.indicator_days_with(hours=True), None) if book else None
    hours = (
        [calendar.slot_start(book.day, slot) for slot in indicator_day.blocks]
        if book and indicator_day
        else []
    )
    hour = max(
        (each for each in hours if each <= settled),
        key=lambda each: (each < settled.replace(minute=0, second=0, microsecond=0), each),
        default=calendar.wall(newest or now).replace(tzinfo=None, minute=0, second=0, microsecond=0, fold=0),
    )
    rows = merge(scan.hour(hour) for scan in scans)[STORE_HOUR]
    if skipped := describe_skipped(each for scan in scans for each in scan.skipped.values()):
        yield Finding("note", "standby", "rehearsal", skipped)
    net = money.to_text(sum(sales - refunds for sales, refunds, *_more in rows.values()))
    found = f"For the hour from {hour:%Y-%m-%d %H:%M}, the scan finds net sales of {net}."
    if not (
        feed and book and calendar.locate(hour)[0] == book.day and (indicator_day or not book.indicator_days)
    ):
        yield Finding("note", "standby", "rehearsal", f"{found} The primary has no such hour to compare.")
        return
    is_settled = hour < settled.replace(minute=0, second=0, microsecond=0)
    least = rows if is_settled else merge(scan.hour(hour, settled) for scan in scans)[STORE_HOUR]
    if why := _disagreement(feed, book, hour, least, rows):
        yield Finding("FAIL", "standby", "rehearsal", f"{found} {why}")
    else:
        yield Finding("ok", "standby", "rehearsal", f"{found} The primary agrees.")


def check_standby_grants(source: Source) -> Iterator[Finding]:
    assert source.switch_database is not None
    writer = ResultWriter(ResultSchema("mysql", source.naming, [Link.STANDBY], has_orders=True), Link.STANDBY)
    with source.switch_database.connected(source.business.calendar.zone, writes=True) as connection:
        find_switch(connection, source).check_permission(connection)
        writer.forget_absent(connection)
        writer.check_permission(connection)
    yield Finding("ok", "standby", "grants", "This account may write the standby's tables and the switch.")


def _primary_book(feed: Feed) -> DayBook | None:
    """One that has never had a row or a beat is not running yet."""
    routes = [route for name, route in feed.routes.items() if name.link is Link.PRIMARY]
    books = [
        book
        for each in routes
        if (book := each.book(feed.decoding.today())) and (book.indicator_days or book.beats)
    ]
    return max(books, key=lambda each: (feed.conditions[each.route].is_fresh, each.paid), default=None)


def _disagreement(feed: Feed, book: DayBook, hour: datetime, least: Rows, most: Rows) -> str | None:
    """The primary must lie between the scan of what has settled and the scan of it all."""
    indicator_day, catalog = next(book.indicator_days_with(hours=True), None), feed.decoding.catalog
    indicator, theirs = indicator_day.indicator if indicator_day else STORE_HOUR, Sums()
    keys, slot = catalog.keys(indicator), feed.decoding.calendar.locate(hour)[1]
    fields = [each for each in (SALES, REFUNDS) if not indicator_day or indicator_day.carries(each)]
    for field in fields if indicator_day and slot in indicator_day.blocks else ():
        assert indicator_day is not None
        for key, amount in zip(
            keys, indicator_day.blocks[slot].values[indicator.values.index(field)].tolist(), strict=False
        ):
            ids = dict(zip(indicator.ids, key[1:], strict=True))
            theirs[str(ids.get(STORE, "")), str(ids.get(CHANNEL, "")), field] += amount
    low, high = (_sums(each, indicator.ids, fields) for each in (least, most))
    share = feed.source.tolerance
    for label, place in (("", None), ("channel", 1), ("store", 0)):
        floor, primary, ceiling = (_by(each, place) for each in (low, theirs, high))
        wrong = [
            each
            for each in sorted(primary.keys() | ceiling.keys(), key=lambda key: key[1] is not SALES)
            if max(floor[each] - primary[each], primary[each] - ceiling[each]) > share * abs(primary[each])
        ]
        if wrong and place is None:
            what, ours = "paid sales" if wrong[0][1] is SALES else "refunds", money.to_text(ceiling[wrong[0]])
            lacking = {key[1] for key, amount in theirs.items() if amount} - {key[1] for key in high}
            hint = f"No order system gives channel {listed(lacking)}." if high and lacking else _ADVICE
            return (
                f"The primary has {what} of {money.to_text(primary[wrong[0]])}, and the scan {ours}. {hint}"
            )
        if wrong:
            return (
                f"The primary's total agrees, but not its {label} {listed({name for name, _field in wrong})}."
            )
    return None


def _sums(rows: Rows, ids: Sequence[Field], fields: Sequence[Field]) -> Sums:
    sums = Sums()
    for (_hour, store, channel), row in rows.items():
        for field in fields:
            key = (store if STORE in ids else "", channel if CHANNEL in ids else "", field)
            sums[key] += row[STORE_HOUR.values.index(field)]
    return sums


def _by(sums: Sums, place: int | None) -> Counter[tuple[str, Field]]:
    totals = Counter[tuple[str, Field]]()
    for key, amount in sums.items():
        totals["" if place is None else str(key[place]), key[2]] += amount
    return totals
