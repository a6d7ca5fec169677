"""One region's views. An account granted only these can read that region and no other."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from datasource.sql.region import region_view
from indicators.contract import STORE_HOUR, Link
from pipeline.schema import ResultSchema


def region_views(schema: ResultSchema, region: str) -> Iterator[tuple[str, sa.Select[Any]]]:
    store, target = schema.store, schema.target
    in_region = store.c.region == region
    for link in Link:
        if (table := schema.results.get((STORE_HOUR, link))) is not None:
            # Whatever its estimates, the server must never read a whole table for one region.
            indexes = ", ".join(["PRIMARY", *(f"`{index.name}`" for index in table.indexes)])
            rows = sa.select(table).with_hint(table, f"FORCE INDEX ({indexes})")
            yield (
                region_view(table.name, region),
                rows.join(store, store.c.id == table.c.store_id).where(in_region),
            )
    yield region_view(store.name, region), sa.select(store).where(in_region)
    own_stores = sa.select(store.c.id).where(in_region)
    is_own_target = sa.or_(
        sa.and_(target.c.scope == "region", target.c.scope_id == region),
        sa.and_(target.c.scope == "store", target.c.scope_id.in_(own_stores)),
    )
    yield region_view(target.name, region), sa.select(target).where(is_own_target)
    notes = sa.select(schema.note).where(schema.note.c.store_id.in_(own_stores))
    # Without the check, the region's manager could mark another region's store as handled.
    yield region_view(schema.note.name, region), notes.suffix_with("WITH CHECK OPTION")
