"""The columns of an order file that say what was sold."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datasource.decode.dimension_rows import Record
from datasource.decode.values import LONGEST_ID
from datasource.files.orders.repeats import combined, is_first
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.column import Oddity, TextColumn
from indicators.arrays import Mask
from indicators.language import _


def skus_in(rows: OrderRows, *, has_own_amounts: bool) -> TextColumn | None:
    """A product's name stands for it where it has no code. None if the amounts are not each product's own."""
    columns = [rows[name].as_ids() for name in ("sku", "product") if name in rows]
    column = next(
        (each for each in columns if not (each.rows_that_are(Oddity.SPOILT_ID) & rows.kept).any()), None
    )
    if column is None:
        if columns:
            rows.remark(_("Products are left out: a spreadsheet has rounded their codes."))
        return None
    if not has_own_amounts:
        rows.remark(_("Products are left out: the amounts are of whole orders."))
        return None
    is_coded = "sku" in rows and column is columns[0]
    return _told_apart(rows, column, ~column.is_blank & is_coded)


def _told_apart(rows: OrderRows, column: TextColumn, has_code: Mask) -> TextColumn:
    """Lines with no code are one product only if their name, brand and category are all the same."""
    parts = [rows[name] for name in ("product", "brand", "category") if name in rows]
    uncoded = np.flatnonzero(~has_code)
    kinds = combined(
        column.codes[uncoded].astype(np.int64), *(each.codes[uncoded].astype(np.int64) for each in parts)
    )
    firsts = uncoded[is_first(kinds)].tolist()
    names = [(rows["product"].at(row) if "product" in rows else "") or "(blank)" for row in firsts]
    counts = Counter(names)
    labels = [
        name
        if counts[name] == 1
        else " · ".join(dict.fromkeys([name, *filter(None, (each.at(row) for each in parts))]))
        for name, row in zip(names, firsts, strict=True)
    ]
    codes = column.codes.copy()
    codes[uncoded] = len(column.texts) + kinds
    texts = pa.concat_arrays([column.texts, pa.array(labels, pa.string())])
    return TextColumn(texts, codes).renamed(pc.utf8_slice_codeunits(texts, 0, LONGEST_ID))


def product_records(rows: OrderRows, skus: TextColumn) -> list[Record]:
    return list(
        rows.last_said(skus, "sku", {"name": "product", "brand": "brand", "category": "category"}).values()
    )


def with_list(records: Sequence[Record], listed: Sequence[Record], skus: Sequence[str]) -> list[Record]:
    """A list of products outranks what the orders say. A spreadsheet may have dropped its leading zeros."""
    products, known = {each["sku"]: each for each in records}, set(skus)
    numbers = {each.lstrip("0"): each for each in skus if each.isdecimal()}
    for record in (each for each in listed if each["sku"]):
        sku = (
            record["sku"] if record["sku"] in known else numbers.get(record["sku"].lstrip("0"), record["sku"])
        )
        given = {name: value for name, value in record.items() if value is not None}
        products[sku] = {**products.get(sku, {}), **given, "sku": sku}
    return list(products.values())
