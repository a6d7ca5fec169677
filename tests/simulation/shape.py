"""What kind of installation a schedule runs on."""

from dataclasses import dataclass, replace

from datasource.health import Rules

RULES = Rules(stale_after=15, max_lag=60, failback_after=16, start_after=10)
STEP = 2
# The first is the headline's.
LAYOUTS = (
    ("store_hour", "channel_minute"),
    ("store_hour",),
    ("store_hour", "total_day"),
    ("total_day", "channel_day", "store_day"),
)
KEYS = {
    "store_hour": ("hour", "store_id", "channel"),
    "channel_minute": ("minute", "channel"),
    "total_day": ("day",),
    "channel_day": ("day", "channel"),
    "store_day": ("day", "store_id"),
    "sku_day": ("day", "sku", "store_id", "channel"),
    "member_day": ("day", "member_id", "store_id", "channel"),
}
DETAILS = ("sku_day", "member_day")
CHANNELS = ("shop", "web")
REGIONS = {"A": "North", "B": "North", "C": "South", "D": "South", "E": "South"}
BRANDS = {"P": "Acme", "Q": "Acme", "R": "Bolt"}
HOUR, DAY = 3_600_000, 86_400_000


@dataclass(frozen=True)
class Shape:
    routes: tuple[str, ...]
    indicators: tuple[str, ...]
    has_heartbeat: bool
    has_control_total: bool
    has_standby: bool
    # The topics count as long, so that a board may join them late.
    is_large: bool
    # Seconds from the start of the day to the start of the schedule.
    begins: int
    orders_a_step: float
    # Seconds by which the tables trail the stream, and the web's orders reach the job.
    table_lag: int
    web_delay: int
    # Days since the chain opened, and how many of those the topics still hold.
    past_days: int = 0
    retained_days: int = 0
    has_products: bool = False
    # If not, the link is slow, and the server adds them up.
    copies_products: bool = False
    has_member_sales: bool = True

    def values(self, name):
        """The fields that an indicator's rows carry."""
        has_members = self.has_member_sales and name != "channel_minute"
        counts = ("orders", "member_sales") if has_members else ("orders",)
        return ("sales", "refunds", *(counts if self.past_days else ()))

    def with_past(self, rng):
        days = rng.choice([16, 16, 23, 44])
        return replace(
            self,
            past_days=days,
            retained_days=rng.choice([days, days, 3, 8]) if len(self.routes) > 1 else days,
            has_standby=self.has_heartbeat and "tables" in self.routes and rng.random() < 0.4,
        )

    def with_products(self, rng):
        has_products = "tables" in self.routes and "store_hour" in self.indicators and rng.random() < 0.5
        return replace(
            self,
            has_products=has_products,
            copies_products=has_products and rng.random() < 0.4,
            has_member_sales=rng.random() < 0.7,
        )

    @classmethod
    def dealt(cls, rng):
        routes = rng.choice([("kafka", "tables")] * 3 + [("kafka",), ("tables",)])
        has_heartbeat = rng.random() < 0.85
        return cls(
            routes,
            rng.choice([LAYOUTS[0], *LAYOUTS]),
            has_heartbeat,
            has_heartbeat and rng.random() < 0.15,
            has_heartbeat and "tables" in routes and rng.random() < 0.25,
            rng.random() < 0.4,
            rng.choice([rng.randrange(4 * 3600, 23 * 3600), 12 * 3600, 24 * 3600]) - rng.randrange(0, 80),
            rng.choice([0.3, 1, 1, 2]),
            rng.choice([0, 0, 2, 4, 8] + [24] * (len(routes) > 1)),
            rng.choice([0, 0, 10, 40]),
        )
