"""What a site's summed measures add to the pipeline's SQL, by the name of each place in it."""

from collections.abc import Sequence

from indicators.model.contract import Field, Kind
from indicators.model.money import LARGEST_LINE

# As in the scan, one is summed as written, and is unknown if any sale lacks it.
_FOR_EACH = {
    "own_columns": "  `{name}` {type},\n",
    "own_of_line": ", l.`{name}`",
    "own_of_refund": ", r.`{name}`",
    "own_row": ", `{name}` DECIMAL(20, 4)",
    "own_cleaned": (
        "\n  CAST(CASE WHEN (is_counted AND ABS(line.amount) < {largest}) IS NOT TRUE THEN 0"
        "\n    WHEN ABS(line.`{name}`) < {largest} THEN line.`{name}` END AS DECIMAL(20, 4)) AS own_{name},"
    ),
    "own": ", own_{name}",
    "own_parts": (
        ",\n  COALESCE(own_{name}, 0) AS own_{name},"
        " CASE WHEN own_{name} IS NULL AND sales > 0 THEN 1 ELSE 0 END AS lacks_{name}"
    ),
    "own_none": ", 0, 0",
    "own_sums": ",\n  CASE WHEN SUM(lacks_{name}) = 0 THEN SUM(own_{name}) END AS `{name}`",
}


def measure_sql(summed: Sequence[Field]) -> dict[str, str]:
    return {
        place: "".join(
            text.format(
                name=each.name,
                type="BIGINT" if each.kind is Kind.COUNT else "DECIMAL(20,4)",
                largest=LARGEST_LINE,
            )
            for each in summed
        )
        for place, text in _FOR_EACH.items()
    }
