"""Turns order lines into result rows, an hour at a time, with the grouping done by the database."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from indicators.business import Business
from indicators.calendar import ONE_HOUR, SLOTS
from indicators.contract import CHANNEL_MINUTE, STORE_HOUR, Indicator, Kind
from pipeline.column_types import Money
from pipeline.order_lines import OrderSystem
from pipeline.result_writer import ResultRows, ResultWriter


class ScanJob:
    def __init__(self, systems: Sequence[OrderSystem], writer: ResultWriter, business: Business) -> None:
        self._systems, self.writer, self._business = systems, writer, business

    def scan_day(self, day: date, until: datetime = datetime.max) -> None:
        for slot in range(SLOTS):
            if (hour := self._business.calendar.slot_start(day, slot)) < until:
                self.scan_hour(hour, until)

    def scan_hour(self, hour: datetime, until: datetime = datetime.max) -> None:
        """Make the result tables hold this wall-clock hour's lines paid before `until`."""
        calendar, end = self._business.calendar, min(hour + ONE_HOUR, until)
        new_from = self._business.members_are_new_from(calendar.locate(hour)[0])
        stores, minutes = ResultRows(), ResultRows()
        for system in self._systems:
            with system.engine.connect() as connection:
                by_store: Sequence[Any] = connection.execute(
                    _store_query(system.lines, hour, end, new_from)
                ).all()
                by_minute: Sequence[Any] = connection.execute(_minute_query(system.lines, hour, end)).all()
            _add(
                STORE_HOUR,
                stores,
                (
                    ((hour, str(store), str(channel)), (*sums, last and calendar.instant(last)))
                    for store, channel, *sums, last in by_store
                ),
            )
            _add(
                CHANNEL_MINUTE,
                minutes,
                (
                    ((hour + timedelta(minutes=int(minute)), str(channel)), (sales, refunds, int(orders)))
                    for minute, channel, sales, refunds, orders in by_minute
                ),
            )
        self.writer.replace({STORE_HOUR: stores, CHANNEL_MINUTE: minutes}, hour, hour + ONE_HOUR)


def _add(
    indicator: Indicator, rows: ResultRows, more: Iterable[tuple[tuple[Any, ...], tuple[Any, ...]]]
) -> None:
    """Two order systems may serve one store and channel."""
    for key, values in more:
        if key in rows:
            values = tuple(
                (b if a is None else a)
                if None in (a, b)
                else max(a, b)
                if field.kind is Kind.INSTANT
                else a + b
                for field, a, b in zip(indicator.values, rows[key], values, strict=True)
            )
        rows[key] = values


def _sum(condition: sa.ColumnElement[bool], value: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    return sa.type_coerce(sa.func.coalesce(sa.func.sum(sa.case((condition, value))), _ZERO), Money())


_ZERO = sa.literal_column("0", sa.Integer)


def _basics(lines: sa.FromClause) -> list[sa.Label[Any]]:
    amount = lines.c.amount
    orders = sa.func.count(sa.case((amount > _ZERO, lines.c.order_id)).distinct())
    return [
        _sum(amount > _ZERO, amount).label("sales"),
        _sum(amount < _ZERO, -amount).label("refunds"),
        orders.label("orders"),
    ]


def _store_query(lines: sa.FromClause, start: datetime, end: datetime, new_from: date) -> sa.Select[Any]:
    line, is_sale = lines.c, lines.c.amount > _ZERO
    is_member = sa.and_(is_sale, line.member_id.is_not(None)) if "member_id" in line else None
    absent = sa.null()
    return (
        sa.select(
            line.store_id,
            line.channel,
            *_basics(lines),
            _sum(is_sale, line.quantity) if "quantity" in line else absent.label("units"),
            _sum(is_sale, line.discount) if "discount" in line else absent.label("discount"),
            absent.label("member_sales") if is_member is None else _sum(is_member, line.amount),
            _sum(sa.and_(is_member, line.member_joined >= new_from), line.amount)
            if is_member is not None and "member_joined" in line
            else absent.label("new_member_sales"),
            sa.func.max(sa.case((is_sale, line.paid_at))),
        )
        .where(line.paid_at >= start, line.paid_at < end)
        .group_by(line.store_id, line.channel)
    )


def _minute_query(lines: sa.FromClause, start: datetime, end: datetime) -> sa.Select[Any]:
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
