"""The detail tables, and whether `schema` has anything left to do."""

from collections.abc import Iterator

from app.doctor.findings import Finding
from app.operations.schema import schemas_of
from app.settings.schema import Settings
from app.settings.wiring import database_of, details_of, shape_of
from datasource.clock import Clock
from datasource.connections.database import server_now
from datasource.connections.source import Source
from datasource.decode.rows import Decoding
from datasource.details.server import Server
from datasource.details.tables import Question
from datasource.sql.discovery import Discovery
from datasource.sql.late_changes import find_late_changes, read_late_changes
from indicators.details.answers import FRESH_MILLISECONDS, DetailQuery
from indicators.model.contract import DETAILS, STOCK
from indicators.model.dimensions import Scope
from pipeline.scan.backfill import listed
from pipeline.schema.provision_tables import changes_needed
from pipeline.standby.mender import closed_to_pipeline
from themes.formats import Formats

_CHANGES_NAMED = 3
# A standby job that has the grant mends a day within this time.
_MENDING_MILLISECONDS = 3_600_000


def check_details(settings: Settings, source: Source) -> Iterator[Finding]:
    details, calendar = details_of(settings, source), source.business.calendar
    assert details is not None
    database = details.database
    with database.connected(calendar.zone) as connection:
        now = server_now(connection)
        ask = DetailQuery(Scope(), calendar.day_of(now), calendar.day_of(now))
        decoding = Decoding(calendar, Clock(), source.naming)
        server = Server(connection, database, Question(ask, source.business, decoding))
        found = [each for each in DETAILS if server.table(each.name)]
        for name in ("product", "member", "warehouse", STOCK.name):
            server.joinable(name)
        as_of = server.as_of(found[0]) if found and settings.details.url else None
    if found:
        yield Finding("ok", "details", "table", f"Found {', '.join(each.name for each in found)}.")
    else:
        text = f"The {database.label} shows this account none of {', '.join(each.name for each in DETAILS)}."
        yield Finding("FAIL" if settings.details.url else "note", "details", "table", text)
    if as_of and now - as_of > FRESH_MILLISECONDS:
        age = Formats.age((now - as_of) / 1000)
        yield Finding("FAIL", "details", "heartbeat", f"They are {age} old: the replica may have stalled.")


def check_late_changes(settings: Settings, source: Source) -> Iterator[Finding]:
    assert source.database is not None
    calendar = source.business.calendar
    with source.database.connected(calendar.zone) as connection:
        table = find_late_changes(Discovery(connection, source.database, source.naming))
        changes, now = read_late_changes(connection, table), server_now(connection)
    closed = closed_to_pipeline(changes, calendar.day_of(now), shape_of(settings).open_days)
    if closed:
        is_overdue = now - min(each.changed_at for each in closed.values()) > _MENDING_MILLISECONDS
        days = [f"a day up to {each.last_day}" if each.last_day else str(day) for day, each in closed.items()]
        text = (
            f"The tables lack a late change to {listed(days)}. "
            "Run `salesdeck backfill --changed`, or grant the standby job the primary's tables."
        )
        yield Finding("FAIL" if is_overdue else "note", "database", "late", text)
    if others := changes.keys() - closed.keys():
        text = (
            f"The tables lack a change to {listed(list(map(str, others)))}, which can be mended once closed."
        )
        yield Finding("note", "database", "late", text)


def check_upgrade(settings: Settings, source: Source) -> Iterator[Finding]:
    """Boards read older tables, so this is no failure."""
    for section, schema in schemas_of(settings).items():
        with database_of(getattr(settings, section), section).connected(
            source.business.calendar.zone, writes=True
        ) as connection:
            needed = changes_needed(schema, connection)
        if needed.has_own_tables and (changes := [each.what for each in needed.changes]):
            more = f" and {len(changes) - _CHANGES_NAMED} more" if len(changes) > _CHANGES_NAMED else ""
            text = (
                f"An upgrade is pending: it lacks {', '.join(changes[:_CHANGES_NAMED])}{more}. "
                "Run `salesdeck schema`, or give a DBA its --print."
            )
            yield Finding("note", "database", "upgrade", text)
