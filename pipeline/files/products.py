"""The columns of an order file that say what was sold."""

from collections.abc import Sequence

import pyarrow as pa

from datasource.dimension_rows import Record
from datasource.sheets.column import Column
from datasource.values import LONGEST_ID
from indicators.catalog import Mask
from indicators.language import _
from pipeline.files.labels import SPOILT_ID
from pipeline.files.rows import OrderRows


def skus_in(rows: OrderRows, is_repeat: Mask) -> Column | None:
    """A product's name stands for it where it has no code. None if the amounts are not each product's own."""
    columns = [rows[name].as_ids() for name in ("sku", "product") if name in rows]
    column = next((each for each in columns if not (each.where(SPOILT_ID) & rows.kept).any()), None)
    if column is None:
        rows.remarks += [_("Products are left out: a spreadsheet has rounded their codes.")] * bool(columns)
        return None
    has_no_amount = "amount" in rows and (rows["amount"].is_blank & ~column.is_blank & rows.kept).any()
    if has_no_amount or (is_repeat & rows.kept).any():
        rows.remarks.append(_("Products are left out: the amounts are of whole orders."))
        return None
    return column.renamed(
        pa.array([each[:LONGEST_ID] or "(blank)" for each in column.texts.to_pylist()], pa.string())
    )


def product_records(rows: OrderRows, skus: Column) -> list[Record]:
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
