"""What the pipeline's files are filled in from."""

from dataclasses import dataclass
from datetime import date

from datasource.connections.database import Database
from datasource.connections.kafka_access import KafkaAccess
from datasource.decode.naming import Naming
from indicators.model.business import Business
from pipeline.scan.declaration import Declaration, released_schema
from pipeline.scan.order_system import OrderSystem
from pipeline.schema.provision_topics import Topic

_DAY_MILLISECONDS = 86_400_000


@dataclass(frozen=True)
class Shape:
    topic_prefix: str
    partitions: int
    parallelism: int
    # A change counts if it is committed within this many days after its own.
    open_days: int
    snapshot_locks: bool
    # For how long headers and lines are kept to be joined. 0 where no system has headers.
    order_days: int = 0

    @property
    def orders_topic(self) -> str:
        return f"{self.topic_prefix}_orders"

    @property
    def reference_topic(self) -> str:
        return f"{self.topic_prefix}_reference"

    @property
    def heartbeat_table(self) -> str:
        """In an order system whose tables are its own."""
        return f"{self.topic_prefix.replace('-', '_').lower()[:50]}_heartbeat"

    def source_name(self, system: str) -> str:
        return f"{self.topic_prefix}_{system}"

    @property
    def state_days(self) -> int:
        """A row may come a day early, and its day is open to a job that is a day behind."""
        return self.open_days + 4

    @property
    def topics(self) -> list[Topic]:
        kept = {
            "cleanup.policy": "delete",
            "retention.ms": str((max(self.state_days, self.order_days) + 1) * _DAY_MILLISECONDS),
            "retention.bytes": "-1",
        }
        return [
            Topic(self.orders_topic, self.partitions, kept),
            Topic(self.reference_topic, self.partitions, {"cleanup.policy": "compact"}),
        ]


@dataclass(frozen=True)
class Plan:
    business: Business
    shape: Shape
    # A job with no state replays from here.
    first_day: date
    kafka: KafkaAccess
    database: Database | None
    naming: Naming
    # Fields of the indicators that the orders cannot give.
    unknown: frozenset[str] = frozenset()

    def tables_of(self, system: OrderSystem) -> Declaration:
        return system.declared or released_schema([each.name for each in self.naming.as_written])
