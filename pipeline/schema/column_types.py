"""Column types that mean the same on MySQL and SQLite."""

from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql, sqlite
from sqlalchemy.types import TypeEngine

from datasource.decode.values import LONGEST_ID
from indicators.model import money
from indicators.model.contract import Kind


class Money(sa.TypeDecorator[int]):
    """Integers of 1/10,000 in Python and in SQLite, which has no exact decimals. DECIMAL(20,4) elsewhere."""

    impl = sa.DECIMAL(20, money.PLACES)
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> TypeEngine[Any]:
        return sa.BigInteger() if dialect.name == "sqlite" else self.impl_instance

    def process_bind_param(self, value: int | None, dialect: sa.Dialect) -> int | Decimal | None:
        return value if value is None or dialect.name == "sqlite" else money.to_decimal(value)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> int | None:
        return value if value is None or dialect.name == "sqlite" else money.rounded(value)


def updated_at(dialect: str, name: str = "updated_at") -> sa.Column[Any]:
    """On SQLite it is set on insert only, so writers there replace rows."""
    if dialect == "sqlite":
        now = sa.text("(CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER))")
        return sa.Column(
            name, sa.BigInteger, key="updated_at", nullable=False, server_default=now, index=True
        )
    now = sa.text("CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3)")
    return sa.Column(
        name, mysql.TIMESTAMP(fsp=3), key="updated_at", nullable=False, server_default=now, index=True
    )


WALL_TIME = sa.DateTime().with_variant(sqlite.DATETIME(truncate_microseconds=True), "sqlite")  # type: ignore[no-untyped-call]
# Under MySQL's default collation, stores S1 and s1 would overwrite each other.
ID = sa.String(LONGEST_ID).with_variant(
    mysql.VARCHAR(LONGEST_ID, collation="utf8mb4_bin"), "mysql", "mariadb"
)

TYPES: dict[Kind, TypeEngine[Any]] = {
    Kind.DAY: sa.Date(),
    Kind.HOUR: WALL_TIME,
    Kind.MINUTE: WALL_TIME,
    Kind.ID: ID,
    Kind.MONEY: Money(),
    Kind.QUANTITY: Money(),
    Kind.COUNT: sa.BigInteger(),
    Kind.INSTANT: sa.BigInteger(),
}
