"""The hops up to a login: name, port, TLS. Each stops at the first that fails."""

import asyncio
import socket
from collections.abc import Iterator
from datetime import UTC

from app.doctor.findings import Finding
from datasource.connections.database import Database
from datasource.connections.drivers import TIMEOUT_SECONDS
from datasource.connections.kafka_access import KAFKA_FAILURES, KafkaAccess
from datasource.problem import Problem
from datasource.web import NotFoundError, WebService


def check_kafka(access: KafkaAccess) -> Iterator[Finding]:
    for host, port in access.addresses:
        reached = list(_reach("kafka", host, port))
        yield from reached
        if not reached[-1].is_failure:
            try:
                asyncio.run(access.log_in(host, port))
                yield from _logged_in("kafka", access.username, access.uses_tls)
            except (Problem, *KAFKA_FAILURES) as error:
                yield Finding.of(access.explain(error), "kafka", "login")


def check_registry(registry: WebService) -> Iterator[Finding]:
    reached = list(_reach("registry", *registry.address))
    yield from reached
    if not reached[-1].is_failure:
        try:
            registry.ask("/schemas/types")
        except NotFoundError:
            pass
        except Problem as problem:
            yield Finding.of(problem, "registry", "login")
            return
        yield from _logged_in("registry", registry.username, registry.uses_tls)


def check_database(database: Database, place: str) -> Iterator[Finding]:
    url = database.url
    if url.host and (port := database.port):
        for finding in _reach(place, url.host, port):
            yield finding
            if finding.is_failure:
                return
    try:
        with database.connected(UTC):
            is_told = database.uses_tls or database.is_mysql
            yield from _logged_in(place, url.username, database.uses_tls if is_told else None)
    except Problem as problem:
        yield Finding.of(problem, place, "login")


def _reach(place: str, host: str, port: int) -> Iterator[Finding]:
    try:
        address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0]
    except (OSError, UnicodeError):
        yield Finding(
            "FAIL", place, "name", f"The name {host} cannot be resolved: check its spelling, and the VPN."
        )
        return
    yield Finding("ok", place, "name", f"{host} is {address}.")
    try:
        socket.create_connection((host, port), TIMEOUT_SECONDS).close()
        yield Finding("ok", place, "port", f"Port {port} is open.")
    except OSError as error:
        yield Finding(
            "FAIL", place, "port", f"Port {port} of {host} cannot be opened: {error.strerror or 'no answer'}."
        )


def _logged_in(place: str, user: str | None, uses_tls: bool | None) -> Iterator[Finding]:
    if uses_tls is not None:
        yield Finding(
            "ok" if uses_tls else "note",
            place,
            "TLS",
            "The certificate is verified." if uses_tls else "Plain text.",
        )
    yield Finding("ok", place, "login", f"Logged in as {user}." if user else "No login is needed.")
