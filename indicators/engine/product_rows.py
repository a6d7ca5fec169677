"""What the engine asks of the rows of products, which are too many to hold as arrays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from indicators.arrays import Coded, Ints, Mask
from indicators.model.business import Baseline
from indicators.model.contract import Field
from indicators.model.dimensions import Scope

# It comes with `sku`.
PRODUCT_NAME = "product_name"


@dataclass(frozen=True)
class Request:
    # Each is summed apart from the others.
    groups: tuple[tuple[date, ...], ...]
    # Attributes of products and of stores, and `channel`.
    by: tuple[str, ...]
    fields: tuple[Field, ...]
    scope: Scope
    # If there are any, only these stores on these days.
    among: tuple[tuple[tuple[date, ...], tuple[str, ...]], ...] = ()


class Facts(NamedTuple):
    """Grouped rows. The same keys may come in several."""

    group: Ints
    keys: Mapping[str, Coded]
    # A field that the rows do not have is in neither.
    sums: Mapping[Field, Ints]
    lacking: Mapping[Field, Mask]


@dataclass(frozen=True, eq=False)
class ProductRows:
    # Its answer depends only on the request and on the version of the rows.
    add_up: Callable[[Request], list[Facts]]
    # Whether they hold all of those days.
    can_compare: Callable[[Baseline], bool]
    # The finest split and the fields that will be asked for, so that one pass serves every subtotal.
    by: tuple[str, ...]
    fields: Sequence[Field]
