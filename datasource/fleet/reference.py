"""Reads what all routes share: the fleet's switch at every poll, and the dimensions now and then."""

from contextlib import suppress
from dataclasses import dataclass, replace

import sqlalchemy as sa

from datasource.connections.database import Database
from datasource.connections.source import Source
from datasource.decode.dimension_rows import (
    CLOSURE_SPEC,
    DIMENSION_SPECS,
    OCCASION_SPEC,
    PRODUCT_SPEC,
    RATE_SPEC,
    STORE_SPEC,
    UNIT_COST,
    DimensionRows,
    product_list,
)
from datasource.decode.rows import Decoding
from datasource.fleet.screens import find_screens, read_screens
from datasource.fleet.switch_table import SwitchTable
from datasource.problem import Problem
from datasource.sql.discovery import Discovery, FoundTable
from indicators.model.contract import SKU_DAY
from indicators.model.dimensions import Dimensions, ProductList
from indicators.snapshot.screens import Screen
from indicators.snapshot.sources import JobStatus, LogEntry, Switch

_REFRESH_SECONDS, _FIRST_RETRY_SECONDS = 120, 5
_SAMPLED_PRODUCTS = 200


@dataclass(frozen=True)
class Reference:
    # None when they have not been read.
    dimensions: Dimensions | None = None
    notices: tuple[str, ...] = ()
    # None when there is no switch to read.
    switch: Switch | None = None
    # These are read only on request.
    has_records: bool = False
    job: JobStatus | None = None
    log: tuple[LogEntry, ...] = ()
    screens: tuple[Screen, ...] | None = None


class ReferenceReader:
    def __init__(
        self,
        database: Database,
        decoding: Decoding,
        source: Source | None,
        *,
        has_switch: bool,
    ) -> None:
        """With no `source`, it reads no dimensions."""
        self._has_switch = has_switch
        self._database, self._decoding, self._source = database, decoding, source
        self.wants_records = False
        self._rows: dict[str, DimensionRows] | None = None
        self._dimensions: Dimensions | None = None
        self._switch: SwitchTable | None = None
        self._screens: FoundTable | None = None
        self._has_found_records = False
        self._notices: list[str] = []
        self._refreshed, self._retry = float("-inf"), _REFRESH_SECONDS
        self._seen, self._unlisted = (0, 0), frozenset[str]()

    def interrupt(self) -> None:
        self._refreshed = float("-inf")

    def poll(self, connection: sa.Connection) -> Reference:
        elapsed, wants_records = self._decoding.clock.elapsed(), self.wants_records
        if elapsed - self._refreshed > self._pause():
            # First, so that a request which comes while it reads is not lost.
            self._refreshed, self._retry = elapsed, min(2 * self._retry, _REFRESH_SECONDS)
            self._refresh(connection)
        found = Reference(self._dimensions, tuple(self._notices), has_records=wants_records)
        try:
            if self._switch and wants_records and not self._has_found_records:
                discovery = Discovery(connection, self._database, self._decoding.naming)
                self._switch, self._screens = SwitchTable.find(discovery), find_screens(discovery)
                self._has_found_records = True
            if self._switch is None:
                return found
            found = replace(found, switch=self._switch.read(connection))
            if wants_records:
                found = replace(
                    found, job=self._switch.read_job(connection), log=self._switch.read_log(connection)
                )
            if wants_records and self._screens:
                found = replace(
                    found, screens=read_screens(connection, self._screens, self._decoding.clock.now())
                )
        except Problem as problem:
            return replace(found, notices=(*found.notices, str(problem)))
        return found

    def _pause(self) -> float:
        """A store that sells and is not listed may mean that the list is being reloaded just now."""
        ids, listed = self._decoding.catalog.stores.ids, self._dimensions.stores if self._dimensions else {}
        if (seen := (len(ids), len(listed))) != self._seen:
            self._seen, unlisted = seen, frozenset(ids[:]).difference(listed) if listed else frozenset()
            self._retry = _FIRST_RETRY_SECONDS if unlisted - self._unlisted else self._retry
            self._unlisted = unlisted
        usual = _REFRESH_SECONDS if self._rows or self._switch else 5
        return min(self._retry, usual) if self._unlisted else usual

    def _refresh(self, connection: sa.Connection) -> None:
        discovery = Discovery(connection, self._database, self._decoding.naming)
        self._notices = []
        try:
            if self._has_switch:
                self._switch, self._has_found_records = SwitchTable.find(discovery, with_records=False), False
        except Problem as problem:
            self._notices.append(str(problem))
        if self._source is None:
            return
        rows = dict(self._source.dimension_files)
        for spec in (*DIMENSION_SPECS.values(), OCCASION_SPEC):
            try:
                if spec.name not in rows and (table := discovery.find(spec.name, spec.fields, spec.required)):
                    names = [*spec.fields, *(sorted(table.others) if spec is STORE_SPEC else ())]
                    found = connection.execute(table.select(names))
                    records = tuple(dict(zip(names, row, strict=True)) for row in found)
                    rows[spec.name] = DimensionRows(table.source, records, self._database.is_embedded)
            except Problem as problem:
                # A site may have a table of one of these names that is about something else.
                if spec not in (RATE_SPEC, CLOSURE_SPEC) or spec.name in discovery.naming.renamed:
                    self._notices.append(str(problem))
        products = _product_list(connection, discovery)
        if not (self._source.has_details_apart or discovery.exists(SKU_DAY.name)):
            # Nothing says how many of each were sold.
            products = replace(products, has_costs=False)
        if not self._dimensions or (rows, products) != (self._rows, self._dimensions.products):
            self._rows = rows
            self._dimensions = replace(self._source.dimensions_from(rows, self._decoding), products=products)


def _product_list(connection: sa.Connection, discovery: Discovery) -> ProductList:
    """By a sample, since a fleet cannot read it whole. The Products page names any fault in it."""
    with suppress(Problem):
        if table := discovery.find(PRODUCT_SPEC.name, PRODUCT_SPEC.fields, PRODUCT_SPEC.required):
            names = [UNIT_COST, *sorted(table.others)]
            found = connection.execute(table.select(names).limit(_SAMPLED_PRODUCTS))
            records = [dict(zip(names, row, strict=True)) for row in found]
            has_costs = UNIT_COST not in table.textual and any(each[UNIT_COST] for each in records)
            return product_list(records, has_costs=has_costs)
    return ProductList()
