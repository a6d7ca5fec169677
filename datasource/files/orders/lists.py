"""Joins lists of stores and targets to order files, which may know a store by its id or by its name."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from datasource.decode.dimension_rows import STORE_FIELDS, DimensionRows, Record
from indicators.model.dimensions import Store


@dataclass(frozen=True)
class KnownStores:
    """The stores of the orders and of the list, by the orders' id for each."""

    records: Mapping[str, Record]
    listed: frozenset[str]
    spellings: Mapping[str, str]

    def id_of(self, given: object) -> str | None:
        return self.spellings.get(str(given)) or self.spellings.get(_loosely(str(given)))

    @cached_property
    def stores(self) -> list[Store]:
        """With only what a view can be narrowed by."""
        return [
            Store(
                own,
                record.get("name") or own,
                region=record.get("region"),
                city=record.get("city"),
                manager=record.get("manager"),
                others={
                    name: value
                    for name, value in record.items()
                    if name not in STORE_FIELDS and isinstance(value, str)
                },
            )
            for own, record in self.records.items()
        ]


def join_stores(ids: Sequence[str], said: Mapping[int, Record], listed: DimensionRows | None) -> KnownStores:
    """A store list outranks what the orders say of each store, which is by its place among `ids`."""
    stores = {ids[number]: dict(record) for number, record in said.items()}
    spellings = _spellings(
        [(each, each) for each in ids]
        + [(str(each["name"]), str(each["id"])) for each in said.values() if "name" in each]
    )
    owns, aliases = set(), []
    for record in listed.records if listed else ():
        given = [str(each) for each in (record["id"], record.get("name")) if each]
        own = next(
            (found for each in given if (found := spellings.get(each) or spellings.get(_loosely(each)))),
            record["id"],
        )
        stores[own] = (
            stores.get(own, {})
            | {name: value for name, value in record.items() if value is not None}
            | {"id": own}
        )
        owns.add(own)
        aliases += [(each, own) for each in given]
    return KnownStores(stores, frozenset(owns), _spellings(aliases) | spellings)


def join_lists(
    lists: Mapping[str, DimensionRows], known: KnownStores, recent: Collection[str], foreign: Collection[str]
) -> tuple[dict[str, DimensionRows], list[str], frozenset[str]]:
    """`foreign` stores are in another currency than the board's, and are left out with their targets.

    Also gives the stores that have a target and are in no other file, and those that only old orders name.
    """
    stores = tuple(record for own, record in known.records.items() if own not in foreign)
    joined = {**lists, "store": replace(lists.get("store", DimensionRows("the orders", ())), records=stores)}
    dormant = known.records.keys() - known.listed - {*recent}
    strangers, targets = [], []
    if closures := lists.get("closure"):
        ids = (
            known.id_of(each["scope_id"]) if each["scope"] == "store" else None for each in closures.records
        )
        named = (
            {**each, "scope_id": own or each["scope_id"]}
            for each, own in zip(closures.records, ids, strict=True)
        )
        joined["closure"] = replace(closures, records=tuple(named))
    for record in lists["target"].records if "target" in lists else ():
        given_id = str(record["scope_id"])
        own = known.id_of(given_id) if record["scope"] == "store" else record["scope_id"]
        strangers += [given_id] if record["scope"] == "store" and not own else []
        if record["scope"] != "store" or own not in foreign:
            targets.append({**record, "scope_id": own or record["scope_id"]})
    if "target" in lists:
        joined["target"] = replace(lists["target"], records=tuple(targets))
    return joined, list(dict.fromkeys(strangers)), frozenset(dormant)


def _spellings(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Each spelling that means just one store."""
    found: dict[str, str] = {}
    for known in ({(_loosely(text), store) for text, store in pairs}, set(pairs)):
        counts = Counter(text for text, _store in known)
        found |= {text: store for text, store in known if counts[text] == 1}
    return found


def _loosely(text: str) -> str:
    """A spreadsheet drops a number's leading zeros."""
    return f" {text.lstrip('0') if text.isdecimal() else text.casefold()}"
