"""How to reach a database, with a time limit on every call, and what to say when that fails."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pymysql.constants import FIELD_TYPE
from pymysql.converters import conversions, convert_datetime
from sqlalchemy.exc import DBAPIError, NoSuchModuleError

from datasource.problem import Outage, Problem
from datasource.tls import Tls
from indicators.language import _

TIMEOUT_SECONDS = 6

_LOGIN_REFUSED = (1045, 1698, 1130)
_NO_DATABASE = (1044, 1049)
_NO_TABLE = (1146,)
_NOT_GRANTED = (1142, 1143, 1227)
_UNREACHABLE = (2003, 2005)
_LOST = (2006, 2013)
_JULIAN_EPOCH = 2440587.5
# Thousands of rows share one hour.
_CONVERSIONS = conversions | {FIELD_TYPE.DATETIME: lru_cache(64)(convert_datetime)}


@dataclass(frozen=True)
class Database:
    url: sa.URL
    password: str | None = field(default=None, repr=False)
    tls: Tls = field(default_factory=Tls)
    # The settings section that describes it.
    section: str = "database"
    # One of our own SQLite files. It has no exact decimals, so money there is integers of 1/10,000.
    is_embedded: bool = False

    @classmethod
    def embedded(cls, path: Path) -> "Database":
        return cls(sa.URL.create("sqlite", database=str(path)), is_embedded=True)

    @property
    def is_mysql(self) -> bool:
        return self.url.get_backend_name() in ("mysql", "mariadb")

    @property
    def uses_tls(self) -> bool:
        return self.tls.applies_to([self.url.host or "localhost"])

    @property
    def address(self) -> str:
        if self.url.get_backend_name() == "sqlite":
            return self.url.database or ""
        port = self.url.port or (3306 if self.is_mysql else None)
        return f"{self.url.host or 'localhost'}{f':{port}' if port else ''}/{self.url.database or ''}"

    @property
    def label(self) -> str:
        return _("database at {place}", place=self.address)

    def engine(self, zone: tzinfo, timeout: float = TIMEOUT_SECONDS, *, writes: bool = False) -> sa.Engine:
        """One connection, so that a board has one poll in flight. Each use is one short transaction."""
        pool: dict[str, Any] = {"pool_size": 1, "max_overflow": 0, "hide_parameters": True}
        if self.is_embedded:
            return _sqlite_engine(self.url, pool, "BEGIN IMMEDIATE" if writes else "BEGIN")
        if not self.is_mysql:
            return self._foreign_engine(pool)
        options: dict[str, Any] = {"connect_timeout": min(timeout, TIMEOUT_SECONDS), "charset": "utf8mb4"}
        options |= {
            "read_timeout": timeout,
            "write_timeout": timeout,
            "autocommit": None,
            "conv": _CONVERSIONS,
        }
        options |= {"ssl": self.tls.context()} if self.uses_tls else {"ssl_disabled": True}
        if self.password is not None:
            # PyMySQL would encode a string as Latin-1.
            options["password"] = self.password.encode()
        # Plain reads need none of the six round trips in which SQLAlchemy first studies a server.
        engine = sa.create_engine(
            self.url, connect_args=options, pool_recycle=100, _initialize=writes, **pool
        )

        @sa.event.listens_for(engine, "do_connect")
        def configure_session(
            _dialect: object, _record: object, _args: object, params: dict[str, Any]
        ) -> None:
            # TIMESTAMP columns then read in the business zone, and a laptop that
            # sleeps in mid-poll cannot hold its snapshot open for hours.
            offset = f"{datetime.now(zone):%z}"
            # MariaDB refuses the few zones that lie further east.
            offset = min(offset, "+1300") if offset.startswith("+") else offset
            params["init_command"] = (
                f"SET time_zone = '{offset[:3]}:{offset[3:5]}', wait_timeout = 120, autocommit = 0"
            )

        return engine

    def _foreign_engine(self, pool: dict[str, Any]) -> sa.Engine:
        try:
            return sa.create_engine(self.url.set(password=self.password), pool_pre_ping=True, **pool)
        except (ImportError, NoSuchModuleError):
            raise Problem(
                _(
                    "The driver for {drivername}, which {section}.url names, is not installed.",
                    drivername=self.url.drivername,
                    section=self.section,
                )
            ) from None

    def explain(self, error: Exception) -> Problem:
        if isinstance(error, Problem):
            return error
        code, where = error_code(error), _("The {database}", database=self.label)
        detail = (
            str(error.orig.args[-1])
            if isinstance(error, DBAPIError) and error.orig and error.orig.args
            else ""
        )
        if code in _LOGIN_REFUSED:
            who = {"where": where, "user": self.url.username, "variable": self.password_variable}
            if self.password:
                return Problem(
                    _(
                        "{where} refused the password of user {user!r}: check {variable}, "
                        "or run `salesdeck setup`.",
                        **who,
                    )
                )
            return Problem(
                _(
                    "{where} refused the login of user {user!r}, and no password is set: "
                    "check {variable}, or run `salesdeck setup`.",
                    **who,
                )
            )
        if code in _NO_DATABASE:
            return Problem(
                _(
                    "{where} does not exist, or user {username!r} may not use it.",
                    where=where,
                    username=self.url.username,
                )
            )
        if "CERTIFICATE_VERIFY_FAILED" in detail:
            advice = _("check {section}.ca_file and the host name", section=self.section)
            return Problem(
                _(
                    "{where} has a certificate that could not be verified: {advice}.",
                    where=where,
                    advice=advice,
                ),
                "TLS",
            )
        if "SSL" in detail and self.uses_tls and code not in _LOST:
            advice = _("turn it on there, or set {section}.tls = false for plain text", section=self.section)
            return Problem(_("{where} did not accept TLS: {advice}.", where=where, advice=advice), "TLS")
        if code in _UNREACHABLE:
            return Outage(_("Cannot reach the {label}.", label=self.label))
        if code in _LOST:
            return Outage(_("{where} does not answer.", where=where))
        first_line = detail.partition("\n")[0].rstrip(".")
        if self.password:
            first_line = first_line.replace(self.password, "***")
        return Problem(_("{where} failed: {name}.", where=where, name=first_line or type(error).__name__))

    @property
    def account(self) -> str:
        """Its name in the keyring."""
        return f"{self.url.username}@{self.url.host}"

    @property
    def password_variable(self) -> str:
        return f"SALESDECK_{self.section.upper().replace('.', '__').replace('-', '_')}__PASSWORD"


def error_code(error: Exception) -> object:
    return error.orig.args[0] if isinstance(error, DBAPIError) and error.orig and error.orig.args else None


def is_missing_table(error: DBAPIError) -> bool:
    return error_code(error) in _NO_TABLE


def is_not_granted(error: DBAPIError) -> bool:
    return error_code(error) in _NOT_GRANTED


def server_now(connection: sa.Connection) -> int:
    if connection.dialect.name == "sqlite":
        days = connection.exec_driver_sql("SELECT julianday('now')").scalar_one()
        return round(float(days - _JULIAN_EPOCH) * 86_400_000)
    return int(connection.exec_driver_sql("SELECT UNIX_TIMESTAMP(NOW(3))").scalar_one() * 1000)


def _sqlite_engine(url: sa.URL, pool: dict[str, Any], begin: str) -> sa.Engine:
    engine = sa.create_engine(url, connect_args={"timeout": 60, "isolation_level": None}, **pool)

    @sa.event.listens_for(engine, "connect")
    def let_readers_run_beside_the_writer(connection: Any, _record: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = OFF")

    @sa.event.listens_for(engine, "begin")
    def begin_before_reads_too(connection: sa.Connection) -> None:
        connection.exec_driver_sql(begin)

    return engine


def verbatim(query: str) -> sa.TextClause:
    # SQLAlchemy would take the :30 of '10:30' for a parameter. The newline ends any closing comment.
    return sa.text(query.strip().rstrip(";").replace(":", r"\:") + "\n")
