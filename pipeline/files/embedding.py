"""Puts the lines of order files into an embedded database, ready to scan."""

from pathlib import Path

import pandas as pd

from indicators.business import Business
from indicators.calendar import ONE_HOUR, Calendar
from pipeline.embedded import ORDER_LINE, Embedded, bulk_insert


def business_days(lines: pd.DataFrame, calendar: Calendar) -> "pd.Series[pd.Timestamp]":
    return (lines["paid_at"] - calendar.cutoff_hour * ONE_HOUR).dt.normalize()


def embed(lines: pd.DataFrame, folder: Path, business: Business) -> Embedded:
    names = [column.name for column in ORDER_LINE.columns if column.name in lines]
    embedded = Embedded(folder, business, names)
    lines = _count_orders_once(lines.assign(day=business_days(lines, business.calendar)))
    spelled = lines.assign(paid_at=lines["paid_at"].dt.strftime("%Y-%m-%d %H:%M:%S"))
    embedded.add_orders(
        {name: spelled[name].astype(object).where(spelled[name].notna(), None).tolist() for name in names}
    )
    placed = lines[lines["region"] != ""].drop_duplicates("store_id", keep="last")
    with embedded.results.begin() as connection:
        bulk_insert(
            connection,
            embedded.schema.store,
            {"id": placed["store_id"].tolist(), "region": placed["region"].tolist()},
        )
    return embedded


def _count_orders_once(lines: pd.DataFrame) -> pd.DataFrame:
    """Keep an order's id on its first positive line of the day only, as its lines may straddle an hour."""
    lines = lines.sort_values("paid_at", kind="stable")
    sales = lines[lines["amount"] > 0]
    opens_order = lines.index.isin(sales.index[~sales.duplicated(["day", "store_id", "order_id"])])
    return lines.assign(order_id=lines["order_id"].where(opens_order))
