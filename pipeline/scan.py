"""Turns order lines into result rows, a slice of time at a time, with the grouping done by the database."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from datasource import values
from datasource.problem import Problem
from datasource.sql.database import verbatim
from indicators.business import Business
from indicators.calendar import ONE_HOUR
from indicators.contract import CHANNEL_MINUTE, STORE_HOUR, Indicator, Kind
from pipeline.order_system import OrderSystem
from pipeline.result_writer import Results, Rows

_ZERO = sa.literal_column("0", sa.Integer)


class Scan:
    """Reads one order system. Times are wall-clock times in the business zone."""

    def __init__(self, system: OrderSystem, business: Business) -> None:
        self.system, self._business = system, business
        self.engine = system.engine(business.calendar)
        self._lines: sa.Subquery | None = None

    def lines(self, connection: sa.Connection) -> sa.Subquery:
        if self._lines is None:
            self._lines = self.system.lines(connection)
        return self._lines

    @contextmanager
    def connected(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            raise self.system.database.explain(error) from None

    def slices(self, hour: datetime) -> Iterator[datetime]:
        return (
            hour + number * self.system.slice_length for number in range(ONE_HOUR // self.system.slice_length)
        )

    def hour(self, hour: datetime, until: datetime = datetime.max) -> Results:
        return merge(self.slice(start, until) for start in self.slices(hour) if start < until)

    def slice(self, start: datetime, until: datetime = datetime.max) -> Results:
        calendar, units = self._business.calendar, self.system.units
        end, hour = min(start + self.system.slice_length, until), start.replace(minute=0)
        new_from = self._business.members_are_new_from(calendar.locate(hour)[0])
        with self.engine.connect() as connection:
            lines = self.lines(connection)
            by_store: Sequence[Any] = connection.execute(_store_query(lines, start, end, new_from)).all()
            by_minute: Sequence[Any] = (
                connection.execute(_minute_query(lines, start, end)).all() if by_store else ()
            )
        try:
            return {
                STORE_HOUR: {
                    (hour, line_id(store), line_id(channel)): (
                        units(sales),
                        units(refunds),
                        int(orders),
                        *map(units, more),
                        last and calendar.instant(last),
                    )
                    for store, channel, sales, refunds, orders, *more, last in by_store
                },
                CHANNEL_MINUTE: {
                    (hour + timedelta(minutes=int(minute)), line_id(channel)): (
                        units(sales),
                        units(refunds),
                        int(orders),
                    )
                    for minute, channel, sales, refunds, orders in by_minute
                },
            }
        except ValueError as error:
            raise Problem(
                f"In order system {self.system.name!r} at {start:%Y-%m-%d %H:%M}, a value {error}."
            ) from None

    def stock(self) -> Rows:
        if self.system.stock_query is None:
            return {}
        with self.connected() as connection:
            rows: Sequence[Any] = connection.execute(verbatim(self.system.stock_query)).all()
        try:
            return {
                (line_id(sku), line_id(place)): (
                    self.system.units(units),
                    at and values.instant(at, self._business.calendar),
                )
                for sku, place, units, at in rows
            }
        except ValueError:
            raise Problem(
                f"The stock_query of order system {self.system.name!r} must give a SKU, "
                "a warehouse, its units and a time."
            ) from None

    def close(self) -> None:
        self.engine.dispose()


def merge(parts: Iterable[Results]) -> Results:
    """Adds up the slices of an hour, or the order systems that share a store or channel."""
    merged: Results = {STORE_HOUR: {}, CHANNEL_MINUTE: {}}
    for part in parts:
        for indicator, rows in part.items():
            into = merged[indicator]
            into |= {
                key: add_row(indicator, into[key], row) if key in into else row for key, row in rows.items()
            }
    return merged


def add_row(indicator: Indicator, first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(
        b if a is None else a if b is None else max(a, b) if field.kind is Kind.INSTANT else a + b
        for field, a, b in zip(indicator.values, first, second, strict=True)
    )


def line_id(raw: object) -> str:
    """A line with no store or channel is still money taken."""
    return "(none)" if raw is None else values.identifier(raw or str(raw) or "(blank)")


def _sum(condition: sa.ColumnElement[bool], value: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
    return sa.func.coalesce(sa.func.sum(sa.case((condition, value))), _ZERO)


def _basics(lines: sa.Subquery) -> list[sa.Label[Any]]:
    amount = lines.c.amount
    return [
        _sum(amount > _ZERO, amount).label("sales"),
        _sum(amount < _ZERO, -amount).label("refunds"),
        sa.func.count(sa.case((amount > _ZERO, lines.c.order_id)).distinct()).label("orders"),
    ]


def line_sums(lines: sa.Subquery, new_from: date = date.max) -> dict[str, sa.ColumnElement[Any]]:
    """By the contract's names. One whose column the lines lack is NULL."""
    line, is_sale = lines.c, lines.c.amount > _ZERO
    sums: dict[str, sa.ColumnElement[Any]] = {each.name: each for each in _basics(lines)}
    optional = dict.fromkeys(
        ("units", "discount", "member_sales", "new_member_sales"), sa.null().self_group()
    )
    if "quantity" in line:
        optional["units"] = _sum(is_sale, line.quantity)
    if "discount" in line:
        optional["discount"] = _sum(is_sale, line.discount)
    if "member_id" in line:
        is_member = sa.and_(is_sale, line.member_id.is_not(None))
        optional["member_sales"] = _sum(is_member, line.amount)
        if "member_joined" in line:
            optional["new_member_sales"] = _sum(
                sa.and_(is_member, line.member_joined >= new_from), line.amount
            )
    return sums | {name: each.label(f"{name}_sum") for name, each in optional.items()}


def _store_query(lines: sa.Subquery, start: datetime, end: datetime, new_from: date) -> sa.Select[Any]:
    line, is_sale, sums = lines.c, lines.c.amount > _ZERO, line_sums(lines, new_from).values()
    return (
        sa.select(line.store_id, line.channel, *sums, sa.func.max(sa.case((is_sale, line.paid_at))))
        .where(line.paid_at >= start, line.paid_at < end)
        .group_by(line.store_id, line.channel)
    )


def _minute_query(lines: sa.Subquery, start: datetime, end: datetime) -> sa.Select[Any]:
    line = lines.c
    minute = sa.extract("minute", line.paid_at)
    # Order ids are unique only within a store, so they are counted there first.
    by_store = (
        sa.select(minute.label("paid_minute"), line.channel, *_basics(lines))
        .where(line.paid_at >= start, line.paid_at < end)
        .group_by(minute, line.channel, line.store_id)
        .subquery()
    ).c
    sums = (sa.func.sum(each) for each in (by_store.sales, by_store.refunds, by_store.orders))
    return sa.select(by_store.paid_minute, by_store.channel, *sums).group_by(
        by_store.paid_minute, by_store.channel
    )
