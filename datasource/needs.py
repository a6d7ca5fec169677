"""Which polled routes must hold rows just now. The others are only probed, which spares the database."""

from collections.abc import Mapping
from dataclasses import dataclass

from datasource.policy import Condition
from indicators.contract import Link, RouteName
from indicators.snapshot import Pin


@dataclass(frozen=True)
class Needs:
    conditions: Mapping[RouteName, Condition]
    shown: RouteName | None
    pin: Pin | None
    is_master: bool

    @property
    def is_primary_failing(self) -> bool:
        return not any(each.is_steady or each.is_pending for each in self._primary)

    def tables(self) -> bool:
        """They warm up at the stream's first sign of trouble, so that they are ready when it goes stale."""
        stream = self.conditions.get(RouteName.STREAM)
        return self.shown is RouteName.TABLES or not (stream and stream.is_steady and stream.has_heartbeat)

    def standby(self, *, is_compared: bool) -> bool:
        standby = self.conditions.get(RouteName.STANDBY)
        if standby is None:
            return False
        if self.shown is RouteName.STANDBY:
            return True
        is_ordered = self.pin.link is Link.STANDBY if self.pin else not self.is_master
        if not standby.has_heartbeat:
            return is_ordered or is_compared
        is_newest = all((standby.as_of or 0) > (each.as_of or 0) for each in self._primary)
        if self.shown is None and self.is_primary_failing and is_newest:
            return True
        return standby.is_alive and (is_ordered or is_compared or (self.is_primary_failing and not self.pin))

    @property
    def _primary(self) -> list[Condition]:
        return [each for name, each in self.conditions.items() if name.link is Link.PRIMARY]
