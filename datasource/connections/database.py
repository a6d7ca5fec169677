"""How to reach a database, with a time limit on every call, and what to say when that fails."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, NoSuchModuleError, SQLAlchemyError

from datasource.connections import drivers
from datasource.connections.drivers import KNOWN_DRIVERS, TIMEOUT_SECONDS, USUAL_PORTS
from datasource.problem import Outage, Problem
from datasource.secret import Secret, scrubbed
from datasource.tls import Tls
from indicators.language import _

# MySQL's numbers, PostgreSQL's states and Oracle's codes.
_LOGIN_REFUSED = (1045, 1698, 1130, "28P01", "ORA-01017")
_NO_DATABASE = (1044, 1049, "3D000", "DPY-6001", "DPY-6003")
_NO_TABLE = (1146,)
_NOT_GRANTED = (1142, 1143, 1227)
_UNREACHABLE = (2003, 2005, "08001")
_LOST = (2006, 2013, "DPY-4011")
_TOO_SLOW = (1969, 3024, "57014", "DPY-4024")
# libpq gives no state for a failure to connect.
_POSTGRESQL_STATES = {
    "28P01": "password authentication failed|no password supplied",
    "3D000": 'database ".*" does not exist',
    "08001": "Connection refused|timeout expired|resolve host",
}
_BAD_CERTIFICATE = "CERTIFICATE_VERIFY_FAILED|certificate verify failed|does not match host name|DPY-6006"
_JULIAN_EPOCH = 2440587.5


@dataclass(frozen=True)
class Database:
    # Its options may hold credentials too.
    url: sa.URL = field(repr=False)
    password: Secret | None = None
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
        named = (self.url.normalized_query.get(each, ()) for each in ("host", "hostaddr"))
        hosts = [self.url.host or "localhost", *(host for each in named for host in each)]
        return self.tls.applies_to(hosts)

    @property
    def has_known_driver(self) -> bool:
        """If not, its TLS and time limits are the driver's own affair."""
        return self.url.drivername.partition("+")[2] in KNOWN_DRIVERS

    @property
    def port(self) -> int | None:
        return self.url.port or USUAL_PORTS.get(self.url.get_backend_name())

    @property
    def address(self) -> str:
        if self.url.get_backend_name() == "sqlite":
            return self.url.database or ""
        port = self.url.port or (self.port if self.is_mysql else None)
        return f"{self.url.host or 'localhost'}{f':{port}' if port else ''}/{self.url.database or ''}"

    @property
    def label(self) -> str:
        return _("database at {place}", place=self.address)

    def engine(self, zone: tzinfo, timeout: float = TIMEOUT_SECONDS, *, writes: bool = False) -> sa.Engine:
        """One connection, so that a board has one poll in flight. Each use is one short transaction."""
        pool: dict[str, Any] = {"pool_size": 1, "max_overflow": 0, "hide_parameters": True}
        if self.is_embedded:
            engine = sa.create_engine(self.url, connect_args={"timeout": 60, "isolation_level": None}, **pool)
            drivers.prepare_sqlite(engine, "BEGIN IMMEDIATE" if writes else "BEGIN")
            return engine
        tls = self.tls if self.uses_tls else None
        if not self.is_mysql:
            return self._foreign_engine(pool, timeout, tls)
        # PyMySQL would encode a string as Latin-1.
        login = {"password": self.password.reveal().encode()} if self.password else {}
        # Plain reads need none of the six round trips in which SQLAlchemy first studies a server.
        engine = sa.create_engine(self.url, connect_args=login, pool_recycle=100, _initialize=writes, **pool)
        drivers.prepare_mysql(engine, zone, timeout, tls, writes=writes)
        return engine

    @contextmanager
    def opened(self, zone: tzinfo, timeout: float, *, writes: bool) -> Iterator[sa.Engine]:
        """For one job of several transactions. Its failures are explained."""
        engine = self.engine(zone, timeout, writes=writes)
        try:
            yield engine
        except SQLAlchemyError as error:
            raise self.explain(error) from None
        finally:
            engine.dispose()

    @contextmanager
    def connected(
        self, zone: tzinfo, timeout: float = TIMEOUT_SECONDS, *, writes: bool = False
    ) -> Iterator[sa.Connection]:
        """For one use. Its failures are explained."""
        with self.opened(zone, timeout, writes=writes) as engine, engine.connect() as connection:
            yield connection

    def _foreign_engine(self, pool: dict[str, Any], timeout: float, tls: Tls | None) -> sa.Engine:
        backend = self.url.get_backend_name()
        url = self.url.set(password=self.password.reveal() if self.password else None)
        try:
            engine = sa.create_engine(url, pool_pre_ping=True, **pool)
        except (ImportError, NoSuchModuleError):
            missing = _(
                "The driver for {drivername}, which {section}.url names, is not installed.",
                drivername=self.url.drivername,
                section=self.section,
            )
            advice = _("Install Salesdeck with its extra [{extra}].", extra=backend)
            raise Problem(f"{missing} {advice}" if self.has_known_driver else missing) from None
        if self.has_known_driver:
            prepare = drivers.prepare_oracle if backend == "oracle" else drivers.prepare_postgresql
            prepare(engine, timeout, tls)
        return engine

    def explain(self, error: Exception) -> Problem:
        if isinstance(error, Problem):
            return error
        code, where = error_code(error), _("The {database}", database=self.label)
        detail = _detail(error)
        if code in _LOGIN_REFUSED:
            return Problem(self._refused_login(where))
        if code in _NO_DATABASE:
            words = {"where": where, "username": self.url.username}
            return Problem(_("{where} does not exist, or user {username!r} may not use it.", **words))
        if re.search(_BAD_CERTIFICATE, detail):
            return self.tls.unverified(where, self.section)
        if "SSL" in detail and self.uses_tls and code not in _LOST:
            advice = _("turn it on there, or set {section}.tls = false for plain text", section=self.section)
            return Problem(_("{where} did not accept TLS: {advice}.", where=where, advice=advice), "TLS")
        if code in _UNREACHABLE:
            return Outage(_("Cannot reach the {label}.", label=self.label))
        if code in _LOST:
            return Outage(_("{where} does not answer.", where=where))
        if code in _TOO_SLOW:
            return Outage(_("{where} does not answer in time.", where=where))
        first_line = scrubbed(" ".join(detail.partition("\nLINE ")[0].split("\n")[:2]).rstrip("."))
        return Problem(_("{where} failed: {name}.", where=where, name=first_line or type(error).__name__))

    def _refused_login(self, where: str) -> str:
        who = {"where": where, "user": self.url.username, "variable": self.password_variable}
        if self.password:
            return _(
                "{where} refused the password of user {user!r}: check {variable}, or run `salesdeck setup`.",
                **who,
            )
        return _(
            "{where} refused the login of user {user!r}, and no password is set: "
            "check {variable}, or run `salesdeck setup`.",
            **who,
        )

    @property
    def account(self) -> str:
        """Its name in the keyring."""
        return f"{self.url.username}@{self.url.host}:{self.port or ''}"

    @property
    def password_variable(self) -> str:
        return f"SALESDECK_{self.section.upper().replace('.', '__').replace('-', '_')}__PASSWORD"


def error_code(error: Exception) -> object:
    cause = error.orig if isinstance(error, DBAPIError) else None
    if not (cause and cause.args):
        return None
    if "psycopg" in type(cause).__module__:
        told = (state for state, words in _POSTGRESQL_STATES.items() if re.search(words, str(cause)))
        return getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", None) or next(told, None)
    return getattr(cause.args[0], "full_code", cause.args[0])


def _detail(error: Exception) -> str:
    return (
        str(error.orig.args[-1]) if isinstance(error, DBAPIError) and error.orig and error.orig.args else ""
    )


def is_missing_table(error: DBAPIError) -> bool:
    return error_code(error) in _NO_TABLE


def is_refused(error: DBAPIError) -> bool:
    """A write, by a read-only server or by a view's check."""
    return error_code(error) in (1290, 1836, 1369)


def is_not_granted(error: DBAPIError) -> bool:
    return error_code(error) in _NOT_GRANTED


def server_now(connection: sa.Connection) -> int:
    if connection.dialect.name == "sqlite":
        days = connection.exec_driver_sql("SELECT julianday('now')").scalar_one()
        return round(float(days - _JULIAN_EPOCH) * 86_400_000)
    return int(connection.exec_driver_sql("SELECT UNIX_TIMESTAMP(NOW(3))").scalar_one() * 1000)


def verbatim(query: str) -> sa.TextClause:
    # SQLAlchemy would take the :30 of '10:30' for a parameter. The newline ends any closing comment.
    return sa.text(query.strip().rstrip(";").replace(":", r"\:") + "\n")
