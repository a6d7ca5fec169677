"""Tells a spreadsheet's total rows from order lines."""

from collections.abc import Sequence

import numpy as np

from indicators.catalog import Ints, Mask
from pipeline.files.repeats import combined


def repeats_other_rows(is_labelled: Mask, paid: Ints, file: Ints, groupings: Sequence[Ints]) -> Mask:
    """A store may really be called Total, so a labelled row must also equal its block, group or file."""
    after = np.cumsum(is_labelled)
    own, matches = np.where(is_labelled, 0, paid), np.zeros(len(paid), np.bool_)
    for grouping in (after - is_labelled, after, file, *groupings):
        groups = combined(np.asarray(grouping, np.int64), file)
        sums = np.zeros(len(paid), np.int64)
        np.add.at(sums, groups, own)
        # A spreadsheet shows its sum rounded to cents.
        matches |= np.abs(sums[groups] - paid) <= 50
    return is_labelled & matches
