"""Whether an order system's log gives Debezium every change, at its true time."""

from collections.abc import Iterator
from datetime import timedelta, timezone

import sqlalchemy as sa

from app.doctor.findings import Finding
from datasource.connections.database import verbatim
from indicators.model.calendar import Calendar
from pipeline.flink import publication
from pipeline.flink.connector import SNAPSHOT_OFFSET
from pipeline.flink.plan import Shape
from pipeline.scan.backfill import listed
from pipeline.scan.branches import ColumnKind, taken_apart
from pipeline.scan.order_system import OrderSystem
from pipeline.scan.reader import Scan

# MariaDB has the last from 11.4, and without it no longer writes what MySQL's connector reads.
_BINLOG = {
    "log_bin": "ON",
    "binlog_format": "ROW",
    "binlog_row_image": "FULL",
    "binlog_legacy_event_pos": "ON",
}
_ALTER = "ALTER PUBLICATION {publication}"
_ADD = _ALTER + " ADD TABLE {table};"
_ADD_AGAIN = f"Run: {_ALTER} DROP TABLE {{table}}; {_ADD}"
_UNPUBLISHED = {
    "missing": "There is no table {table}.",
    "absent": "Publication {publication} lacks {table}, so its changes never reach the pipeline. Run: "
    + _ADD,
    "operations": "Publication {publication} leaves out inserts, updates or deletes. "
    f"Run: {_ALTER} SET (publish = 'insert, update, delete');",
    "partitioned": "{table} is partitioned, and publication {publication} does not give its changes "
    f"under that name. Run: {_ALTER} SET (publish_via_partition_root = true);",
    "rows": "Publication {publication} has a row filter on {table}, which may drop sales. " + _ADD_AGAIN,
    "columns": "Publication {publication} leaves out a needed column of {table}. " + _ADD_AGAIN,
    "inherited": "Other tables inherit from {table}, and the pipeline cannot see their changes. "
    "It reads plain tables, and those made with PARTITION BY.",
    "view": "{table} is not a table, so it has no changes for the pipeline to read.",
}
_NO_HEARTBEAT = "Make it with the CREATE TABLE and INSERT in heartbeat-{system}.sql, and run: " + _ADD
_RECOVERY = "Changes that were lost meanwhile need a new snapshot and `salesdeck backfill --overwrite`."


def check_change_log(scan: Scan, shape: Shape, now: int) -> Iterator[Finding]:
    with scan.connected() as connection:
        if scan.system.database.is_mysql:
            yield _binlog(connection, scan.system)
            yield _session_zone(connection, scan, now)
        elif scan.system.declared and connection.dialect.name == "postgresql":
            yield from _publication(connection, scan.system, shape)
            yield _replica_identity(connection, scan.system)


def _binlog(connection: sa.Connection, system: OrderSystem) -> Finding:
    # With declared tables Debezium writes the heartbeat, and no event does.
    needed = _BINLOG | ({} if system.declared else {"event_scheduler": "ON"})
    names = ", ".join(map(repr, needed))
    rows = connection.exec_driver_sql(f"SHOW GLOBAL VARIABLES WHERE Variable_name IN ({names})").all()
    if wrong := [f"{name}={needed[name]}" for name, value in rows if value != needed[name]]:
        return Finding("FAIL", system.name, "binlog", f"The pipeline needs {' and '.join(wrong)} there.")
    return Finding("ok", system.name, "binlog", "Debezium can read it.")


def _session_zone(connection: sa.Connection, scan: Scan, now: int) -> Finding:
    """A snapshot reads a TIMESTAMP in its session's zone, and tills write a DATETIME in theirs."""
    name, branches = scan.system.name, scan.branches(connection)
    parts = taken_apart(connection, scan.system.query, [*branches[0].columns]) or branches
    kinds = {each.kinds["paid_at"] for each in parts}
    forced, usual = (_offset_at(connection, each) for each in (f"'{SNAPSHOT_OFFSET}'", "@@GLOBAL.time_zone"))
    scan.use_offset_of(connection, now)
    begins = f"Its sessions begin at {timezone(usual)}."
    if forced and ColumnKind.INSTANT in kinds:
        text = (
            f"A session that asks for UTC stays at {timezone(forced)}, so a snapshot would put orders "
            "in the wrong hours. Connect Debezium to the server itself, with no proxy between."
        )
        return Finding("FAIL", name, "zone", text)
    if usual and ColumnKind.INSTANT in kinds:
        text = (
            f"{begins} Orders have a TIMESTAMP, so the running connector must have "
            "driver.forceConnectionTimeZoneToSession, as `salesdeck pipeline` writes it. "
            "Without that, its snapshot puts them in the wrong hours."
        )
        return Finding("note", name, "zone", text)
    if ColumnKind.WALL_TIME in kinds and usual != Calendar(scan.zone).wall(now).utcoffset():
        text = (
            f"{begins} A DATETIME is read as {scan.zone}. If the tills write it by the server's clock, "
            "set time_zone in its [[orders]]."
        )
        return Finding("note" if scan.system.zone is None else "ok", name, "zone", text)
    return Finding("ok", name, "zone", begins)


def _offset_at(connection: sa.Connection, zone: str) -> timedelta:
    connection.exec_driver_sql(f"SET time_zone = {zone}")
    minutes = connection.exec_driver_sql("SELECT TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW())").scalar_one()
    return timedelta(minutes=minutes)


def _publication(connection: sa.Connection, system: OrderSystem, shape: Shape) -> Iterator[Finding]:
    name = publication.name_of(shape, system)
    if connection.exec_driver_sql("SHOW wal_level").scalar() != "logical":
        yield Finding("FAIL", system.name, "log", "The pipeline needs wal_level = logical there.")
    asked = sa.text("SELECT 1 FROM pg_publication WHERE pubname = :name")
    if connection.execute(asked, {"name": name}).first() is None:
        text = f"There is no publication {name}: run heartbeat-{system.name}.sql in that database."
        yield Finding("FAIL", system.name, "publication", text)
        return
    lacking = connection.execute(verbatim(publication.unpublished(shape, system))).all()
    texts = []
    for table, cause in lacking:
        text = _UNPUBLISHED[cause]
        if table == shape.heartbeat_table and cause != "operations":
            text += f" {_NO_HEARTBEAT}" * (cause == "missing")
        elif "ALTER" in text:
            text += f" {_RECOVERY}"
        texts.append(text.format(publication=name, table=table, system=system.name))
    # What is wrong with the whole publication is said once.
    yield from (Finding("FAIL", system.name, "publication", each) for each in dict.fromkeys(texts))
    if not lacking:
        yield Finding("ok", system.name, "publication", f"{name} has every change of the order tables.")


def _replica_identity(connection: sa.Connection, system: OrderSystem) -> Finding:
    tables = sorted(connection.scalars(verbatim(publication.lacking_old_rows(system))))
    if not tables:
        return Finding("ok", system.name, "identity", "The log says what each changed row was.")
    text = (
        f"The log does not say what a changed row of {listed(tables)} was, so a void there would be missed. "
        f"For each, run as for the first: ALTER TABLE {tables[0]} REPLICA IDENTITY FULL; {_RECOVERY}"
    )
    return Finding("FAIL", system.name, "identity", text)
