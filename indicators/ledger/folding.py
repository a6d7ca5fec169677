"""Adds days together, so that a campaign is ranked and compared as one day is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.contract import ABSENT_MEANS_NONE


def fold(books: Sequence[DayBook]) -> DayBook:
    """The sums of the indicators that all the days have. It has no hours: everything is in slot 0."""
    shared = [each for each in books[0].indicator_days if all(each in book.indicator_days for book in books)]
    return replace(
        books[-1],
        indicator_days={
            each: IndicatorDay(each, {0: _sum([book.indicator_days[each] for book in books])})
            for each in shared
        },
    )


def join(earlier: DayBook, book: DayBook) -> DayBook:
    """For totals only: the folded days sit in a slot before the first."""
    if not book.indicator_days:
        return replace(book, indicator_days=earlier.indicator_days)
    return replace(
        book,
        indicator_days={
            each: IndicatorDay(each, {-1: earlier.indicator_days[each].blocks[0], **indicator_day.blocks})
            for each, indicator_day in book.indicator_days.items()
            if each in earlier.indicator_days
        },
    )


def _sum(indicator_days: Sequence[IndicatorDay]) -> HourBlock:
    blocks = [block for indicator_day in indicator_days for block in indicator_day.blocks.values()]
    fields = indicator_days[0].indicator.values
    width = max(block.width for block in blocks)
    total = HourBlock(np.zeros((len(fields), width), np.int64), np.zeros(width, np.uint32))
    for block in blocks:
        total.values[:, : block.width] += block.values
        total.present[: block.width] |= block.present
    for place, field in enumerate(fields):
        if field not in ABSENT_MEANS_NONE:
            lacking = np.logical_or.reduce([each.lacks(field, width) for each in indicator_days])
            total.present[lacking] &= ~np.uint32(1 << place)
    return total
