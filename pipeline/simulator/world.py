"""Runs the simulated chain on the embedded database: orders arrive, and a scan job fills each link."""

from datetime import datetime
from pathlib import Path

from indicators.contract import Link
from indicators.daybook import Beat
from indicators.money import SCALE
from pipeline.embedded import Embedded
from pipeline.order_lines import ORDER_LINE, bulk_insert
from pipeline.simulator.chain import BUSINESS, CHANNELS, OPENING_MOMENT, build_chain
from pipeline.simulator.demand import Demand
from pipeline.simulator.history import history_days, past_day
from pipeline.simulator.orders import OrderStream

_DAY = OPENING_MOMENT.date()
_TARGET_SHARE_OF_EXPECTED = 0.93


class World:
    def __init__(self, folder: Path, seed: int, shops: int = 2000) -> None:
        self._seed, self.chain = seed, build_chain(seed, shops)
        self._orders, self.embedded = OrderStream(self.chain, seed), Embedded(folder, BUSINESS)
        self._jobs = {link: self.embedded.scan_job(link, ORDER_LINE.columns.keys()) for link in Link}
        self._now = BUSINESS.calendar.slot_start(_DAY, 0)
        self._scanned = dict.fromkeys(Link, self._now)
        self.missing_history = history_days(_DAY)

    def create(self) -> None:
        self.embedded.create()
        schema, stores = self.embedded.schema, self.chain.stores
        expected = (Demand(self.chain, self._seed).hourly_orders(_DAY) * self.chain.average_order).sum()
        target = int(float(f"{expected * _TARGET_SHARE_OF_EXPECTED:.2g}")) * SCALE
        with self.embedded.results.begin() as connection:
            connection.execute(
                schema.store.insert(),
                [{"id": each.id, "name": each.name, "region": each.region} for each in stores],
            )
            connection.execute(
                schema.channel.insert(),
                [
                    {
                        "id": each.id,
                        "name": each.name,
                        "channel_group": each.group,
                        "delay_seconds": each.delay_seconds,
                    }
                    for each in CHANNELS
                ],
            )
            connection.execute(
                schema.target.insert().values(period=str(_DAY), scope="chain", scope_id="", amount=target)
            )

    def take_orders(self, now: datetime) -> None:
        with self.embedded.orders.begin() as connection:
            for hour in self._hours_since(self._now, now):
                bulk_insert(connection, ORDER_LINE, dict(self._orders.arrivals(hour, self._now, now)))
        self._now = now

    def scan(self, link: Link) -> None:
        job = self._jobs[link]
        for hour in self._hours_since(self._scanned[link], self._now):
            job.scan_hour(hour)
        self._scanned[link] = self._now
        job.writer.beat({channel.id: Beat(BUSINESS.calendar.instant(self._now)) for channel in CHANNELS})

    def write_a_past_day(self) -> None:
        day = self.missing_history.pop(0)
        is_cut_by_minute = day in (BUSINESS.baselines(_DAY)[0].day, *BUSINESS.usual_days(_DAY))
        with self.embedded.results.begin() as connection:
            for indicator, columns in past_day(
                self.chain, self._seed, day, with_minutes=is_cut_by_minute
            ).items():
                bulk_insert(connection, self.embedded.schema.results[indicator, Link.PRIMARY], dict(columns))

    def _hours_since(self, start: datetime, end: datetime) -> list[datetime]:
        return [hour for hour in self._orders.hours_touched(start, end) if hour.date() >= _DAY]
