"""Adds days together, so that a campaign is ranked and compared as one day is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import Page, Sheet
from indicators.model.contract import ORDERS


def fold(books: Sequence[DayBook]) -> DayBook:
    """The sums of the indicators that all the days have. It has no hours: everything is in slot 0."""
    shared = [each for each in books[0].sheets if all(each in book.sheets for book in books)]
    return replace(
        books[-1],
        sheets={each: Sheet(each, {0: _sum([book.sheets[each] for book in books])}) for each in shared},
    )


def join(earlier: DayBook, book: DayBook) -> DayBook:
    """For totals only: the folded days sit in a slot before the first."""
    if not book.sheets:
        return replace(book, sheets=earlier.sheets)
    return replace(
        book,
        sheets={
            each: Sheet(each, {-1: earlier.sheets[each].pages[0], **sheet.pages})
            for each, sheet in book.sheets.items()
            if each in earlier.sheets
        },
    )


def _sum(sheets: Sequence[Sheet]) -> Page:
    pages, fields = [page for sheet in sheets for page in sheet.pages.values()], sheets[0].indicator.values
    width = max(page.width for page in pages)
    total = Page(np.zeros((len(fields), width), np.int64), np.zeros(width, np.uint8))
    for page in pages:
        total.values[:, : page.width] += page.values
        total.present[: page.width] |= page.present
    if ORDERS in fields:
        lacking = np.logical_or.reduce([sheet.lacks(ORDERS, width) for sheet in sheets])
        total.present[lacking] &= ~np.uint8(1 << fields.index(ORDERS))
    return total
