"""Order lines as detail tables in a temporary database, made when a page first needs them."""

import shutil
import weakref
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import Any

import numpy as np

from datasource.decode.dimension_rows import Record
from datasource.decode.rows import Decoding
from datasource.files.orders.lines import Lines
from datasource.files.orders.recording import Recording
from datasource.files.orders.repeats import combined, is_first
from indicators.ledger.catalog import Ints
from indicators.model.contract import HEARTBEAT, MEMBER_DAY, SKU_DAY, Indicator, Link
from indicators.model.dimensions import Dimensions
from pipeline.embedded.database import bulk_insert, create_details, details_database
from pipeline.schema.tables import ResultSchema


class FileDetails:
    def __init__(
        self,
        recording: Recording,
        days: Sequence[date],
        products: Sequence[Record],
        dimensions: Callable[[], Dimensions],
        decoding: Decoding,
        until: Callable[[], int],
    ) -> None:
        self._until = until
        self._recording = recording
        self._days = days
        self._products = products
        self._dimensions = dimensions
        self._decoding = decoding
        folder = Path(mkdtemp(prefix="salesdeck-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.database, self._schema = details_database(folder), ResultSchema("sqlite")
        # How many of each day's lines are written.
        self._written: dict[tuple[Indicator, date], int] = {}
        self._has_tables, self._lock = False, Lock()

    def prepare(self, page: str, is_cancelled: Callable[[], bool]) -> None:
        now = self._until()
        engine = self.database.engine(self._decoding.calendar.zone, writes=True)
        indicator = SKU_DAY if page == "products" else MEMBER_DAY
        table, beat = (self._schema.results[each, Link.PRIMARY] for each in (indicator, HEARTBEAT))
        with self._lock, engine.connect() as connection:
            try:
                if not self._has_tables:
                    create_details(self._schema, connection, self._dimensions().stores.values())
                    records, fields = self._products, self._schema.product.c.keys()[:-1]
                    bulk_insert(
                        connection,
                        self._schema.product,
                        {name: [each.get(name) and str(each[name]) for each in records] for name in fields},
                    )
                    connection.commit()
                    self._has_tables = True
                for day in self._days:
                    lines = self._recording.lines_on(day)
                    count = int(np.searchsorted(lines.paid_at, now // 1000))
                    if self._written.get((indicator, day)) != count and not is_cancelled():
                        connection.execute(table.delete().where(table.c.day == day))
                        bulk_insert(
                            connection, table, self._rows(indicator, day, lines.take(np.arange(count)))
                        )
                        connection.commit()
                        self._written[indicator, day] = count
                connection.execute(beat.delete())
                bulk_insert(connection, beat, {"channel": ["all"], "beat_at": [now]})
                connection.commit()
            finally:
                connection.invalidate()

    def _rows(self, indicator: Indicator, day: date, lines: Lines) -> Mapping[str, Sequence[Any]]:
        is_sale = lines.amount > 0
        values: dict[str, Ints] = {"sales": lines.amount * is_sale, "refunds": -lines.amount * ~is_sale}
        if indicator is MEMBER_DAY:
            assert lines.member is not None
            assert lines.member_ids is not None
            own, ids, orders = lines.member, lines.member_ids, lines.orders_opened(self._decoding.calendar)
            values |= {} if orders is None else {"orders": orders}
        else:
            assert lines.sku is not None
            assert lines.sku_ids is not None
            own, ids = lines.sku, lines.sku_ids
            values |= {} if lines.quantity is None else {"units": lines.quantity * is_sale}
        rows = np.flatnonzero(own >= 0)
        groups = combined(own[rows], lines.store[rows], lines.channel[rows])
        first = rows[is_first(groups)]
        columns: dict[str, Sequence[Any]] = {
            "day": [str(day)] * len(first),
            indicator.ids[0].name: ids.take(own[first]).to_pylist(),
            "store_id": [lines.store_ids[each] for each in lines.store[first].tolist()],
            "channel": [lines.channel_ids[each] for each in lines.channel[first].tolist()],
        }
        for name, amounts in values.items():
            sums = np.zeros(len(first), np.int64)
            np.add.at(sums, groups, amounts[rows])
            columns[name] = sums.tolist()
        return columns
