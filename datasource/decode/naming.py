"""Where a site keeps each thing in the contract, and what it calls it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import tzinfo

from datasource.decode.layout import Layout
from indicators.model.contract import (
    BRAND_DAY,
    COST,
    HEARTBEAT,
    INDICATORS,
    PREFERENCE,
    STORE_DAY,
    STORE_HOUR,
    Field,
    Indicator,
    Link,
    RouteName,
)


@dataclass(frozen=True)
class Names:
    """None keeps the default; "" means that the site has none."""

    topic: str | None = None
    table: str | None = None
    standby_table: str | None = None
    # A SELECT in place of the table.
    query: str | None = None
    standby_query: str | None = None
    layout: Layout = field(default_factory=Layout)
    # The tables' names for fields, where they are not the topic's.
    columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Naming:
    renamed: Mapping[str, Names] = field(default_factory=dict)
    # For a board that is restricted to one region: its view in place of each table, or "" for none.
    region: str | None = None
    views: Mapping[tuple[str, Link], str] = field(default_factory=dict)
    zones: Mapping[RouteName, tzinfo] = field(default_factory=dict)
    # The site's own measures, which its sales indicators may carry.
    summed: tuple[Field, ...] = ()

    @property
    def as_written(self) -> tuple[Field, ...]:
        return (COST, *self.summed)

    def of(self, name: str) -> Names:
        return self.renamed.get(name) or Names()

    def topic(self, name: str) -> str:
        given = self.of(name).topic
        return f"salesdeck_{name}" if given is None else given

    def table(self, name: str, link: Link = Link.PRIMARY) -> str:
        """Empty when there is none, or a query stands in for it."""
        if (name, link) in self.views:
            return self.views[name, link]
        names = self.of(name)
        primary = name if names.table is None else names.table
        if self.query(name, link):
            return ""
        if link is Link.PRIMARY:
            return primary
        if names.standby_table is not None:
            return names.standby_table
        return f"{name}_standby" if self._has_plain_standby(name) else primary and f"{primary}_standby"

    def query(self, name: str, link: Link = Link.PRIMARY) -> str | None:
        return None if (name, link) in self.views else self._own_query(name, link)

    def demands_table(self, name: str, link: Link = Link.PRIMARY) -> bool:
        """A name given in settings must exist. A default one is used if it happens to."""
        if (name, link) in self.views:
            is_default = name == STORE_HOUR.name and STORE_DAY.name not in self.renamed
            is_needed = is_default or name in self.renamed or name not in INDICATORS
            return bool(self.views[name, link]) and link is Link.PRIMARY and is_needed
        names = self.of(name)
        return bool((names.table if link is Link.PRIMARY else names.standby_table) or self.query(name, link))

    def is_plain_table(self, name: str, link: Link = Link.PRIMARY) -> bool:
        """Whether it has the contract's shape, so that Salesdeck can make it and write it."""
        return bool(self.table(name, link)) and self.table_layout(name, link).is_only_renamed

    def topic_layout(self, name: str) -> Layout:
        return replace(self.of(name).layout, zone=self.zones.get(RouteName.STREAM))

    def table_layout(self, name: str, link: Link = Link.PRIMARY) -> Layout:
        names = self.of(name)
        if link is Link.STANDBY and self._has_plain_standby(name):
            return Layout()
        zone = self.zones.get(RouteName.TABLES if link is Link.PRIMARY else RouteName.STANDBY)
        # A table has no nesting, so a path's last step names the column.
        fields = {own: path.rpartition(".")[2] for own, path in names.layout.fields.items()} | dict(
            names.columns
        )
        where = {path.rpartition(".")[2]: value for path, value in names.layout.where.items()}
        is_selected = self._own_query(name, link) is not None
        return replace(
            names.layout,
            fields=fields,
            where={} if is_selected else where,
            decimal_scale={},
            zone=zone if name in INDICATORS else None,
        )

    def _own_query(self, name: str, link: Link) -> str | None:
        return self.of(name).query if link is Link.PRIMARY else self.of(name).standby_query

    def _has_plain_standby(self, name: str) -> bool:
        """Beside a primary of another shape, an unnamed standby is the contract's, for the job to fill."""
        names = self.of(name)
        if names.standby_table or names.standby_query:
            return False
        return bool(
            names.query or RouteName.STANDBY in self.zones or not self.table_layout(name).is_only_renamed
        )


def worth_reading(found: Iterable[Indicator], naming: Naming) -> list[Indicator]:
    """`brand_day` is large, and only needed here when it is the feed's sole account of sales."""
    present = set(found)
    if present - {BRAND_DAY, HEARTBEAT}:
        present.discard(BRAND_DAY)
    return [each.with_sums(naming.summed) for each in (*PREFERENCE, HEARTBEAT) if each in present]
