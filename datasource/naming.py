"""What a site calls each topic, table and field."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from indicators.contract import BRAND_DAY, HEARTBEAT, PREFERENCE, Indicator, Link


@dataclass(frozen=True)
class Names:
    """The site's names for one thing in the contract. None keeps the default; "" means it has none."""

    topic: str | None = None
    table: str | None = None
    standby_table: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)

    def field(self, name: str) -> str:
        return self.fields.get(name, name)


@dataclass(frozen=True)
class Naming:
    renamed: Mapping[str, Names] = field(default_factory=dict)
    # Set when the tables named are one region's views.
    region: str | None = None

    def of(self, name: str) -> Names:
        return self.renamed.get(name) or Names()

    def topic(self, name: str) -> str:
        given = self.of(name).topic
        return f"salesdeck_{name}" if given is None else given

    def table(self, name: str, link: Link = Link.PRIMARY) -> str:
        names = self.of(name)
        primary = name if names.table is None else names.table
        if link is Link.PRIMARY:
            return primary
        return (primary and f"{primary}_standby") if names.standby_table is None else names.standby_table

    def demands_table(self, name: str, link: Link = Link.PRIMARY) -> bool:
        """A name given in settings must exist. A default one is used if it happens to."""
        names = self.of(name)
        return bool(names.table if link is Link.PRIMARY else names.standby_table and not self.region)


def worth_reading(found: Iterable[Indicator]) -> list[Indicator]:
    """`brand_day` is large, and only needed here when it is the feed's sole account of sales."""
    present = set(found)
    if present - {BRAND_DAY, HEARTBEAT}:
        present.discard(BRAND_DAY)
    return [indicator for indicator in (*PREFERENCE, HEARTBEAT) if indicator in present]
