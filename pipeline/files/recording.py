"""One day of an order file, scanned into embedded result tables: whole, up to a time, or replayed."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pandas as pd

from datasource.problem import Problem
from indicators.business import Business
from indicators.calendar import ONE_HOUR, SLOTS
from indicators.contract import Link
from indicators.daybook import Beat
from pipeline.embedded import Embedded
from pipeline.order_lines import ORDER_LINE, bulk_insert


class Recording:
    def __init__(self, lines: pd.DataFrame, folder: Path, business: Business, day: date | None) -> None:
        self._business, calendar = business, business.calendar
        days = (lines["paid_at"] - calendar.cutoff_hour * ONE_HOUR).dt.normalize()
        first, last = days.min().date(), days.max().date()
        self.day: date = day or last
        if not (days == pd.Timestamp(self.day)).any():
            raise Problem(f"There are no paid orders on {self.day}; the orders run from {first} to {last}.")
        self.start, self.end = calendar.slot_start(self.day, 0), calendar.slot_start(self.day, SLOTS)
        self.first_sale: datetime = lines["paid_at"][days == pd.Timestamp(self.day)].min().to_pydatetime()
        self._history = [each for each in business.history_for(self.day) if first <= each]
        needed = days.isin([pd.Timestamp(each) for each in (self.day, *self._history)])
        self._lines = _count_orders_once(lines[needed].assign(day=days[needed]))
        self._channels: Sequence[str] = list(self._lines["channel"].unique())
        self._embedded = Embedded(folder, business)
        self._columns = [name for name in ORDER_LINE.columns.keys() if name in lines]  # noqa: SIM118
        self._job = self._embedded.scan_job(Link.PRIMARY, self._columns)
        self.known_through = self.start

    def moment(self, clock: time) -> datetime:
        """When a clock read this during the business day."""
        moment = datetime.combine(self.day, clock)
        return moment if moment >= self.start else moment + timedelta(days=1)

    def load(self, until: datetime) -> None:
        self._embedded.create()
        spelled = self._lines.assign(paid_at=self._lines["paid_at"].dt.strftime("%Y-%m-%d %H:%M:%S"))[
            self._columns
        ]
        columns = {
            name: each.astype(object).where(each.notna(), None).tolist() for name, each in spelled.items()
        }
        with self._embedded.orders.begin() as connection:
            bulk_insert(connection, ORDER_LINE, {str(name): values for name, values in columns.items()})
        placed = self._lines[self._lines["region"] != ""].drop_duplicates("store_id", keep="last")
        with self._embedded.results.begin() as connection:
            bulk_insert(
                connection,
                self._embedded.schema.store,
                {"id": placed["store_id"].tolist(), "region": placed["region"].tolist()},
            )
        for day in set(self._history) & set(self._lines["day"].dt.date.unique()):
            self._job.scan_day(day)
        self.advance(until)

    def advance(self, until: datetime) -> None:
        """Bring in the lines paid before `until`."""
        until = min(until, self.end).replace(microsecond=0)
        hour = self.known_through.replace(minute=0, second=0)
        while hour < until:
            self._job.scan_hour(hour, until)
            hour += ONE_HOUR
        self.known_through, instant = until, self._business.calendar.instant(until)
        self._job.writer.beat({channel: Beat(instant, instant) for channel in self._channels})

    def close(self) -> None:
        self._embedded.close()


def _count_orders_once(lines: pd.DataFrame) -> pd.DataFrame:
    """Keep an order's id on its first positive line of the day only, as its lines may straddle an hour."""
    lines = lines.sort_values("paid_at", kind="stable")
    sales = lines[lines["amount"] > 0]
    opens_order = lines.index.isin(sales.index[~sales.duplicated(["day", "store_id", "order_id"])])
    return lines.assign(order_id=lines["order_id"].where(opens_order))
