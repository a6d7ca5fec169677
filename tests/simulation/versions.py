"""Every version that each day has had, in truth and in each copy, and until when a board may show it."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from tests.simulation.shape import DAY, DETAILS, HOUR, KEYS, REGIONS, RULES
from tests.simulation.world import Row, day_of

# The time that a board has to notice a change to a day, in milliseconds.
NOTICE = RULES.max_lag * 1000


class Part(NamedTuple):
    """Of the chain."""

    region: str | None = None
    channel: str | None = None
    store: str | None = None
    brand: str | None = None

    @classmethod
    def of(cls, scope):
        return cls(scope.region, scope.channel, scope.store, *scope.products.get("brand", ()))


_CHAIN = Part()


@dataclass
class Version:
    name: str
    rows: dict
    # The last instant at which it was true, or new, or without a witness against it.
    fair_until: float
    # Anyone can see that it is wrong: it has no rows, or rows that cannot be read.
    is_broken: bool = False
    has_impossible_members: bool = False
    # Those of the rows of products.
    brands: dict | None = None
    # From when it lacks each channel that a heartbeat, or the list of channels, says is not in.
    lacks: dict = field(default_factory=dict)
    _totals: dict = field(default_factory=dict)

    def total(self, scope, before_hour=24):
        """None if its indicator cannot be cut that way."""
        if (key := (scope, before_hour)) not in self._totals:
            self._totals[key] = self._summed(scope, before_hour)
        return self._totals[key]

    def _summed(self, scope, before_hour):
        fields = KEYS[self.name]
        if (
            ((scope.region or scope.store) and "store_id" not in fields)
            or (scope.channel and "channel" not in fields)
            or (0 < before_hour < 24 and "day" in fields)
        ):
            return None
        chosen = [
            row
            for key, row in self.rows.items()
            if not scope.region or REGIONS[key[fields.index("store_id")]] == scope.region
            if not scope.store or key[fields.index("store_id")] == scope.store
            if not scope.channel or key[-1] == scope.channel
            if not scope.brand or self.brands[key[1]] == scope.brand
            if int(key[0][11:13] or 0) < before_hour
        ]
        return _sum(chosen)


def _sum(rows):
    return Row(*map(sum, zip(*rows, strict=True)))


def _can_witness(one, other):
    """A coarse feed's parts need not add up to its total, so they vouch for nothing."""
    return one == other or ("store_hour" in (one, other) and "store_day" not in (one, other))


class Versions:
    def __init__(self, world):
        self._world, self._newest, self._listed_at = world, {}, inf
        # By day, or by a table of details and day.
        self.of = defaultdict(list)
        # A correction in the first second takes as long to reach a copy, and be noticed, as any later one.
        for day in self._days() if world.shape.table_lag else ():
            truth = world.truth.on("store_hour", day)
            self._version(day, "truth", "store_hour", truth).fair_until = world.now()

    def _days(self):
        world = self._world
        return map(day_of, range(world.midnight(world.shape.past_days), world.midnight(-2), DAY))

    def true(self, day):
        return Version("store_hour", self._world.truth.on("store_hour", day), inf)

    def note(self):
        world = self._world
        copies = world.copies | ({"standby": world.standby} if world.standby else {})
        readable = [route for route in copies if self._is_readable(route)]
        if "tables" in readable:
            self._listed_at = min(self._listed_at, world.now())
        for day in self._days():
            self._note_day(day, copies, readable)
            for name in DETAILS if world.products else ():
                self._note_details(name, day)

    def _note_details(self, name, day):
        """They may differ by a tenth from sales that a board can fairly show, and today's trail them."""
        world, now = self._world, self._world.now()
        self._version(day, "truth", name, world.truth.on(name, day)).fair_until = now
        version = self._version(day, "tables", name, world.products.held.on(name, day))
        measure = "paid" if name == "sku_day" else "members"
        held, is_open = getattr(version.total(_CHAIN), measure), day >= day_of(now - HOUR)
        hours = (now - HOUR) % DAY // HOUR if day == day_of(now - HOUR) else 0 if is_open else 24
        sales = (each.total(_CHAIN, hours) for each in self.of[day] if each.fair_until == now)
        sold = (getattr(each, measure) for each in sales if each)
        # Sales that have no members' part are no witness to a table of members that is being written.
        has_no_witness = measure == "members" and not (
            world.shape.has_member_sales or world.products.dead[name]
        )
        if has_no_witness or any(0.9 * each <= held and (is_open or held <= 1.1 * each) for each in sold):
            version.fair_until = now

    def _is_readable(self, route):
        world = self._world
        if route != "kafka":
            return not world.tables.is_down
        # Beside tables, a board is not expected to read long topics.
        return not (world.topics.is_down or (world.tables and world.shape.is_large))

    def _note_day(self, day, copies, readable):
        now, truth = self._world.now(), self._world.truth.on("store_hour", day)
        true = self._version(day, "truth", "store_hour", truth)
        true.fair_until = now
        held = {
            (route, name): self._version(day, route, name, copy.held.on(name, day))
            for route, copy in copies.items()
            for name in copy.names
        }
        # Members' sales are left out, since not every indicator has them.
        sums = true.total(_CHAIN)[:3]
        right = [
            name
            for (route, name), each in held.items()
            if route in readable and each.total(_CHAIN)[:3] == sums
        ]
        is_known_wrong = self._world.unapplied[day] and "tables" in readable
        for (route, name), version in held.items():
            rows = version.rows
            is_garbled = any(each == name and key[0].startswith(day) for each, key in copies[route].garbled)
            version.is_broken = not rows or (is_garbled and route != "kafka")
            version.has_impossible_members = day != day_of(now) and any(
                each.members > max(each.paid, 0) for each in rows.values()
            )
            # With no heartbeat, nothing says that a channel is late until its list has been read once.
            is_unknown = self._world.is_web_a_day_late and now < self._listed_at
            stopped = () if is_unknown else self._world.stopped_at.items()
            version.lacks = {each: at for each, at in stopped if copies[route].waiting[each]}
            if day == day_of(now):
                # Today's copies are judged by the invariant on today's total.
                version.is_broken, version.fair_until = False, now
            elif route == "standby" and self._world.is_pinned:
                # Whoever pinned it has judged the primary wrong.
                version.fair_until = now
            elif not (is_known_wrong or any(_can_witness(name, each) for each in right)):
                version.fair_until = now

    def _version(self, day, route, name, rows):
        newest = self._newest.get((day, route, name))
        brands = self._world.products.sink.brands if name == "sku_day" else None
        if newest is None or newest.rows is not rows or newest.brands is not brands:
            # One that was there from the start is no change, and needs no time to be noticed.
            since = self._world.now() if newest else -inf
            newest = self._newest[day, route, name] = Version(name, rows, since, brands=brands)
            self.of[(name, day) if name in DETAILS else day].append(newest)
        return newest
