"""Stores, channels and targets. They are joined when figures are shown, never stored with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from enum import StrEnum
from functools import cached_property
from typing import Literal

from indicators.model.contract import CHANNEL, STORE, Field


class Group(StrEnum):
    ONLINE = "online"
    OFFLINE = "offline"
    OTHER = "other"


_OWN_ATTRIBUTES = ("id", "name", "region", "city", "manager")


def attribute_name(header: str) -> str:
    return "_".join(header.casefold().split())


@dataclass(frozen=True)
class Store:
    id: str
    name: str
    region: str | None = None
    opened_on: date | None = None
    closed_on: date | None = None
    city: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    opens_at: time | None = None
    closes_at: time | None = None
    manager: str | None = None
    phone: str | None = None
    # The list's other columns, by `attribute_name`.
    others: Mapping[str, str] = field(default_factory=dict, hash=False)

    def attribute(self, name: str) -> str | None:
        found: str | None = getattr(self, name) if name in _OWN_ATTRIBUTES else self.others.get(name)
        return found

    def is_open_on(self, day: date) -> bool:
        return (self.opened_on or day) <= day < (self.closed_on or date.max)


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    group: Group = Group.OTHER
    delay_seconds: int = 0


@dataclass(frozen=True)
class Scope:
    """The part of the chain that a view covers."""

    region: str | None = None
    channel: str | None = None
    # Attributes of stores, each with a value. A store needs one of the values of each.
    where: tuple[tuple[str, str], ...] = ()

    @cached_property
    def wanted(self) -> Mapping[str, list[str]]:
        """By attribute, the region among them."""
        wanted: dict[str, list[str]] = {"region": [self.region]} if self.region else {}
        for name, value in self.where:
            wanted.setdefault(name, []).append(value)
        return wanted

    @property
    def fields(self) -> tuple[Field, ...]:
        """The ids that an indicator needs, to be cut this way."""
        return tuple(each for each, chosen in ((STORE, self.wanted), (CHANNEL, self.channel)) if chosen)

    def covers(self, store: Store) -> bool:
        return all(store.attribute(name) in values for name, values in self.wanted.items())

    def at(self, attribute: str, value: str | None) -> "Scope":
        """None lifts that attribute's filter."""
        others = tuple(each for each in self.where if each[0] != attribute)
        if attribute == "region":
            return replace(self, region=value, where=others)
        return replace(self, where=others if value is None else (*others, (attribute, value)))

    def level_in(self, hierarchy: Sequence[str]) -> str:
        """The attribute to group by: the one under the deepest that has been narrowed to one value."""
        fixed = [place for place, name in enumerate(hierarchy) if len(self.wanted.get(name, ())) == 1]
        return hierarchy[min(max(fixed, default=-1) + 1, len(hierarchy) - 1)]


@dataclass(frozen=True)
class TargetKey:
    # A day, or a campaign's name.
    period: date | str
    level: Literal["chain", "region", "channel", "store"] = "chain"
    id: str = ""


@dataclass(frozen=True, eq=False)
class Dimensions:
    stores: Mapping[str, Store] = field(default_factory=dict)
    channels: Mapping[str, Channel] = field(default_factory=dict)
    targets: Mapping[TargetKey, int] = field(default_factory=dict)

    def store(self, store_id: str) -> Store:
        return self.stores.get(store_id) or Store(store_id, store_id)

    def channel(self, channel_id: str) -> Channel:
        return self.channels.get(channel_id) or Channel(channel_id, channel_id)

    @cached_property
    def regions(self) -> tuple[str, ...]:
        return tuple(sorted({store.region for store in self.stores.values() if store.region}))

    @cached_property
    def attributes(self) -> Mapping[str, frozenset[str]]:
        """The values of each that some store has."""
        stores = self.stores.values()
        names = dict.fromkeys([*_OWN_ATTRIBUTES, *(name for each in stores for name in each.others)])
        found = {name: frozenset(filter(None, (each.attribute(name) for each in stores))) for name in names}
        return {name: values for name, values in found.items() if values}
