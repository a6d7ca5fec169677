"""Tells a spreadsheet's total rows from order lines."""

import pandas as pd

_LABEL = r"(?:grand |sub-?|daily |day )?totals?:?|[合总小]计[:：]?"


def is_labelled_total(cells: pd.DataFrame) -> "pd.Series[bool]":
    labelled = pd.Series(False, cells.index)
    for _, column in cells.items():
        texts = pd.Series(column.unique())
        labelled |= column.isin(texts[texts.str.fullmatch(_LABEL, case=False)])
    return labelled


def repeats_other_rows(lines: pd.DataFrame) -> "pd.Series[bool]":
    """A store may really be called Total, so a labelled row must also equal its block, day, store or file."""
    labelled, own = lines["is_labelled_total"], lines["paid"].where(~lines["is_labelled_total"], 0)
    file = pd.Series(lines.index.get_level_values(0), lines.index)
    before, after = labelled.shift(fill_value=False).cumsum(), labelled.cumsum()
    groups = [
        before,
        after,
        lines["paid_at"].dt.normalize(),
        file,
        *([lines["store"]] if "store" in lines else []),
    ]
    matches = pd.Series(False, lines.index)
    for group in groups:
        matches |= own.groupby([file, group]).transform("sum") == lines["paid"]
    return labelled & matches
