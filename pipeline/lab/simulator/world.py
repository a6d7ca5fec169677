"""Runs the simulated chain on the embedded database: orders arrive, and a scan fills the primary's tables."""

from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path

import numpy as np

from indicators.ledger.daybook import Beat
from indicators.model.money import SCALE
from pipeline.embedded.database import ORDER_LINE, Embedded
from pipeline.lab.simulator.chain import BUSINESS, CAMPAIGN, CHANNEL_ROWS, CHANNELS, build_chain
from pipeline.lab.simulator.demand import Footfall
from pipeline.lab.simulator.names import Names
from pipeline.lab.simulator.orders import OrderStream

_TARGET_SHARE_OF_EXPECTED = 0.93


class World:
    def __init__(self, folder: Path, seed: int, day: date, names: Names) -> None:
        self._seed, self._day, self._chain = seed, day, build_chain(seed)
        self._orders = OrderStream(self._chain, seed, day)
        self.embedded = Embedded(folder, BUSINESS, ORDER_LINE.columns.keys())
        self._now = self._scanned = BUSINESS.calendar.slot_start(day, 0)
        self._write_dimensions(names)

    def take_orders(self, now: datetime) -> None:
        for hour in self._hours_since(self._now, now):
            self.embedded.add_orders(self._orders.arrivals(hour, self._now, now))
        self._now = now

    def run_the_primary(self) -> None:
        self.embedded.scan(self._hours_since(self._scanned, self._now))
        self._scanned = self._now
        self.embedded.beat({channel.id: Beat(BUSINESS.calendar.instant(self._now)) for channel in CHANNELS})

    def _write_dimensions(self, names: Names) -> None:
        schema = self.embedded.schema
        with self.embedded.results.begin() as connection:
            connection.execute(schema.store.insert(), names.rows(map(vars, self._chain.stores)))
            connection.execute(schema.channel.insert(), names.rows(CHANNEL_ROWS))
            connection.execute(schema.target.insert(), names.rows(self._targets()))

    def _targets(self) -> Iterator[dict[str, object]]:
        chain, demand = self._chain, Footfall(self._chain, self._seed)
        month = BUSINESS.fiscal.period("month", self._day)
        periods = {str(self._day): [self._day], CAMPAIGN.name: CAMPAIGN.days, month.name: month.days}
        usual = {
            day: demand.hourly_orders(day, as_planned=True).sum(axis=0) * chain.average_order
            for day in {*month.days, *CAMPAIGN.days}
        }
        regions = np.array([each.region for each in chain.stores])
        ambition = np.random.default_rng([self._seed, 5])
        for period, days in periods.items():
            sales = np.sum([usual[each] for each in days], axis=0)
            parts = {("region", name): sales[regions == name].sum() for name in sorted(set(regions.tolist()))}
            parts |= {
                ("channel", each.id): sales[chain.channel == place].sum()
                for place, each in enumerate(CHANNELS)
            }
            parts |= {
                ("store", each.id): amount for each, amount in zip(chain.stores, sales, strict=True) if amount
            }
            parts = {key: amount * ambition.normal(0.97, 0.04) for key, amount in parts.items()}
            for (scope, scope_id), amount in (parts | {("chain", ""): sales.sum()}).items():
                rounded = int(float(f"{amount * _TARGET_SHARE_OF_EXPECTED:.2g}")) * SCALE
                yield {"period": period, "scope": scope, "scope_id": scope_id, "amount": rounded}

    def _hours_since(self, start: datetime, end: datetime) -> list[datetime]:
        return [hour for hour in self._orders.hours_touched(start, end) if hour.date() >= self._day]
