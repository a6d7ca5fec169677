"""Every indicator, declared once. Decoders, tables and the reference page derive from this."""

from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum


class Link(StrEnum):
    PRIMARY = "primary"
    STANDBY = "standby"


class RouteName(StrEnum):
    STREAM = "stream"
    TABLES = "tables"
    STANDBY = "standby"
    FILE = "file"

    @property
    def link(self) -> Link:
        return Link.STANDBY if self is RouteName.STANDBY else Link.PRIMARY


class Kind(Enum):
    DAY = "day"
    HOUR = "hour"
    MINUTE = "minute"
    ID = "id"
    MONEY = "money"
    QUANTITY = "quantity"
    COUNT = "count"
    INSTANT = "instant"


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    meaning: str


@dataclass(frozen=True)
class Indicator:
    """A keyed, absolute value. The first of `values` is required and the rest are optional."""

    name: str
    period: Field | None = field(compare=False)
    ids: tuple[Field, ...] = field(compare=False)
    values: tuple[Field, ...] = field(compare=False)

    def with_sums(self, summed: tuple[Field, ...]) -> "Indicator":
        """A site's own fields follow cost, in the indicators that have it."""
        return replace(self, values=self.values + summed) if summed and self.values[-1] is COST else self

    @property
    def as_written(self) -> tuple[Field, ...]:
        """Cost and a site's own fields. They are summed over sales and refunds alike, and come last."""
        return self.values[self.values.index(COST) :] if COST in self.values else ()

    @property
    def key(self) -> tuple[Field, ...]:
        return (self.period, *self.ids) if self.period else self.ids

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.key + self.values

    @property
    def required(self) -> tuple[Field, ...]:
        return (*self.key, self.values[0])

    @property
    def has_hours(self) -> bool:
        return self.period in (HOUR, MINUTE)

    def __repr__(self) -> str:
        return self.name


DAY = Field("day", Kind.DAY, "The business day.")
HOUR = Field("hour", Kind.HOUR, "The start of a wall-clock hour in the business time zone.")
MINUTE = Field("minute", Kind.MINUTE, "The start of a wall-clock minute in the business time zone.")
STORE = Field("store_id", Kind.ID, "The store, as in the `store` dimension.")
CHANNEL = Field("channel", Kind.ID, "The channel, as in the `channel` dimension.")
BRAND = Field("brand", Kind.ID, "The brand.")
SKU = Field("sku", Kind.ID, "The product, as in the `product` dimension.")
MEMBER = Field("member_id", Kind.ID, "The member, as in the `member` dimension.")
WAREHOUSE = Field("warehouse", Kind.ID, "As in the `warehouse` dimension, or a store's id for its own stock.")

SALES = Field("sales", Kind.MONEY, "The amount paid, after discounts.")
REFUNDS = Field("refunds", Kind.MONEY, "Money returned: positive, and booked when it is processed.")
ORDERS = Field("orders", Kind.COUNT, "Paid orders.")
UNITS = Field("units", Kind.QUANTITY, "Units sold. Weighed goods make it fractional.")
DISCOUNT = Field("discount", Kind.MONEY, "Discounts given, already left out of `sales`.")
MEMBER_SALES = Field("member_sales", Kind.MONEY, "The part of `sales` paid by members.")
NEW_MEMBER_SALES = Field(
    "new_member_sales",
    Kind.MONEY,
    "The part of `member_sales` paid by those who joined that day, or during the campaign.",
)
LAST_ORDER_AT = Field("last_order_at", Kind.INSTANT, "When the newest order was paid.")
COST = Field("cost", Kind.MONEY, "What the goods that were sold had cost, less those that came back.")
BEAT_AT = Field("beat_at", Kind.INSTANT, "When the channel's order system wrote this beat.")
COMPLETE_THROUGH = Field("complete_through", Kind.INSTANT, "Through what time the channel's orders are in.")
ON_HAND = Field("on_hand", Kind.QUANTITY, "Units that are there to sell.")
COUNTED_AT = Field("counted_at", Kind.INSTANT, "When that was last known to be so.")

SALES_VALUES = (SALES, REFUNDS, ORDERS, UNITS, DISCOUNT, MEMBER_SALES, NEW_MEMBER_SALES, LAST_ORDER_AT, COST)
# A row that leaves one of these out had none. Without any other, a sum is unknown.
ABSENT_MEANS_NONE = (REFUNDS, MEMBER_SALES, NEW_MEMBER_SALES)

STORE_HOUR = Indicator("store_hour", HOUR, (STORE, CHANNEL), SALES_VALUES)
CHANNEL_MINUTE = Indicator("channel_minute", MINUTE, (CHANNEL,), (SALES, REFUNDS, ORDERS))
BRAND_DAY = Indicator("brand_day", DAY, (STORE, CHANNEL, BRAND), (SALES, REFUNDS, UNITS))
HEARTBEAT = Indicator("heartbeat", None, (CHANNEL,), (BEAT_AT, COMPLETE_THROUGH))
TOTAL_DAY = Indicator("total_day", DAY, (), SALES_VALUES)
CHANNEL_DAY = Indicator("channel_day", DAY, (CHANNEL,), SALES_VALUES)
STORE_DAY = Indicator("store_day", DAY, (STORE,), SALES_VALUES)
TOTAL_HOUR = Indicator("total_hour", HOUR, (), SALES_VALUES)
SKU_DAY = Indicator("sku_day", DAY, (SKU, STORE, CHANNEL), (SALES, REFUNDS, UNITS, DISCOUNT, COST))
MEMBER_DAY = Indicator("member_day", DAY, (MEMBER, STORE, CHANNEL), (SALES, REFUNDS, ORDERS))
STOCK = Indicator("stock", None, (SKU, WAREHOUSE), (ON_HAND, COUNTED_AT))

# Too large to stream or to hold: they are tables only, and are queried while a page shows them.
DETAILS = (SKU_DAY, MEMBER_DAY, STOCK)
STREAMED = (STORE_HOUR, CHANNEL_MINUTE, BRAND_DAY, HEARTBEAT)
COARSE = (TOTAL_DAY, CHANNEL_DAY, STORE_DAY, TOTAL_HOUR)
INDICATORS = {indicator.name: indicator for indicator in STREAMED + COARSE}
WITH_DETAILS = INDICATORS | {indicator.name: indicator for indicator in DETAILS}

# A panel reads the first of these that can answer it. `store_hour` answers them all. After it, a
# panel's own indicator comes before a sum of another's parts, which may be only the top few.
PREFERENCE = (STORE_HOUR, TOTAL_DAY, CHANNEL_DAY, TOTAL_HOUR, STORE_DAY, CHANNEL_MINUTE, BRAND_DAY)
