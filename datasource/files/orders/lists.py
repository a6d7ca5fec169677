"""Joins lists of stores and targets to order files, which may know a store by its id or by its name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from datasource.decode.dimension_rows import DimensionRows
from datasource.files.orders.order_file import OrderFiles


def join_lists(
    lists: Mapping[str, DimensionRows], orders: OrderFiles, recent: Sequence[int]
) -> tuple[dict[str, DimensionRows], list[str], frozenset[str]]:
    """A store list outranks what the orders say.

    Also gives the stores that have a target and are in no other file, and those that only old orders name.
    """
    ids = orders.lines.store_ids
    stores = {ids[number]: dict(orders.stores[number]) for number in orders.stores}
    dormant = set(stores).difference(ids[number] for number in recent)
    spellings = _spellings(
        [(each, each) for each in ids]
        + [(str(each["name"]), str(each["id"])) for each in orders.stores.values() if "name" in each]
    )
    listed, aliases = lists.get("store", DimensionRows("the orders", ())), []
    for record in listed.records:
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
        dormant.discard(own)
        aliases += [(each, own) for each in given]
    joined = {**lists, "store": replace(listed, records=tuple(stores.values()))}
    spellings = _spellings(aliases) | spellings
    strangers, targets = [], []
    for record in lists["target"].records if "target" in lists else ():
        given_id = str(record["scope_id"])
        own = (
            spellings.get(given_id) or spellings.get(_loosely(given_id))
            if record["scope"] == "store"
            else record["scope_id"]
        )
        strangers += [given_id] if record["scope"] == "store" and not own else []
        targets.append({**record, "scope_id": own or record["scope_id"]})
    if targets:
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
