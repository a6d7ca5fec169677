"""An empty database for orders, on MySQL or PostgreSQL, and plain SQL on it in a UTC session."""

from contextlib import contextmanager

import sqlalchemy as sa

from tests.support.postgresql import PASSWORD


class OrderDatabase:
    def __init__(self, site, postgresql=None):
        self.site, self.is_postgresql = site, postgresql is not None
        self.instant, self.wall = (
            ("timestamptz", "timestamp") if postgresql else ("TIMESTAMP NULL", "DATETIME")
        )
        if postgresql:
            server = f"postgresql+psycopg://admin:{PASSWORD}@127.0.0.1:{postgresql.port}"
            self.url = f"{server}/postgres"
            self.sql(f"CREATE DATABASE {site.name}")
            self.url = f"{server}/{site.name}"
        else:
            self.url = site.url(f"admin:{site.mariadb.password.reveal()}")

    def use(self, **settings):
        self.site.sections["orders"] = [{"url": self.url.replace("+psycopg", ""), **settings}]

    @contextmanager
    def connected(self):
        with sa.create_engine(
            self.url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT"
        ).connect() as connection:
            connection.exec_driver_sql(
                "SET TIME ZONE 'UTC'" if self.is_postgresql else "SET time_zone = '+00:00'"
            )
            yield connection

    def sql(self, *statements):
        with self.connected() as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
            return result.all() if result.returns_rows else None

    def insert(self, table, rows):
        with self.connected() as connection:
            connection.exec_driver_sql(
                f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(rows[0]))})", rows
            )

    def create_lines(self, time_type):
        self.sql(
            f"CREATE TABLE order_line (paid_at {time_type}, store_id VARCHAR(200), channel CHAR(8), "
            f"order_id VARCHAR(20), amount DECIMAL(20, 4), member_id VARCHAR(20), updated_at {self.instant})",
            "CREATE INDEX by_paid ON order_line (paid_at)",
            "CREATE INDEX by_updated ON order_line (updated_at)",
        )

    def running_statements(self):
        """Of others, on the orders."""
        if self.is_postgresql:
            return self.sql("SELECT query FROM pg_stat_activity WHERE wait_event_type = 'Lock'")
        return [row for row in self.sql("SHOW FULL PROCESSLIST") if "order_line" in str(row[7])]
