"""The detail tables, and whether `schema` has anything left to do."""

from collections.abc import Iterator

from app.doctor.findings import Finding
from app.operations.schema import schemas_of
from app.settings.schema import Settings
from app.settings.wiring import database_of, details_of
from datasource.decode.rows import Decoding
from datasource.details.kept import KeptAnswers
from datasource.details.tables import DetailTables
from datasource.feed.clock import Clock
from datasource.feed.source import Source
from datasource.sql.database import server_now
from indicators.details.answers import FRESH_MILLISECONDS, Ask
from indicators.model.contract import DETAILS, STOCK
from indicators.model.dimensions import Scope
from pipeline.schema.provision_tables import changes_needed
from themes.formats import Formats

_CHANGES_NAMED = 3


def check_details(settings: Settings, source: Source) -> Iterator[Finding]:
    database, calendar = details_of(settings, source).database, source.business.calendar
    assert database is not None
    with database.connected(calendar.zone) as connection:
        now = server_now(connection)
        ask = Ask(Scope(), calendar.day_of(now), calendar.day_of(now))
        decoding = Decoding(calendar, Clock(), source.naming)
        tables = DetailTables(connection, database, decoding, source.business, ask, KeptAnswers())
        found = [each for each in DETAILS if tables.has(each)]
        for name in ("product", "member", "warehouse"):
            tables.dimension(name)
        tables.require_one_row_each(STOCK)
        as_of = tables.as_of(found[0]) if found and settings.details.url else None
    if found:
        yield Finding("ok", "details", "table", f"Found {', '.join(each.name for each in found)}.")
    else:
        text = f"The {database.label} shows this account none of {', '.join(each.name for each in DETAILS)}."
        yield Finding("FAIL" if settings.details.url else "note", "details", "table", text)
    if as_of and now - as_of > FRESH_MILLISECONDS:
        age = Formats.age((now - as_of) / 1000)
        yield Finding("FAIL", "details", "heartbeat", f"They are {age} old: the replica may have stalled.")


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
