"""The dimensions laid out as arrays in the catalog's order, for one day and scope."""

import re
from collections.abc import Mapping
from copy import copy
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from indicators.arrays import Coded, Floats, Ints, Mask
from indicators.ledger.catalog import Axes, Catalog
from indicators.model.contract import STORE_HOUR, Indicator
from indicators.model.dimensions import Channel, Dimensions, Scope

RECENT = timedelta(weeks=4)
_NUMBER = re.compile(r"(?:[0-9]{1,12}|[0-9]{1,3}(?:,[0-9]{3}){1,3})(?:\.[0-9]+)?")


class Roster:
    def __init__(self, catalog: Catalog, dimensions: Dimensions, day: date) -> None:
        """Of the whole chain."""
        catalog.add_ids(list(dimensions.stores), list(dimensions.channels))
        self._frozen = catalog.freeze()
        axes, store_count, channel_count = self._frozen
        self.axes: Mapping[Indicator, Axes] = axes
        self.dimensions, self.day, self.scope = dimensions, day, Scope()
        self.stores = [dimensions.store(each) for each in catalog.stores.ids[:store_count]]
        self.channels = [dimensions.channel(each) for each in catalog.channels.ids[:channel_count]]
        self.is_covered, self.in_channel = _mask([True] * store_count), _mask([True] * channel_count)
        self._codes: dict[str, tuple[list[str], Ints]] = {}
        # The first day on which each is open and the first on which it no longer is, by the list.
        self.opened_on = np.array(
            [(each.opened_on or date.min).toordinal() for each in self.stores], np.int64
        )
        self.closed_on = np.array(
            [(each.closed_on or date.max).toordinal() for each in self.stores], np.int64
        )
        self.is_open = self.was_open_on(day)
        self.is_unknown = _mask([store.id not in dimensions.stores for store in self.stores])
        self.is_listed = ~self.is_unknown & _mask(
            [store.id not in dimensions.dormant for store in self.stores]
        )
        # Each store's place among the ids, which orders equal sales the same way on every screen.
        self.id_order: Ints = np.argsort(np.argsort([store.id for store in self.stores]))

    def is_current(self, catalog: Catalog, dimensions: Dimensions, day: date) -> bool:
        return (self._frozen, self.dimensions, self.day) == (catalog.freeze(), dimensions, day)

    def within(self, scope: Scope) -> "Roster":
        roster = copy(self)
        roster.scope, roster.in_channel = scope, _mask(list(map(scope.covers_channel, self.channels)))
        for attribute, wanted in scope.wanted.items():
            values, codes = self.codes(attribute)
            chosen = set(wanted)
            roster.is_covered = (
                roster.is_covered & _mask([*(each in chosen for each in values), False])[codes]
            )
        return roster

    def codes(self, attribute: str) -> tuple[list[str], Ints]:
        """An attribute's values, and each store's place among them, or −1."""
        if attribute not in self._codes:
            own = [store.attribute(attribute) for store in self.stores]
            places: dict[Any, int] = {
                each: place for place, each in enumerate(sorted(set(filter(None, own))))
            }
            self._codes[attribute] = list(places), np.array([places.get(each, -1) for each in own], np.int64)
        return self._codes[attribute]

    def numbers(self, name: str) -> Floats:
        """Each store's, or NaN."""
        values, codes = self.codes(self.dimensions.attribute_called(name) or name)
        found: Floats = np.array([*map(_number, values), np.nan])[codes]
        return found

    @cached_property
    def zones(self) -> Coded:
        """None is the business's own."""
        labels, codes = Coded.of([None, *(each.time_zone for each in self.stores)])
        return Coded(labels, codes[1:])

    @cached_property
    def is_new(self) -> Mask:
        return _is_recent(self.opened_on, self.day)

    @cached_property
    def has_just_closed(self) -> Mask:
        return _is_recent(self.closed_on, self.day)

    @cached_property
    def opening_minutes(self) -> Ints:
        """When each store opens and closes, in minutes after midnight. Both are 0 if that is not known."""
        hours = [
            [each.hour * 60 + each.minute for each in (store.opens_at, store.closes_at)]
            if store.opens_at and store.closes_at
            else [0, 0]
            for store in self.stores
        ]
        return np.array(hours, np.int64).reshape(-1, 2).T

    def was_open_on(self, day: date) -> Mask:
        return (self.opened_on <= day.toordinal()) & (day.toordinal() < self.closed_on)

    def in_scope(self, indicator: Indicator) -> Mask:
        axes = self.axes[indicator]
        chosen = np.ones(len(axes), np.bool_)
        if self.scope.wanted:
            chosen &= self.is_covered[axes.store]
        if self.scope.has_channels:
            chosen &= self.in_channel[axes.channel]
        return chosen

    def sells_elsewhere_only(self, channel: Channel) -> bool:
        """On every day that has been read. It is false for a channel that none of them has."""
        axes = self.axes[STORE_HOUR]
        own = _mask([each.id == channel.id for each in self.channels])[axes.channel]
        return bool(own.any() and not self.is_covered[axes.store[own]].any())


def _is_recent(events: Ints, day: date) -> Mask:
    return ((day - RECENT).toordinal() < events) & (events <= day.toordinal())


def _number(text: str) -> float:
    """Commas may only part the thousands."""
    return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else np.nan


def _mask(values: list[bool]) -> Mask:
    return np.array(values, np.bool_)
