"""Settings that may hold a secret. Printed or dumped, they show none."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Annotated
from urllib.parse import urlsplit

import sqlalchemy as sa
from pydantic import AfterValidator, PlainSerializer, PlainValidator
from sqlalchemy.exc import ArgumentError

from datasource.secret import HIDDEN, Secret

_EXAMPLE_URL = "mysql+pymysql://USER@HOST:3306/DATABASE"
_USUAL_DRIVERS = {"postgresql": "psycopg", "oracle": "oracledb"}
_SPELLINGS = {
    **dict.fromkeys(["mysql", "mariadb", "mariadb+pymysql"], "mysql+pymysql"),
    "postgres": "postgresql",
}


@dataclass(frozen=True, repr=False)
class Address:
    """A database's URL, with its password apart."""

    url: sa.URL
    password: Secret | None

    def __repr__(self) -> str:
        # A URL's options can hold credentials too.
        return str(self.url.set(query={}))


def _any_address(given: object) -> Address:
    if isinstance(given, Address):
        return given
    try:
        url = sa.make_url(given) if isinstance(given, str) else None
    except (ArgumentError, ValueError):
        url = None
    # An unescaped @ in a password would leave the rest of it in the host, which messages show.
    if url is None or "@" in f"{url.host}{url.database}":
        raise ValueError(f"it must look like {_EXAMPLE_URL}")
    driver = _SPELLINGS.get(url.drivername, url.drivername)
    if driver in _USUAL_DRIVERS:
        has_only_psycopg2 = driver == "postgresql" and not find_spec("psycopg") and find_spec("psycopg2")
        driver += "+psycopg2" if has_only_psycopg2 else f"+{_USUAL_DRIVERS[driver]}"
    return Address(
        sa.URL.create(driver, url.username, None, url.host, url.port, url.database, url.query),
        Secret(url.password) if url.password else None,
    )


def _mysql_address(given: object) -> Address:
    address = _any_address(given)
    if address.url.drivername != "mysql+pymysql" or not address.url.database:
        raise ValueError(f"it must look like {_EXAMPLE_URL}")
    return address


def _web_address(given: str) -> str:
    parts = urlsplit(given)
    if parts.password is not None or parts.query or parts.fragment or "@" in parts.path:
        raise ValueError("it must hold no password or query: secrets go in the environment or the keyring")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.port == 0:
        raise ValueError("it must look like https://HOST:PORT")
    return given


def _secret(given: object) -> Secret:
    if not isinstance(given, str):
        raise ValueError("it should be text")
    return Secret(given)


AnyUrl = Annotated[Address, PlainValidator(_any_address), PlainSerializer(repr)]
MysqlUrl = Annotated[Address, PlainValidator(_mysql_address), PlainSerializer(repr)]
SecretText = Annotated[Secret, PlainValidator(_secret), PlainSerializer(lambda _secret: HIDDEN)]
WebUrl = Annotated[str, AfterValidator(_web_address)]
