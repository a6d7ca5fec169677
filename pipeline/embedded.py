"""Orders and result tables in SQLite files, for running with no server."""

from collections.abc import Iterable
from pathlib import Path

from datasource.sql.database import Database
from indicators.business import Business
from indicators.contract import Link
from pipeline.order_lines import ORDER_LINE, OrderSystem
from pipeline.provision_tables import create_embedded
from pipeline.result_writer import ResultWriter
from pipeline.scan import ScanJob
from pipeline.schema import ResultSchema


def results_database(folder: Path) -> Database:
    return Database.embedded(folder / "results.sqlite")


class Embedded:
    def __init__(self, folder: Path, business: Business) -> None:
        self._business = business
        self.schema = ResultSchema("sqlite")
        self.results = results_database(folder).engine(business.calendar.zone)
        self.orders = Database.embedded(folder / "orders.sqlite").engine(business.calendar.zone)

    def create(self) -> None:
        with self.results.begin() as connection:
            create_embedded(self.schema, connection)
        with self.orders.begin() as connection:
            ORDER_LINE.create(connection)

    def scan_job(self, link: Link, columns: Iterable[str]) -> ScanJob:
        writer = ResultWriter(self.results, self.schema, link)
        return ScanJob([OrderSystem.embedded(self.orders, columns)], writer, self._business)

    def close(self) -> None:
        self.results.dispose()
        self.orders.dispose()
