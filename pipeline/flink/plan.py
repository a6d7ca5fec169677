"""What the pipeline's files are filled in from."""

from dataclasses import dataclass
from datetime import date

from datasource.decode.naming import Naming
from datasource.kafka.access import KafkaAccess
from datasource.sql.database import Database
from indicators.model.business import Business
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

    @property
    def orders_topic(self) -> str:
        return f"{self.topic_prefix}_orders"

    @property
    def reference_topic(self) -> str:
        return f"{self.topic_prefix}_reference"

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
            "retention.ms": str((self.state_days + 1) * _DAY_MILLISECONDS),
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
