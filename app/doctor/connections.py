"""The hops up to a login: name, port, TLS. Each stops at the first that fails."""

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC
from functools import partial

from app.doctor.findings import Finding
from datasource.connections.database import Database
from datasource.connections.drivers import TIMEOUT_SECONDS
from datasource.connections.kafka_access import KafkaAccess
from datasource.problem import Problem
from datasource.web import NotFoundError, WebService


def check_kafka(access: KafkaAccess) -> Iterator[Finding]:
    def log_in(host: str, port: int) -> None:
        with access.explained():
            asyncio.run(access.log_in(host, port))

    for address in access.addresses:
        yield from _hops("kafka", address, partial(log_in, *address), access.username, access.uses_tls)


def check_registry(registry: WebService) -> Iterator[Finding]:
    def log_in() -> None:
        with suppress(NotFoundError):
            registry.ask("/schemas/types")

    return _hops("registry", registry.address, log_in, registry.username, registry.uses_tls)


def check_database(database: Database, place: str) -> Iterator[Finding]:
    def log_in() -> None:
        with database.connected(UTC):
            pass

    url, is_told = database.url, database.uses_tls or database.is_mysql
    address = (url.host, database.port) if url.host and database.port else None
    return _hops(place, address, log_in, url.username, database.uses_tls if is_told else None)


def _hops(
    place: str,
    address: tuple[str, int] | None,
    log_in: Callable[[], None],
    user: str | None,
    tls: bool | None,
) -> Iterator[Finding]:
    """`tls` is None where only the driver knows."""
    try:
        yield from _reach(place, *address) if address else ()
        log_in()
    except Problem as problem:
        yield Finding.of(problem, place, "login")
        return
    if tls:
        yield Finding("ok", place, "TLS", "The certificate is verified.")
    elif tls is not None:
        yield Finding("note", place, "TLS", "Plain text.")
    yield Finding("ok", place, "login", f"Logged in as {user}." if user else "No login is needed.")


def _reach(place: str, host: str, port: int) -> Iterator[Finding]:
    try:
        address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0]
    except (OSError, UnicodeError):
        raise Problem(
            f"The name {host} cannot be resolved: check its spelling, and the VPN.", "name"
        ) from None
    yield Finding("ok", place, "name", f"{host} is {address}.")
    try:
        socket.create_connection((host, port), TIMEOUT_SECONDS).close()
    except OSError as error:
        why = error.strerror or "no answer"
        raise Problem(f"Port {port} of {host} cannot be opened: {why}.", "port") from None
    yield Finding("ok", place, "port", f"Port {port} is open.")
