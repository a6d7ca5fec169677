"""Fills past days of the primary's result tables from orders."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import Protocol

import sqlalchemy as sa

from datasource.problem import Problem
from datasource.sql.late_changes import LateChanges
from indicators.checks.accounts import CORRECTION_SHARE
from indicators.model import money
from indicators.model.business import USUAL_WEEKS, Business
from indicators.model.calendar import ONE_DAY, SLOTS
from indicators.model.contract import STORE_HOUR, Indicator
from indicators.model.currencies import split_channel
from indicators.model.last_year import ONE_YEAR
from pipeline.scan.days import BY_DAY
from pipeline.schema.result_writer import Results, ResultWriter

_DAYS_OF_LAST_YEAR = 28
_ONE_WEEK = timedelta(weeks=1)


def days_for_baselines(business: Business, today: date) -> list[date]:
    """What a board will look back on in the weeks ahead, newest first."""
    days = {today - number * ONE_DAY for number in range(1, timedelta(weeks=USUAL_WEEKS).days + 1)}
    days.update(today - ONE_YEAR + number * ONE_DAY for number in range(_DAYS_OF_LAST_YEAR))
    for campaign in business.campaigns:
        if campaign.last_day >= today:
            days.update(campaign.days_before(today))
            if campaign.paired_first_day:
                days.update(campaign.paired_first_day + number * ONE_DAY for number in range(campaign.length))
    return sorted((day for day in days if day < today), reverse=True)


class Orders(Protocol):
    # Those that they are declared to cover, even on a day when one of them sold nothing.
    channels: Collection[str]

    def hours(self, day: date) -> dict[datetime, Results]: ...

    def rows(self, day: date, indicators: Iterable[Indicator]) -> Results:
        """Of indicators that have no hours."""

    def skipped(self, day: date) -> str:
        """A sentence on the lines that `hours` left out, if any."""


class SuspectScan(Problem):
    """The day was left as it is, for a person to judge."""


class Backfill:
    """A day is written in one transaction, so an interrupted run leaves whole days and the next carries
    on.
    """

    def __init__(
        self,
        orders: Orders,
        engine: sa.Engine,
        writer: ResultWriter,
        business: Business,
        stores: Collection[str] | None = None,
        *,
        changes: LateChanges | None = None,
        is_watched: bool = True,
    ) -> None:
        """`stores` are those that the orders can speak for, where that may not be the whole chain.

        The record of each of the `changes` is cleared as its day is written.
        """
        self._changes, self._is_watched = changes or {}, is_watched
        self._stores, self._declared = stores, set(orders.channels)
        self._orders, self._engine, self._writer, self._calendar = orders, engine, writer, business.calendar

    def run(self, days: Iterable[date], *, overwrite: bool) -> Iterator[str]:
        """Says what became of each day."""
        with self._engine.connect() as connection:
            self._writer.forget_absent(connection)
        for day in days:
            yield f"{day}: {self._fill(day, overwrite)}"

    def _fill(self, day: date, overwrite: bool) -> str:
        hours = [self._calendar.slot_start(day, slot) for slot in range(SLOTS + 1)]
        kept = "kept, as it already has rows (--overwrite replaces them)."
        with self._engine.connect() as connection:
            if not overwrite and self._writer.has_rows(connection, hours[0], hours[-1]):
                return kept
        results = self._orders.hours(day)
        rows = [row for each in results.values() for row in each[STORE_HOUR].values()]
        channels = self._declared | {
            split_channel(key[-1])[0] for each in results.values() for key in each[STORE_HOUR]
        }
        if not self._is_watched:
            self._refuse_a_fall(day, sum(sales for sales, *_ in rows), channels)
        if not rows:
            with self._engine.begin() as connection:
                self._clear_change(connection, day)
            return "no orders, so left as it is."
        by_day = self._orders.rows(day, filter(self._writer.has, BY_DAY))
        with self._engine.begin() as connection:
            if not overwrite and self._writer.has_rows(connection, hours[0], hours[-1]):
                return kept
            others = self._channels_left(connection, day, channels)
            for hour, each in results.items():
                self._writer.replace_hour(connection, hour, each, channels)
            for indicator, found in by_day.items():
                # Orders that do not name products or members must not wipe what another source wrote.
                if found:
                    self._writer.replace_day(connection, indicator, day, found, channels)
            self._clear_change(connection, day)
        net = money.to_text(sum(sales - refunds for sales, refunds, *_ in rows))
        left = f" Kept {listed(others)}, which these orders do not cover." if others else ""
        skipped = self._orders.skipped(day)
        return f"filled with {len(rows):,} store hours, net {net}.{left} {skipped}".rstrip()

    def _clear_change(self, connection: sa.Connection, day: date) -> None:
        if change := self._changes.get(day):
            self._writer.clear_late_change(connection, day, change)

    def _refuse_a_fall(self, day: date, paid: int, channels: Collection[str]) -> None:
        """Orders that have been archived since would take the day's sales with them."""
        start, end = (self._calendar.slot_start(day, slot) for slot in (0, SLOTS))
        with self._engine.connect() as connection:
            held = self._writer.paid_held(connection, start, end, channels)
        if not paid or paid < (1 - CORRECTION_SHARE) * held:
            raise SuspectScan(
                f"{day} was left as it is: the orders now hold {money.to_text(paid)} where the tables have "
                f"{money.to_text(held)}. If none were archived, run `salesdeck backfill --changed`."
            )

    def _channels_left(self, connection: sa.Connection, day: date, scanned: set[str]) -> set[str]:
        """The day's channels that were not scanned. Raises if writing would lose or double its sales."""
        start, end = (self._calendar.slot_start(day, slot) for slot in (0, SLOTS))
        held = self._writer.series_held(connection, start, end)
        others = {channel for _store, channel in held} - scanned
        if self._stores is not None and (
            unnamed := {store for store, channel in held if channel in scanned}.difference(self._stores)
        ):
            raise SuspectScan(
                f"{day} was left as it is: it has sales of store {listed(unnamed)}, which the files never "
                "name. Give every store's orders, or delete those rows first."
            )
        new = scanned - self._declared - {channel for _store, channel in held}
        if others and new:
            nearby = self._writer.series_held(connection, start - _ONE_WEEK, end + _ONE_WEEK)
            if unknown := new - {channel for _store, channel in nearby}:
                raise SuspectScan(
                    f"{day} was left as it is: the orders' channel {listed(unknown)} is new to the tables, "
                    f"and may be the sales already under {listed(others)}. Give it the tables' name, or "
                    "list it under `channels` in its [[orders]]."
                )
        return others


def listed(ids: Collection[str]) -> str:
    first, more = sorted(ids)[:5], len(ids) - 5
    return ", ".join(map(repr, first)) + (f" and {more:,} more" if more > 0 else "")
