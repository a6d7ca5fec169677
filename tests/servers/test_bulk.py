"""Rows that are fetched as one text are the rows that the driver would have given."""

import random
from datetime import UTC

import pytest
import sqlalchemy as sa

from datasource.sql.bulk import BulkSelect

COLUMNS = {
    "VARCHAR(20) CHARSET gbk": ["宁波", " a,b ", "", "null"],
    "VARCHAR(20) CHARSET latin1": ["Zürich", ",", "\\"],
    "ENUM('x', 'y')": ["x", "y"],
    "INT(6) ZEROFILL": [7, 0],
    "BIGINT": [-1, 2**63 - 1],
    "DECIMAL(20, 4)": ["-0.5", "9999999999999999.9999"],
    "DOUBLE": [0.1, 1e20, -3],
    "DATE": ["2026-03-14"],
    "DATETIME(3)": ["2026-03-14 10:00:00.250", "2026-03-14"],
    "TIMESTAMP NULL": ["2026-03-14 10:00:00"],
    "TIME": ["09:30:00"],
}


@pytest.mark.parametrize(
    ("more", "limit", "fetched"),
    [
        ({}, None, [1]),
        ({}, 3000, [1, 200]),
        ({"VARBINARY(4)": [b"\xff\xfe", b"ab"]}, None, [1, 200]),
        ({"VARCHAR(4)": ["a\x1fb", "c"]}, None, [1, 200]),
    ],
    ids=["in one text", "cut short", "bytes", "with the separator"],
)
def test_every_kind_of_column(database_site, more, limit, fetched):
    site, luck, columns = database_site, random.Random(1), COLUMNS | more
    site.sql(f"CREATE TABLE t ({', '.join(f'c{number} {kind}' for number, kind in enumerate(columns))})")
    with site.connect() as connection:
        connection.cursor().executemany(
            f"INSERT INTO t VALUES ({', '.join(['%s'] * len(columns))})",
            [[luck.choice([*each, None]) for each in columns.values()] for _ in range(200)],
        )
    rows = sa.select(sa.table("t", *(sa.column(f"c{number}") for number in range(len(columns)))))
    with site.mariadb.admin(site.name).connected(UTC) as connection:
        result, counts = connection.execute(rows), []
        kinds, expected = [each[1] for each in result.cursor.description], result.all()
        if limit:
            connection.exec_driver_sql(f"SET group_concat_max_len = {limit}")
        sa.event.listen(connection, "after_cursor_execute", lambda *given: counts.append(given[1].rowcount))
        assert list(zip(*BulkSelect(rows, kinds).columns(connection, {}), strict=True)) == expected
    assert counts == fetched
