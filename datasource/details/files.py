"""The products and members of order files. Their lines serve as rows, and nothing is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from datasource.decode.dimension_rows import PRODUCT_SPEC, UNIT_COST, Record
from datasource.decode.rows import ABSENT
from datasource.details.held import HeldDetails
from datasource.details.reading import Details
from datasource.details.tables import Question
from datasource.feed.feed import Feed
from datasource.files.orders.line_rates import currencies_of
from datasource.files.orders.lines import Lines
from datasource.files.orders.sums import add_up, line_values
from datasource.problem import Problem
from indicators.language import _
from indicators.model.business import Business
from indicators.model.contract import MEMBER_DAY, SKU_DAY, Indicator, Kind
from indicators.model.dimensions import OF_PRODUCT
from indicators.model.money import SCALE


def no_products() -> str:
    return _(
        "These files do not give each product's amount. "
        "If they have a column of products, name it with --map sku=COLUMN."
    )


class FileSource:
    def __init__(self, lines: Lines, products: Sequence[Record], until: Callable[[], int]) -> None:
        """Only the lines that were paid before the instant that `until` gives are counted."""
        self._lines, self._products, self._until = lines, products, until
        self._tables: dict[Indicator, tuple[int, dict[str, list[Any]]]] = {}

    @contextmanager
    def read(self, feed: Feed, question: Question, page: str) -> Iterator[Details]:
        indicator, now = MEMBER_DAY if page == "members" else SKU_DAY, self._until()
        if indicator is SKU_DAY and self._lines.sku is None:
            raise Problem(no_products())
        if (held := self._tables.get(indicator)) is None or held[0] != now:
            tables = {
                indicator.name: self._rows(indicator, question.business, now),
                # The lines have their costs already.
                "product": self._listed({each: each for each in PRODUCT_SPEC.fields if each != UNIT_COST}),
            }
            held = self._tables[indicator] = now, tables
        known = feed.dimensions.products.attributes
        lists = {
            name: self._listed({"sku": "sku", "value": name.removeprefix(OF_PRODUCT)})
            for name in question.attributes
            if name in known
        }
        yield HeldDetails(question, _("order files"), held[1] | lists, now)

    def _listed(self, fields: Mapping[str, str]) -> list[Any]:
        columns = {
            name: pa.array([each.get(field) and str(each[field]) for each in self._products], pa.string())
            for name, field in fields.items()
        }
        return [pa.table(columns)]

    def _rows(self, indicator: Indicator, business: Business, now: int) -> list[Any]:
        lines = self._lines
        own, ids = (lines.member, lines.member_ids) if indicator is MEMBER_DAY else (lines.sku, lines.sku_ids)
        if own is None:
            return []
        rows = np.flatnonzero((own >= 0) & (lines.paid_at < now // 1000))
        days = lines.day_numbers(business.calendar)[rows] - date(1970, 1, 1).toordinal()
        fields = indicator.with_sums(business.measures.summed).values
        values = {field: each[rows] for field, each in line_values(lines, business, fields).items()}
        if currencies_of(lines):
            # It is a day's row that is converted and rounded, as in a table, and not each line.
            first, sums, present = add_up(
                values, list(values), days, own[rows], lines.store[rows], lines.channel[rows]
            )
            values = {
                field: np.where(present >> place & 1, sums[place], ABSENT)
                for place, field in enumerate(values)
            }
            rows, days = rows[first], days[first]
        keys = ((own, ids), (lines.store, lines.store_ids), (lines.channel, lines.channel_ids))
        columns = {"day": pa.array(days.astype(np.int32), pa.date32())}
        for field, (codes, texts) in zip(indicator.ids, keys, strict=True):
            columns[field.name] = pa.DictionaryArray.from_arrays(codes[rows].astype(np.int32), texts)
        for field, each in values.items():
            columns[field.name] = pa.array(
                each * (SCALE if field.kind is Kind.COUNT else 1), mask=each == ABSENT
            )
        return [pa.table(columns)]
