"""What is summed, as pieces of the pipeline's SQL, by the name of each place in it."""

from collections.abc import Sequence

import sqlalchemy as sa

from indicators.model.contract import Field, Kind
from indicators.model.money import LARGEST_LINE
from pipeline.scan.line_sums import Column, LineSums

# For cost, and each of a site's own measures.
_FOR_EACH = {
    "own_columns": "  `{name}` {type},\n",
    "own_of_line": ", l.`{name}`",
    "own_of_refund": ", r.`{name}`",
    "own_cleaned": "\n  CAST(IF(is_counted, own_{name}, 0) AS DECIMAL(20, 4)) AS own_{name},",
    "own": ", own_{name}",
    "own_parts": ", own_{name}, lacks_{name}",
    "own_none": ", 0, 0",
    "own_sums": ",\n  CASE WHEN SUM(lacks_{name}) = 0 THEN SUM(own_{name}) END AS `{name}`",
}


def sum_sql(summed: Sequence[Field]) -> dict[str, str]:
    types = {each.name: "BIGINT" if each.kind is Kind.COUNT else "DECIMAL(20,4)" for each in summed}
    own = {
        place: "".join(text.format(name=name, type=kind) for name, kind in types.items())
        for place, text in _FOR_EACH.items()
    }
    names = ("amount", "quantity", "discount", "order_id", *(f"own_{each}" for each in types))
    line: dict[str, Column] = {name: sa.literal_column(name) for name in names}
    adds = LineSums(line, LARGEST_LINE, sa.literal_column("member_id").is_not(None))
    parts = adds.parts | {f"own_{name}": adds.own(f"own_{name}")[0] for name in types}
    columns = [
        *(f"CAST(COALESCE({each}, 0) AS DECIMAL(20, 4)) AS {name}" for name, each in parts.items()),
        *(f"COALESCE(1 + {adds.own(f'own_{name}')[1]}, 0) AS lacks_{name}" for name in types),
        f"{adds.paid_order} AS paid_order",
        f"CASE WHEN {adds.is_sale} THEN paid_second END AS sold_second",
    ]
    # Cost is the first of them, and the only one that the product list can give.
    listed = "COALESCE(l.`cost`, CASE WHEN l.amount > 0 AND l.quantity > 0 THEN l.quantity * p.unit_cost END)"
    return own | {
        "line_sums": ",\n  ".join(columns),
        "own_of_line": own["own_of_line"].replace("l.`cost`", f"\n       {listed} AS cost"),
        "own_listed": ", listed_cost, -1" + _FOR_EACH["own_none"] * (len(types) - 1),
    }
