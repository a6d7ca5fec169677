"""Stores, channels and targets. They are joined when figures are shown, never stored with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, time
from enum import StrEnum
from functools import cached_property
from typing import Literal

from indicators.model.contract import CHANNEL, STORE, Field


class Group(StrEnum):
    ONLINE = "online"
    OFFLINE = "offline"
    OTHER = "other"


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

    @property
    def fields(self) -> tuple[Field, ...]:
        """The ids that an indicator needs, to be cut this way."""
        return tuple(each for each, chosen in ((STORE, self.region), (CHANNEL, self.channel)) if chosen)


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
