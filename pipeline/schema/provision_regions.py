"""One region's views. An account granted only these can read that region and no other."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import sqlalchemy as sa

from datasource.decode.dimension_rows import STORE_SPEC, TARGET_SPEC, DimensionSpec
from datasource.problem import Problem
from datasource.sql.discovery import Discovery, FoundTable
from datasource.sql.link_tables import find_indicator
from datasource.sql.region import BY_STORE, region_view, view_of
from indicators.model.contract import STORE, STORE_HOUR, Link
from pipeline.schema.provision_tables import View
from pipeline.schema.tables import ResultSchema

Rows = sa.Select[Any]


def region_views(schema: ResultSchema, discovery: Discovery | None, region: str) -> Iterator[View]:
    """The stores and targets may be in the site's own tables. With no `discovery`, they are in ours."""
    all_stores, store = _columns(schema.store, STORE_SPEC, discovery)
    targets, target = _columns(schema.target, TARGET_SPEC, discovery)
    if "region" not in store:
        raise Problem(f"Table {schema.store.name} has no region: name its column under [dimensions.store].")
    stores = all_stores.where(store["region"] == region)
    assert stores.whereclause is not None
    own_stores = stores.with_only_columns(store["id"], maintain_column_froms=True)
    if discovery and not (discovery.exists("store") and discovery.has_rows(own_stores)):
        raise Problem(f"No store in table {schema.store.name} is in region {region!r}.")
    for indicator, link in product(BY_STORE, Link):
        if indicator is STORE_HOUR and (table := schema.results.get((indicator, link))) is not None:
            # Whatever its estimates, the server must never read a whole table for one region.
            indexes = ", ".join(["PRIMARY", *(f"`{index.name}`" for index in table.indexes)])
            rows = sa.select(table).with_hint(table, f"FORCE INDEX ({indexes})")
            yield (
                region_view(table.name, region),
                rows.where(store["id"] == table.c.store_id, stores.whereclause),
            )
        elif discovery and (
            found := find_indicator(discovery, indicator.with_sums(discovery.naming.summed), link)
        ):
            rows, columns = _read_by_boards(found)
            yield (
                view_of(discovery.naming, indicator.name, link, region),
                rows.where(columns[STORE.name].in_(own_stores))
                if STORE.name in columns
                else rows.where(sa.literal(found.layout.constants[STORE.name]).in_(own_stores)),
            )
    yield region_view(schema.store.name, region), stores
    scope, scope_id = (target.get(each, sa.null()) for each in ("scope", "scope_id"))
    is_own_target = sa.or_(
        sa.and_(scope == "region", scope_id == region), sa.and_(scope == "store", scope_id.in_(own_stores))
    )
    yield region_view(schema.target.name, region), targets.where(is_own_target)
    notes = sa.select(schema.note).where(schema.note.c.store_id.in_(own_stores))
    # Without the check, the region's manager could mark another region's store as handled.
    yield region_view(schema.note.name, region), notes.suffix_with("WITH CHECK OPTION")


def _columns(
    ours: sa.Table, spec: DimensionSpec, discovery: Discovery | None
) -> tuple[Rows, dict[str, sa.ColumnElement[Any]]]:
    found = discovery and discovery.find(spec.name, spec.fields, spec.required)
    if not found:
        return sa.select(ours), {name: ours.c[name] for name in spec.fields}
    if not isinstance(found.clause, sa.TableClause):
        raise Problem(f"A region's views need dimensions.{spec.name} to be a table or a view, not a query.")
    return _read_by_boards(found)


def _read_by_boards(found: FoundTable) -> tuple[Rows, dict[str, sa.ColumnElement[Any]]]:
    """Only the columns that a board reads, under the site's own names, and those by the contract's."""
    names = dict.fromkeys([*(each.name for each in found.columns.values()), *found.layout.where])
    columns: list[sa.ColumnClause[Any]] = [sa.column(each) for each in names]
    table = (
        sa.table(found.clause.name, *columns, schema=found.clause.schema)
        if isinstance(found.clause, sa.TableClause)
        else sa.select(*columns).select_from(found.clause).subquery("own")
    )
    rows = sa.select(table).where(*(table.c[name] == value for name, value in found.layout.where.items()))
    return rows, {name: table.c[each.name] for name, each in found.columns.items()}
