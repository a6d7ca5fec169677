"""Fills past days of the primary's result tables from orders."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from indicators import money
from indicators.business import ONE_YEAR, USUAL_WEEKS, Business
from indicators.calendar import ONE_DAY, SLOTS
from indicators.contract import STORE_HOUR
from pipeline.day_scan import BY_DAY, scan_day
from pipeline.result_writer import Results, ResultWriter
from pipeline.scan import Scan, merge

_DAYS_OF_LAST_YEAR = 28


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


class Backfill:
    """A day is written in one transaction, so an interrupted run leaves whole days and the next carries
    on.
    """

    def __init__(
        self, scans: Sequence[Scan], engine: sa.Engine, writer: ResultWriter, business: Business
    ) -> None:
        self._scans, self._engine, self._writer, self._calendar = scans, engine, writer, business.calendar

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
        results = {hour: merge(self._scan_hour(scan, hour) for scan in self._scans) for hour in hours[:-1]}
        rows = [row for each in results.values() for row in each[STORE_HOUR].values()]
        if not rows:
            return "no orders, so left as it is."
        by_day = {
            each: scan_day(self._scans, each, day, self._calendar)
            for each in filter(self._writer.has, BY_DAY)
        }
        with self._engine.begin() as connection:
            if not overwrite and self._writer.has_rows(connection, hours[0], hours[-1]):
                return kept
            for hour, each in results.items():
                self._writer.replace_hour(connection, hour, each)
            for indicator, found in by_day.items():
                # Orders that do not name products or members must not wipe what another source wrote.
                if found:
                    self._writer.replace_day(connection, indicator, day, found)
        net = money.to_text(sum(sales - refunds for sales, refunds, *_ in rows))
        return f"filled with {len(rows):,} store hours, net {net}."

    @staticmethod
    def _scan_hour(scan: Scan, hour: datetime) -> Results:
        try:
            return scan.hour(hour)
        except SQLAlchemyError as error:
            raise scan.system.database.explain(error) from None
