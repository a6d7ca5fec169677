"""Where a board's figures come from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from datasource.connections.database import Database
from datasource.connections.kafka_access import KafkaAccess
from datasource.decode.dimension_rows import DimensionRows, build_dimensions
from datasource.decode.naming import Naming
from datasource.decode.rows import Decoding
from datasource.health import Rules
from indicators.model.business import Business
from indicators.model.dimensions import Dimensions


@dataclass(frozen=True)
class Source:
    business: Business
    kafka: KafkaAccess | None = None
    database: Database | None = None
    naming: Naming = field(default_factory=Naming)
    rules: Rules = field(default_factory=Rules)
    poll_every: float = 2
    dimension_files: Mapping[str, DimensionRows] = field(default_factory=dict)
    # The share by which the links' settled hours may differ and still agree.
    tolerance: float = 0
    # Set when the standby's tables are on a server of their own.
    standby_database: Database | None = None
    is_switch_on_standby: bool = True
    # Its sales are in one currency, whatever the store list says of each store's own.
    is_converted: bool = False
    # Its products are read from another database.
    has_details_apart: bool = False

    def dimensions_from(self, rows: Mapping[str, DimensionRows], decoding: Decoding) -> Dimensions:
        return build_dimensions(rows, decoding, self.business.fiscal, is_converted=self.is_converted)

    @property
    def switch_database(self) -> Database | None:
        return self.standby_database if self.standby_database and self.is_switch_on_standby else self.database

    @property
    def place(self) -> str:
        """Names the installation, whoever logs in and whichever of its routes they use."""
        return self.database.address if self.database else self.kafka.bootstrap_servers if self.kafka else ""
