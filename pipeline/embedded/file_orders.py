"""Puts the lines of order files into an embedded database, ready to scan."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from datasource.decode.rows import ABSENT
from datasource.files.orders.lines import Lines
from indicators.model.business import Business
from pipeline.embedded.database import Embedded

_LINES_AN_INSERT = 200_000


def embed(lines: Lines, folder: Path, business: Business) -> Embedded:
    opens, embedded = lines.orders_opened(business.calendar), None
    for start in range(0, len(lines), _LINES_AN_INSERT):
        rows = np.arange(start, min(start + _LINES_AN_INSERT, len(lines)))
        some = lines.take(rows)
        columns: dict[str, Any] = {
            "paid_at": np.char.replace(some.paid_at.astype("datetime64[s]").astype(str), "T", " "),
            "store_id": np.array(lines.store_ids, object)[some.store],
            "channel": np.array(lines.channel_ids, object)[some.channel],
            "order_id": np.full(len(rows), None),
            "order_count": np.full(len(rows), None) if opens is None else opens[rows],
            "amount": some.amount,
        }
        if some.quantity is not None:
            columns["quantity"] = some.quantity
        if some.sku is not None and some.sku_ids is not None:
            columns["sku"] = np.array(some.sku_ids.take(some.sku).to_pylist(), object)
        if some.member is not None and some.member_ids is not None:
            columns["member_id"] = np.array(
                some.member_ids.take(pa.array(some.member, mask=some.member < 0)).to_pylist(), object
            )
        elif some.is_member is not None:
            columns["member_id"] = np.array([None, "member"], object)[some.is_member.astype(int)]
        if some.own is not None:
            own = np.ma.masked_equal(some.own.T, ABSENT)
            columns.update(zip((each.name for each in business.measures.summed), own, strict=True))
        embedded = embedded or Embedded(folder, business, columns)
        embedded.add_orders({name: each.tolist() for name, each in columns.items()})
    assert embedded is not None
    return embedded
