"""Stores, channels and targets. They are joined when figures are shown, never stored with them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from difflib import get_close_matches
from enum import StrEnum
from functools import cached_property
from typing import Literal

from indicators.arrays import Mask
from indicators.language import _
from indicators.model.business import Business, Campaign, Event
from indicators.model.contract import CHANNEL, STORE, Field
from indicators.model.measures import FLOOR_AREA
from indicators.model.period import TIME_PARTS
from indicators.model.rates import Rates


class Group(StrEnum):
    ONLINE = "online"
    OFFLINE = "offline"
    OTHER = "other"


Level = Literal["chain", "region", "channel", "store"]

# Reasons for a closure.
OPEN, REFIT = "open", "refit"
_OWN_ATTRIBUTES = ("id", "name", "region", "city", "manager")
CHANNEL_ATTRIBUTES = ("channel", "channel_group", "channel_name")
PRODUCT_ATTRIBUTES = ("brand", "category", "sku")
# Begins the name of any other column of the product list, which a store list may have as well.
OF_PRODUCT = "product."
_FLOOR_AREA = re.compile(r"^(?:floor|selling|sales|trading)_?(?:area|space)|sq_?(?:m|ft)|m[2²]|面积")


def attribute_name(header: str) -> str:
    return "_".join(header.casefold().split())


def is_of_products(attribute: str) -> bool:
    return attribute in PRODUCT_ATTRIBUTES or attribute.startswith(OF_PRODUCT)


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
    # These are read from those columns, which keep the list's own spelling.
    currency: str | None = None
    time_zone: str | None = None
    country: str | None = None
    # From 0 for Monday. With None, they are learnt.
    closed_weekdays: tuple[int, ...] | None = None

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
    # It outranks that of each store.
    currency: str | None = None

    def attribute(self, name: str) -> str:
        return dict(zip(CHANNEL_ATTRIBUTES, (self.id, self.group.value, self.name), strict=True))[name]


@dataclass(frozen=True)
class Scope:
    """The part of the chain that a view covers."""

    region: str | None = None
    channel: str | None = None
    # Attributes of stores and channels, each with a value. One of the values of each is needed.
    where: tuple[tuple[str, str], ...] = ()
    # A clock hour of the day.
    hour: int | None = None

    @cached_property
    def filters(self) -> Mapping[str, list[str]]:
        """By attribute, the region and the channel among them."""
        given = (("region", self.region), *self.where, ("channel", self.channel))
        filters: dict[str, list[str]] = {}
        for name, value in given:
            if value:
                filters.setdefault(name, []).append(value)
        return filters

    @cached_property
    def wanted(self) -> Mapping[str, list[str]]:
        """The filters on stores."""
        others = (*CHANNEL_ATTRIBUTES, *self.products)
        return {name: values for name, values in self.filters.items() if name not in others}

    @cached_property
    def products(self) -> Mapping[str, list[str]]:
        return {name: values for name, values in self.filters.items() if is_of_products(name)}

    @property
    def has_channels(self) -> bool:
        return not self.filters.keys().isdisjoint(CHANNEL_ATTRIBUTES)

    @property
    def store(self) -> str | None:
        """The id of the one store that it has been narrowed to."""
        ids = self.wanted.get("id", ())
        return ids[0] if len(ids) == 1 else None

    @property
    def fields(self) -> tuple[Field, ...]:
        """The ids that an indicator needs, to be cut this way."""
        return tuple(each for each, chosen in ((STORE, self.wanted), (CHANNEL, self.has_channels)) if chosen)

    def covers(self, store: Store) -> bool:
        return all(store.attribute(name) in values for name, values in self.wanted.items())

    def covers_channel(self, channel: Channel) -> bool:
        return all(
            channel.attribute(each) in self.filters[each]
            for each in CHANNEL_ATTRIBUTES
            if each in self.filters
        )

    def at(self, attribute: str, value: str | None) -> "Scope":
        """None lifts that attribute's filter."""
        others = tuple(each for each in self.where if each[0] != attribute)
        if attribute == "region":
            return replace(self, region=value, where=others)
        if attribute == "channel":
            return replace(self, channel=value, where=others)
        return replace(self, where=others if value is None else (*others, (attribute, value)))

    def of_all_products(self) -> "Scope":
        return replace(self, where=tuple(each for each in self.where if each[0] not in self.products))

    def everywhere(self) -> "Scope":
        """With no filter on stores."""
        return replace(
            self, region=None, where=tuple(each for each in self.where if each[0] not in self.wanted)
        )

    def elsewhere(self, attribute: str, value: str) -> "Scope":
        """The same channels, products and hour, in another place or channel."""
        return (self if attribute in CHANNEL_ATTRIBUTES else self.everywhere()).at(attribute, value)

    def level_in(self, hierarchy: Sequence[str]) -> str:
        """The attribute to group by: the one under the deepest that has been narrowed to one value."""
        fixed = [place for place, name in enumerate(hierarchy) if len(self.wanted.get(name, ())) == 1]
        return hierarchy[min(max(fixed, default=-1) + 1, len(hierarchy) - 1)]


@dataclass(frozen=True)
class Closure:
    """Days on which some stores are shut. The reason `open` says the opposite, and outranks all else."""

    first_day: date
    last_day: date
    # `chain`, or an attribute of stores.
    scope: str = "chain"
    scope_id: str = ""
    reason: str = ""

    @property
    def is_open(self) -> bool:
        return self.reason.casefold() == OPEN

    def has(self, day: date) -> bool:
        return self.first_day <= day <= self.last_day

    def covers(self, store: Store) -> bool:
        if self.scope == "country" and store.country and self.scope_id in (store.country, store.country[:2]):
            return True
        return (
            self.scope == "chain"
            or (store.attribute(self.scope) or "").casefold() == self.scope_id.casefold()
        )


@dataclass(frozen=True)
class TargetKey:
    # A day, or the name of a campaign or of another period.
    period: date | str
    level: Level = "chain"
    id: str = ""


@dataclass(frozen=True, eq=False)
class SoldOn:
    """On which days each store made a sale."""

    days: Sequence[date]
    stores: Sequence[str]
    # Days × stores.
    has_sold: Mask
    # A day of which they have only the start.
    unfinished: date | None = None


@dataclass(frozen=True)
class ProductList:
    """What it offers. The products themselves are too many to hold."""

    attributes: tuple[str, ...] = ()
    # Those whose values several products share.
    groupings: tuple[str, ...] = ()
    has_costs: bool = False


@dataclass(frozen=True, eq=False)
class Dimensions:
    stores: Mapping[str, Store] = field(default_factory=dict)
    channels: Mapping[str, Channel] = field(default_factory=dict)
    targets: Mapping[TargetKey, int] = field(default_factory=dict)
    # Those that were set in a window, beside the settings' own.
    occasions: tuple[Campaign | Event, ...] = ()
    # Stores that are known only from old orders, and of which no sales are expected.
    dormant: frozenset[str] = frozenset()
    # Order files can say this of all their days at once.
    sold: SoldOn | None = None
    products: ProductList = field(default_factory=ProductList)
    closures: tuple[Closure, ...] = ()
    rates: Rates = field(default_factory=Rates)

    def store(self, store_id: str) -> Store:
        return self.stores.get(store_id) or Store(store_id, store_id)

    def channel(self, channel_id: str) -> Channel:
        return self.channels.get(channel_id) or Channel(channel_id, channel_id)

    @cached_property
    def regions(self) -> tuple[str, ...]:
        return tuple(sorted({store.region for store in self.stores.values() if store.region}))

    @cached_property
    def currencies(self) -> frozenset[str]:
        return frozenset(
            own for each in (self.stores, self.channels) for item in each.values() if (own := item.currency)
        )

    @cached_property
    def has_zones(self) -> bool:
        return any(each.time_zone for each in self.stores.values())

    def countries(self, otherwise: str | None) -> tuple[str, ...]:
        """The one with most stores first."""
        counts = Counter(each.country or otherwise for each in self.stores.values()) or Counter([otherwise])
        return tuple(each for each, _count in counts.most_common() if each)

    @cached_property
    def attributes(self) -> Mapping[str, frozenset[str]]:
        """The values of each that some store has."""
        stores = self.stores.values()
        names = dict.fromkeys([*_OWN_ATTRIBUTES, *(name for each in stores for name in each.others)])
        found = {name: frozenset(filter(None, (each.attribute(name) for each in stores))) for name in names}
        return {name: values for name, values in found.items() if values}

    def full_name(self, name: str) -> str:
        """A column of the product list can go by its own name, unless that means something else."""
        is_taken = name in (*self.attributes, *CHANNEL_ATTRIBUTES, *TIME_PARTS, "id", "store", "region")
        return OF_PRODUCT + name if OF_PRODUCT + name in self.products.attributes and not is_taken else name

    def short_name(self, name: str) -> str:
        return short if self.full_name(short := name.removeprefix(OF_PRODUCT)) == name else name

    def attribute_called(self, name: str) -> str | None:
        """A list may call its floor area by several names, and add the unit."""
        if name in self.attributes or name != FLOOR_AREA:
            return name if name in self.attributes else None
        return next((each for each in self.attributes if _FLOOR_AREA.search(each)), None)

    def unknown_levels(self, hierarchy: Sequence[str]) -> list[str]:
        """A sentence for each level that no store has. A list need not have the usual ones."""
        known, faults = list(self.attributes), []
        for level in hierarchy if self.stores else ():
            if level in known or level in Business.hierarchy:
                continue
            fault = _("dimensions.store.hierarchy has {level!r}, which no store has.", level=level)
            nearest = get_close_matches(level, [*known, *Business.hierarchy], n=1)
            advice = (
                _("Did you mean {name}?", name=nearest[0])
                if nearest
                else _("The stores have {known}.", known=", ".join(known))
            )
            faults.append(f"{fault} {advice}")
        return faults

    def groupings(self, first: Sequence[str]) -> list[str]:
        """The attributes that several stores share, beginning with those."""
        names = dict.fromkeys([*first, *self.attributes])
        return [
            name
            for name in names
            if name not in ("id", "name", "manager")
            and 0 < len(self.attributes.get(name, ())) < len(self.stores)
        ]

    @cached_property
    def target_periods(self) -> frozenset[date | str]:
        return frozenset(each.period for each in self.targets)

    @cached_property
    def targets_by_level(self) -> Mapping[tuple[Level, date | str], Mapping[str, int]]:
        """By level and period, and then by id."""
        found: dict[tuple[Level, date | str], dict[str, int]] = {}
        for key, amount in self.targets.items():
            found.setdefault((key.level, key.period), {})[key.id] = amount
        return found
