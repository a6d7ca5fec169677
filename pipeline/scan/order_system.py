"""One order system (the tills, say, or a marketplace forwarder), as settings describe it."""

from dataclasses import dataclass
from datetime import timedelta, tzinfo

from datasource.connections.database import Database
from pipeline.scan.declaration import Declaration

SCAN_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class OrderSystem:
    name: str
    database: Database
    query: str = "SELECT * FROM order_line"
    # Gives each channel and the time through which its orders are in, for a forwarder that knows.
    mark_query: str | None = None
    # Channels to beat for even before they have sold anything.
    channels: tuple[str, ...] = ()
    # Gives each SKU and warehouse, its units on hand, and when they were counted.
    stock_query: str | None = None
    # Of its times that carry none, if that is not the business's.
    zone: tzinfo | None = None
    # Its own tables. With none, the pipeline reads those of orders.sql.
    declared: Declaration | None = None
    # True where no two orders share an id and each has one time, so that the database can count them.
    has_simple_orders: bool = False
    # The most order time that one statement covers. It divides an hour.
    slice_length: timedelta = timedelta(minutes=10)
