"""What order lines add up to. The board's days, its details and `backfill` all come from here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from datasource.decode.rows import ABSENT
from datasource.files.orders.lines import Lines
from datasource.files.orders.repeats import combined, is_first
from indicators.arrays import Ints
from indicators.model import contract
from indicators.model.business import Business
from indicators.model.contract import Field


class Groups(NamedTuple):
    # The first line of each.
    first: Ints
    # Fields × groups. Bit n of `present` says that field n is known.
    sums: Ints
    present: NDArray[np.uint32]


def line_values(lines: Lines, business: Business, fields: Sequence[Field]) -> dict[Field, Ints]:
    """What each line adds to each of those fields, less the fields that the file does not give."""
    is_sale = lines.amount > 0
    values = {contract.SALES: lines.amount * is_sale, contract.REFUNDS: -lines.amount * ~is_sale}
    if contract.ORDERS in fields and (orders := lines.orders_opened(business.calendar)) is not None:
        values[contract.ORDERS] = orders
    if contract.LAST_ORDER_AT in fields and lines.has_times:
        values[contract.LAST_ORDER_AT] = lines.paid_at * 1000 * is_sale
    if contract.UNITS in fields and lines.quantity is not None:
        values[contract.UNITS] = lines.quantity * is_sale
    if contract.MEMBER_SALES in fields and lines.is_member is not None:
        values[contract.MEMBER_SALES] = values[contract.SALES] * lines.is_member
    values |= lines.measures
    return {each: values[each] for each in fields if each in values}


def add_up(values: Mapping[Field, Ints], fields: Sequence[Field], *keys: Ints) -> Groups:
    """By each distinct combination of the keys. A field that one of a group's lines lacks is unknown."""
    groups = combined(*keys)
    first = np.flatnonzero(is_first(groups))
    sums, present = np.zeros((len(fields), len(first)), np.int64), np.zeros(len(first), np.uint32)
    for place, each in enumerate(fields):
        if each is contract.LAST_ORDER_AT and each in values:
            np.maximum.at(sums[place], groups, values[each])
            present |= (sums[place] > 0).astype(np.uint32) << place
        elif each in values:
            np.add.at(sums[place], groups, values[each])
            is_known = np.bincount(groups[values[each] == ABSENT], minlength=len(first)) == 0
            sums[place] *= is_known
            present |= is_known.astype(np.uint32) << place
    return Groups(first, sums, present)
