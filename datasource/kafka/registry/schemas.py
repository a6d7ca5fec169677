"""Fetches a schema with all that it refers to, and keeps it so that a board outlives its registry."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar
from urllib.parse import quote

import msgspec

from datasource.problem import Outage, Problem
from datasource.web import NotFoundError, WebService
from indicators.language import _

_MOST_REFERENCES = 200
_PATIENCE_WHEN_KEPT_SECONDS = 2
Item = TypeVar("Item")


class Shelf(Protocol):
    def read(self, name: str, parse: Callable[[bytes], Item]) -> Item | None: ...

    def write(self, name: str, data: bytes) -> None: ...


@dataclass(frozen=True)
class Schema:
    kind: str
    text: str
    # By the names that they are imported under, each after all that it needs itself.
    references: dict[str, str]


def fetch_schema(registry: WebService, number: int, shelf: Shelf | None) -> Schema:
    """It blocks. The registry comes first, since one that was rebuilt may give an old id a new meaning."""
    name = f"schema-{hashlib.sha256(registry.url.encode()).hexdigest()[:8]}-{number}"
    kept = shelf.read(name, lambda data: msgspec.json.decode(data, type=Schema)) if shelf else None
    try:
        schema = _Fetch(registry, _PATIENCE_WHEN_KEPT_SECONDS if kept else 8).whole(number)
    except Outage as outage:
        if kept:
            return kept
        raise Outage(_("The stream waits for schema {id}. {why}", id=number, why=outage)) from None
    except NotFoundError:
        raise Problem(
            _("The stream waits for schema {id}, which {url} does not have.", id=number, url=registry.url),
            "schema",
        ) from None
    except (KeyError, TypeError, AttributeError):
        raise Problem(
            _("{url} does not answer as a schema registry does.", url=registry.url), "schema"
        ) from None
    if shelf and schema != kept:
        shelf.write(name, msgspec.json.encode(schema))
    return schema


class _Fetch:
    def __init__(self, registry: WebService, timeout: float) -> None:
        self._registry, self._timeout, self._options = registry, timeout, ""
        self._seen, self._references = set[str](), dict[str, str]()

    def whole(self, number: int) -> Schema:
        found = self._ask(f"/schemas/ids/{number}")
        if (kind := found.get("schemaType") or "AVRO") == "PROTOBUF":
            # As a compiled descriptor, and not as text that would need a compiler.
            self._options = "?format=serialized"
            found = self._ask(f"/schemas/ids/{number}")
        if kind != "JSON":
            self._follow(found)
        return Schema(kind, found["schema"], self._references)

    def _follow(self, found: Any) -> None:
        for each in found.get("references") or ():
            if each["name"] not in self._seen and len(self._seen) < _MOST_REFERENCES:
                self._seen.add(each["name"])
                subject, version = (quote(str(each[name]), safe="") for name in ("subject", "version"))
                other = self._ask(f"/subjects/{subject}/versions/{version}")
                self._follow(other)
                self._references[each["name"]] = other["schema"]

    def _ask(self, path: str) -> Any:
        return self._registry.ask(path + self._options, timeout=self._timeout)
