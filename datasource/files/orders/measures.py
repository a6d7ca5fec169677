"""The columns of an order file that hold a site's own measures."""

from collections.abc import Mapping

import numpy as np

from datasource.decode.rows import ABSENT
from datasource.files.orders.amounts import numbers_in, units_by_row
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.table import FileTable
from indicators.language import _
from indicators.ledger.catalog import Ints
from indicators.model.contract import Kind
from indicators.model.measures import Measures
from indicators.model.money import SCALE


def measure_places(table: FileTable, given: Mapping[str, str], measures: Measures) -> dict[str, int]:
    """As mapped, else under the measure's key or its name."""
    places = {}
    for name in (each.name for each in measures.summed):
        headers = (name, measures.by_name[name].title)
        if given.get(name):
            places[name] = table.require(given[name])
        elif name not in given and (found := [each for each in map(table.find, headers) if each is not None]):
            places[name] = found[0]
    return places


def read_measures(rows: OrderRows, measures: Measures, paid: Ints) -> Ints | None:
    """Rows × measures. It is `ABSENT` for a sale that has no such number."""
    if not measures.summed:
        return None
    found = np.full((len(paid), len(measures.summed)), ABSENT)
    for place, field in enumerate(measures.summed):
        if (name := field.name) not in rows:
            rows.remark(_("No column holds {name}: name one with --map {name}=COLUMN.", name=name))
            continue
        units = units_by_row(rows, name, numbers_in(rows, name))
        is_known = units != ABSENT
        if field.kind is Kind.COUNT:
            units, is_known = units // SCALE, is_known & (units % SCALE == 0)
        found[:, place] = np.where(is_known, units, np.where(paid > 0, ABSENT, 0))
    return found
