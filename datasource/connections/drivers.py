"""What each database's driver must be told: time limits, TLS and the session's offset from UTC."""

import logging
import ssl
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any

import certifi
import sqlalchemy as sa
from pymysql.constants import FIELD_TYPE
from pymysql.converters import conversions, convert_datetime, escape_datetime

from datasource.tls import Tls

_LONGEST_TEXT_BYTES = 32 << 20
TIMEOUT_SECONDS = 6
# Those whose TLS can be set up, and so verified, from here.
KNOWN_DRIVERS = ("pymysql", "psycopg", "psycopg2", "oracledb")
USUAL_PORTS = {"mysql": 3306, "postgresql": 5432, "oracle": 1521}

# The server gives up first, so that it never works on for a client that has gone.
_SERVER_MARGIN_SECONDS = 0.5
# MariaDB refuses the few zones that lie further east.
_FURTHEST_EAST = timedelta(hours=13)
# Thousands of rows share one hour.
_read_datetime = lru_cache(64)(convert_datetime)


def session_offset(moment: datetime) -> timezone:
    """A fixed offset needs no zone tables on the server, and has no hour that comes twice."""
    offset = min(moment.utcoffset() or timedelta(), _FURTHEST_EAST)
    return timezone(offset - offset % timedelta(minutes=1))


def set_session_offset(connection: sa.Connection, offset: timezone) -> None:
    """Instants are then shown, and compared with wall-clock times, at that offset."""
    spelled = _spelled(offset)
    if session := connection.info.get(_MySqlSession):
        connection.exec_driver_sql(f"SET time_zone = '{spelled}'")
        session.offset = offset
    elif connection.dialect.name == "postgresql":
        # As a bare string, the sign would be read the POSIX way round.
        connection.exec_driver_sql(f"SET LOCAL TIME ZONE INTERVAL '{spelled}' HOUR TO MINUTE")
    elif connection.dialect.name == "oracle":
        connection.exec_driver_sql(f"ALTER SESSION SET TIME_ZONE = '{spelled}'")


def _spelled(offset: timezone) -> str:
    return datetime(2000, 1, 1, tzinfo=offset).isoformat()[-6:]


class _MySqlSession:
    """MySQL spells an instant with no offset. These put the session's on, and take it off again."""

    def __init__(self, offset: timezone) -> None:
        self.offset = offset

    def read(self, text: str) -> object:
        found = _read_datetime(text)
        return found.replace(tzinfo=self.offset) if isinstance(found, datetime) else found

    def write(self, moment: datetime, _mapping: object = None) -> str:
        return escape_datetime(moment.astimezone(self.offset) if moment.tzinfo else moment)


def prepare_mysql(engine: sa.Engine, zone: tzinfo, timeout: float, tls: Tls | None, *, writes: bool) -> None:
    limit = timeout - _SERVER_MARGIN_SECONDS
    # MySQL's limit on statements holds only for reading.
    waits = f", lock_wait_timeout = {int(limit)}, innodb_lock_wait_timeout = {int(limit)}" if writes else ""
    options: dict[str, Any] = {
        "connect_timeout": min(timeout, TIMEOUT_SECONDS),
        "read_timeout": timeout,
        "write_timeout": timeout,
        "charset": "utf8mb4",
        "autocommit": None,
        **({"ssl": tls.context()} if tls else {"ssl_disabled": True}),
    }

    @sa.event.listens_for(engine, "do_connect")
    def configure(_dialect: object, record: Any, _args: object, params: dict[str, Any]) -> None:
        session = record.info[_MySqlSession] = _MySqlSession(session_offset(datetime.now(zone)))
        own: dict[Any, Any] = {FIELD_TYPE.DATETIME: _read_datetime, FIELD_TYPE.TIMESTAMP: session.read}
        params.update(options, conv={**conversions, **own, datetime: session.write})
        # A laptop that sleeps in mid-poll cannot hold its snapshot open for hours.
        # MySQL and MariaDB each run only their own kind of comment.
        params["init_command"] = (
            f"SET time_zone = '{_spelled(session.offset)}', wait_timeout = 120, autocommit = 0{waits}"
            f" /*!40101 , group_concat_max_len = {_LONGEST_TEXT_BYTES} */"
            f" /*!50708 , max_execution_time = {round(limit * 1000)} */"
            f" /*M!100102 , max_statement_time = {limit} */"
        )


def prepare_postgresql(engine: sa.Engine, timeout: float, tls: Tls | None) -> None:
    # It warns of every session that has an offset in place of a named zone.
    logging.getLogger("psycopg").setLevel(logging.ERROR)
    defaults = {"connect_timeout": TIMEOUT_SECONDS, "keepalives_idle": 30, "application_name": "salesdeck"}
    options: dict[str, Any] = {}
    if tls:
        tls.context()
        defaults["sslrootcert"] = ssl.get_default_verify_paths().cafile or certifi.where()
        files = {"sslrootcert": tls.ca_file, "sslcert": tls.cert_file}
        files["sslkey"] = tls.key_file or tls.cert_file
        options = {name: str(path) for name, path in files.items() if path}
        options["sslmode"] = "verify-full" if tls.verifies_name else "verify-ca"
    if engine.driver == "psycopg":
        # A pooler may run the next transaction in a session that has not prepared the statement.
        options["prepare_threshold"] = None

    @sa.event.listens_for(engine, "do_connect")
    def configure(_dialect: object, _record: object, _args: object, params: dict[str, Any]) -> None:
        params.update(defaults | params | options)

    @sa.event.listens_for(engine, "begin")
    def limit_statements(connection: sa.Connection) -> None:
        # For this transaction alone, since a pooler may hand the session to others.
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {round(timeout * 1000)}")


def prepare_oracle(engine: sa.Engine, timeout: float, tls: Tls | None) -> None:
    url, options = engine.url, dict[str, Any](tcp_connect_timeout=TIMEOUT_SECONDS)
    if tls:
        # SQLAlchemy's own descriptor would insist on plain TCP.
        options |= {
            "dsn": None,
            "protocol": "tcps",
            "host": url.host,
            "port": url.port or USUAL_PORTS["oracle"],
            "sid": url.database or None,
            "service_name": url.query.get("service_name"),
            "ssl_context": tls.context(),
            "ssl_server_dn_match": tls.verifies_name,
        }

    @sa.event.listens_for(engine, "do_connect")
    def configure(_dialect: object, _record: object, _args: object, params: dict[str, Any]) -> None:
        params.update(options)

    @sa.event.listens_for(engine, "connect")
    def limit_calls(connection: Any, _record: object) -> None:
        connection.call_timeout = round(timeout * 1000)


def prepare_sqlite(engine: sa.Engine, begin: str) -> None:
    @sa.event.listens_for(engine, "connect")
    def let_readers_run_beside_the_writer(connection: Any, _record: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = OFF")

    @sa.event.listens_for(engine, "begin")
    def begin_before_reads_too(connection: sa.Connection) -> None:
        connection.exec_driver_sql(begin)
