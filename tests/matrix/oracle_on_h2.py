"""The scan's statements for Oracle, run by H2 in its Oracle mode. Oracle's own driver takes no part."""

import re
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import jpype
import pytest
import sqlalchemy as sa
from sqlalchemy.dialects.oracle.base import OracleDialect

from app.doctor.orders import check_order_system
from datasource.connections.database import Database
from indicators.model.business import Business
from indicators.model.calendar import Calendar
from indicators.model.contract import CHANNEL_MINUTE, MEMBER_DAY, STORE_HOUR
from pipeline.lab.servers.jars import fetch_jars
from pipeline.scan.days import DayScan
from pipeline.scan.order_system import OrderSystem
from pipeline.scan.reader import Scan, merge
from pipeline.standby.changes import Changes
from tests.support import awkward

# JDBC's names for types, and python-oracledb's.
TYPES = {
    "TIMESTAMP": "DB_TYPE_TIMESTAMP",
    "DATE": "DB_TYPE_DATE",
    "TIMESTAMP WITH TIME ZONE": "DB_TYPE_TIMESTAMP_TZ",
    "CHARACTER": "DB_TYPE_CHAR",
    "CHARACTER VARYING": "DB_TYPE_VARCHAR",
}


class Result(list):
    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def all(self):
        return self

    def first(self):
        return next(iter(self), None)


class H2Connection:
    """As much of SQLAlchemy's connection as the scan uses."""

    dialect = OracleDialect()

    def __init__(self):
        if not jpype.isJVMStarted():
            jars = fetch_jars(Path(__file__).with_name("h2-pom.xml"))
            jpype.startJVM(classpath=[str(jars / "*")], convertStrings=True)
        self._jdbc = jpype.JClass("java.sql.DriverManager").getConnection("jdbc:h2:mem:;MODE=Oracle")
        self.info, self.sent = {}, []

    def exec_driver_sql(self, text):
        # H2 has its own spelling of this one.
        self._jdbc.createStatement().execute(text.replace("ALTER SESSION SET TIME_ZONE =", "SET TIME ZONE"))

    def scalar(self, statement):
        return self.execute(statement)[0][0]

    def execute(self, statement):
        self.sent.append(str(statement.compile(dialect=self.dialect)))
        text = statement.compile(dialect=self.dialect, compile_kwargs={"literal_binds": True})
        rows, result = self._jdbc.createStatement().executeQuery(str(text)), Result()
        about = rows.getMetaData()
        places = range(1, about.getColumnCount() + 1)
        kinds = [TYPES.get(about.getColumnTypeName(each), "DB_TYPE_NUMBER") for each in places]
        names = [self.dialect.normalize_name(about.getColumnLabel(each)) for each in places]
        result.keys = lambda: names
        result.cursor = SimpleNamespace(description=[*zip(names, kinds, strict=True)])
        while rows.next():
            result.append(tuple(_value(rows.getString(each), kinds[each - 1]) for each in places))
        return result


def _value(text, kind):
    if text is None or "CHAR" in kind:
        return text
    if kind == "DB_TYPE_NUMBER":
        return int(text) if text.isdigit() else Decimal(text)
    # python-oracledb drops the zone.
    return datetime.fromisoformat(text).replace(tzinfo=None)


@pytest.mark.parametrize("time_type", ["DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"])
def test_the_awkward_orders(time_type):
    connection = H2Connection()
    zone = timezone(timedelta(hours=5, minutes=45)) if "ZONE" in time_type else None
    connection.exec_driver_sql(
        f"CREATE TABLE order_line (paid_at {time_type}, store_id CHAR(8), channel VARCHAR2(8), "
        f"order_id VARCHAR2(20), amount NUMBER(20, 4), member_id VARCHAR2(20), updated_at {time_type})"
    )

    def sell(line):
        wall = line.wall(awkward.LONDON)
        at = f"TIMESTAMP WITH TIME ZONE '{line.at.astimezone(zone)}'" if zone else f"TIMESTAMP '{wall}'"
        values = ", ".join("NULL" if each is None else f"'{each}'" for each in line[1:])
        connection.exec_driver_sql(f"INSERT INTO order_line VALUES ({at}, {values}, {at})")

    for line in (*awkward.LINES, awkward.BARCODE):
        sell(line)
    calendar = Calendar(awkward.LONDON)
    scan = Scan(
        OrderSystem("tills", Database(sa.make_url("oracle+oracledb://me@127.0.0.1/x"))), Business(calendar)
    )
    scan.connected = lambda: nullcontext(connection)
    found = merge(scan.hour(calendar.slot_start(day, slot)) for day in awkward.DAYS for slot in range(24))
    found[MEMBER_DAY] = DayScan([scan], awkward.EVE).rows(MEMBER_DAY)
    for indicator in (STORE_HOUR, CHANNEL_MINUTE, MEMBER_DAY):
        assert {
            tuple(map(str, key)): (Decimal(sales) / 10_000, Decimal(refunds) / 10_000, orders)
            for key, (sales, refunds, orders, *_more) in found[indicator].items()
            if sales or refunds
        } == awkward.expected(indicator.name)

    now = datetime.now(UTC).replace(microsecond=0)
    changes = Changes(scan, calendar.instant(now))
    sell(line := awkward.LINES[0]._replace(at=now))
    assert changes.since_last_time(calendar.instant(now)) == {scan.slice_of(line.wall(awkward.LONDON))}
    assert [each for each in check_order_system(scan, calendar.instant(now)) if each.is_failure] == []
    for text in connection.sent:
        # What H2 lets pass and Oracle does not: a bound value in GROUP BY, and the minute of a DATE.
        assert not re.search(r"GROUP BY[^\n]*:\w|EXTRACT\(\w+ FROM (?!CAST)", text), text
