"""Fetches a schema with all that it refers to, and keeps it so that a board outlives its registry."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar
from urllib.parse import quote, urlencode

import msgspec

from datasource.problem import Outage, Problem
from datasource.web import NotFoundError, WebService
from indicators.language import _

_MOST_REFERENCES = 200
_PATIENCE_WHEN_KEPT_SECONDS = 2
Item = TypeVar("Item")


class UnusableSchema(Problem):
    """The registry works, and asking again at once would not help."""

    def __init__(self, text: str) -> None:
        super().__init__(text, "schema")


class Shelf(Protocol):
    def read(self, name: str, parse: Callable[[bytes], Item]) -> Item | None: ...

    def write(self, name: str, data: bytes) -> None: ...


@dataclass(frozen=True)
class Schema:
    kind: str
    text: str
    # By the names that they are imported under, each after all that it needs itself.
    # One that the registry withholds is left out, since no field that we read may need it.
    references: dict[str, str]


def is_compiled(text: str) -> bool:
    """Of a Protobuf schema: whether it is a descriptor in base64, and not source that needs a compiler."""
    return re.fullmatch(r"[A-Za-z0-9+/]+=*", text) is not None


def fetch_schema(registry: WebService, identity: str, subject: str, shelf: Shelf | None) -> Schema:
    """It blocks. The registry comes first, since one that was rebuilt may give an old id a new meaning.

    `identity` is an id or a GUID. Each context of a registry has its own ids, and `subject` says which.
    """
    name = f"schema-{hashlib.sha256(f'{registry.url} {subject}'.encode()).hexdigest()[:12]}-{identity}"
    kept = shelf.read(name, lambda data: msgspec.json.decode(data, type=Schema)) if shelf else None
    words = {"id": identity, "url": registry.url}
    try:
        schema = _Fetch(registry, _PATIENCE_WHEN_KEPT_SECONDS if kept else 8).whole(identity, subject)
    except Outage as outage:
        if kept:
            return kept
        raise Outage(_("The stream waits for schema {id}. {why}", id=identity, why=outage)) from None
    except NotFoundError:
        raise UnusableSchema(
            _("The stream waits for schema {id}, which {url} does not have.", **words)
        ) from None
    except (KeyError, TypeError, AttributeError):
        raise Problem(
            _("{url} does not answer as a schema registry does.", url=registry.url), "schema"
        ) from None
    if schema.kind == "PROTOBUF" and not is_compiled(schema.text):
        if kept:
            return kept
        raise UnusableSchema(
            _(
                "The stream waits for schema {id}, which {url} gives only as text. "
                "For Protobuf it must answer ?format=serialized.",
                **words,
            )
        )
    if shelf and schema != kept:
        shelf.write(name, msgspec.json.encode(schema))
    return schema


class _Fetch:
    def __init__(self, registry: WebService, timeout: float) -> None:
        self._registry, self._timeout, self._format = registry, timeout, dict[str, str]()
        self._seen, self._references = set[str](), dict[str, str]()

    def whole(self, identity: str, subject: str) -> Schema:
        path, options = (
            f"/schemas/{'ids' if identity.isdigit() else 'guids'}/{identity}",
            {"subject": subject},
        )
        try:
            found = self._ask(path, options)
        except NotFoundError:
            # Subjects need not be named after topics, and some registries then find nothing.
            found = self._ask(path, options := {})
        if (kind := found.get("schemaType") or "AVRO") == "PROTOBUF":
            self._format = {"format": "serialized"}
            try:
                found = self._ask(path, options)
            except Outage:
                # Karapace fails so on a schema that has imports. If the text still comes, it is no outage.
                self._format = {}
                return Schema(kind, self._ask(path, options)["schema"], {})
        self._follow(found, "")
        return Schema(kind, found["schema"], self._references)

    def _follow(self, found: Any, context: str) -> None:
        """A subject that names no context is in that of the schema which refers to it."""
        context = _context_of(found.get("subject") or "") or context
        for each in found.get("references") or ():
            if each["name"] not in self._seen and len(self._seen) < _MOST_REFERENCES:
                self._seen.add(each["name"])
                subject = each["subject"] if _context_of(each["subject"]) else context + each["subject"]
                path = f"/subjects/{quote(subject, safe='')}/versions/{quote(str(each['version']), safe='')}"
                try:
                    other = self._ask(path, {"deleted": "true"})
                except Outage:
                    raise
                except Problem:
                    continue
                self._follow(other, _context_of(subject))
                self._references[each["name"]] = other["schema"]

    def _ask(self, path: str, options: dict[str, str]) -> Any:
        query = urlencode(options | self._format | {"referenceFormat": "qualified"})
        return self._registry.ask(f"{path}?{query}", timeout=self._timeout)


def _context_of(subject: str) -> str:
    return found[0] if (found := re.match(r":\.[^:]*:", subject)) else ""
