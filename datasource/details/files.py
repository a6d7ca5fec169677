"""The products and members of order files. Their lines serve as rows, and nothing is written."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from datasource.days.detail_table import SHAPES
from datasource.decode.dimension_rows import Record
from datasource.decode.rows import ABSENT
from datasource.details.held import HeldDetails
from datasource.details.reading import Details
from datasource.details.tables import Question
from datasource.feed.feed import Feed
from datasource.files.orders.lines import Lines
from datasource.files.orders.sums import line_values
from indicators.language import _
from indicators.model.business import Business
from indicators.model.contract import MEMBER_DAY, ORDERS, SKU_DAY, Indicator
from indicators.model.money import SCALE


class FileSource:
    def __init__(self, lines: Lines, products: Sequence[Record], until: Callable[[], int]) -> None:
        """Only the lines that were paid before the instant that `until` gives are counted."""
        self._lines, self._products, self._until = lines, products, until
        self._tables: dict[Indicator, tuple[int, dict[str, list[Any]]]] = {}

    @contextmanager
    def read(self, feed: Feed, question: Question, page: str) -> Iterator[Details]:
        indicator, now = MEMBER_DAY if page == "members" else SKU_DAY, self._until()
        if (held := self._tables.get(indicator)) is None or held[0] != now:
            tables = {
                indicator.name: self._rows(indicator, question.business, now),
                "product": self._listed(),
            }
            held = self._tables[indicator] = now, tables
        yield HeldDetails(question, _("order files"), held[1], now)

    def _listed(self) -> list[Any]:
        columns = {
            name: pa.array([each.get(name) and str(each[name]) for each in self._products], pa.string())
            for name in SHAPES["product"].fields
        }
        return [pa.table(columns)]

    def _rows(self, indicator: Indicator, business: Business, now: int) -> list[Any]:
        lines = self._lines
        own, ids = (lines.member, lines.member_ids) if indicator is MEMBER_DAY else (lines.sku, lines.sku_ids)
        if own is None:
            return []
        rows = np.flatnonzero((own >= 0) & (lines.paid_at < now // 1000))
        days = lines.day_numbers(business.calendar)[rows] - date(1970, 1, 1).toordinal()
        keys = ((own, ids), (lines.store, lines.store_ids), (lines.channel, lines.channel_ids))
        columns = {"day": pa.array(days.astype(np.int32), pa.date32())}
        for field, (codes, texts) in zip(indicator.ids, keys, strict=True):
            columns[field.name] = pa.DictionaryArray.from_arrays(codes[rows].astype(np.int32), texts)
        for field, values in line_values(lines, business, indicator.values).items():
            sums = values[rows]
            columns[field.name] = pa.array(sums * (SCALE if field is ORDERS else 1), mask=sums == ABSENT)
        return [pa.table(columns)]
