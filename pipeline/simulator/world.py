"""Runs the simulated chain on the embedded database: orders arrive, and a scan fills the primary's tables."""

from datetime import datetime
from pathlib import Path

from indicators.contract import Link
from indicators.daybook import Beat
from indicators.money import SCALE
from pipeline.embedded import ORDER_LINE, Embedded, bulk_insert
from pipeline.simulator.chain import BUSINESS, CHANNELS, OPENING_MOMENT, build_chain
from pipeline.simulator.demand import Demand
from pipeline.simulator.history import history_days, past_day
from pipeline.simulator.orders import OrderStream

_DAY = OPENING_MOMENT.date()
_TARGET_SHARE_OF_EXPECTED = 0.93


class World:
    def __init__(self, folder: Path, seed: int) -> None:
        self._seed, self._chain = seed, build_chain(seed)
        self._orders, self.embedded = (
            OrderStream(self._chain, seed),
            Embedded(folder, BUSINESS, ORDER_LINE.columns.keys()),
        )
        self._now = self._scanned = BUSINESS.calendar.slot_start(_DAY, 0)
        self.missing_history = history_days(_DAY)
        self._write_dimensions()

    def take_orders(self, now: datetime) -> None:
        for hour in self._hours_since(self._now, now):
            self.embedded.add_orders(self._orders.arrivals(hour, self._now, now))
        self._now = now

    def run_the_primary(self) -> None:
        self.embedded.scan(self._hours_since(self._scanned, self._now))
        self._scanned = self._now
        self.embedded.beat({channel.id: Beat(BUSINESS.calendar.instant(self._now)) for channel in CHANNELS})

    def write_a_past_day(self) -> None:
        day = self.missing_history.pop(0)
        is_cut_by_minute = day in (BUSINESS.baselines(_DAY)[0].day, *BUSINESS.usual_days(_DAY))
        rows = past_day(self._chain, self._seed, day, with_minutes=is_cut_by_minute)
        with self.embedded.results.begin() as connection:
            for indicator, columns in rows.items():
                bulk_insert(connection, self.embedded.schema.results[indicator, Link.PRIMARY], columns)

    def _write_dimensions(self) -> None:
        schema, chain = self.embedded.schema, self._chain
        expected = (Demand(chain, self._seed).hourly_orders(_DAY) * chain.average_order).sum()
        target = int(float(f"{expected * _TARGET_SHARE_OF_EXPECTED:.2g}")) * SCALE
        stores = [{"id": each.id, "name": each.name, "region": each.region} for each in chain.stores]
        channels = [
            {
                "id": each.id,
                "name": each.name,
                "channel_group": each.group,
                "delay_seconds": each.delay_seconds,
            }
            for each in CHANNELS
        ]
        with self.embedded.results.begin() as connection:
            connection.execute(schema.store.insert(), stores)
            connection.execute(schema.channel.insert(), channels)
            connection.execute(
                schema.target.insert().values(period=str(_DAY), scope="chain", scope_id="", amount=target)
            )

    def _hours_since(self, start: datetime, end: datetime) -> list[datetime]:
        return [hour for hour in self._orders.hours_touched(start, end) if hour.date() >= _DAY]
