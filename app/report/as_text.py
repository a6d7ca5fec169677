"""A snapshot as plain text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.cells import cell_len

from app.host.notes import printable
from indicators.details.answers import DETAIL_PAGES
from indicators.language import dotted
from indicators.snapshot.snapshot import Snapshot
from themes.formats import Formats
from widgets.content.detail_wording import age_of, basis_of
from widgets.content.doubt_wording import DoubtWording
from widgets.content.table import Table
from widgets.content.tables.registry import tables_of
from widgets.content.wording import Wording

# On a page of many tables.
_MOST_ROWS = 24


def as_line(snapshot: Snapshot) -> str:
    wording, headline = Wording(snapshot), snapshot.figures.headline if snapshot.figures else None
    amount = wording.formats.money(headline.amount if headline else None, cents=True)
    return printable(dotted(f"{wording.headline_label()} {amount}", *_cautions(snapshot)))


def as_text(snapshot: Snapshot, page: str) -> str:
    wording = Wording(snapshot)
    lines = [dotted(snapshot.business.name, wording.period_and_scope()), dotted(*_cautions(snapshot))]
    if answer := snapshot.itemised(page):
        lines.append(dotted(age_of(answer, snapshot, wording), basis_of(answer, snapshot, wording)))
    elif snapshot.figures and not snapshot.figures.headline:
        lines += ["", f"{wording.no_headline()}."]
    for table in (each for each in tables_of(snapshot, page) if each.keys or each.if_empty):
        shown = (
            replace(table, keys=table.keys[:_MOST_ROWS])
            if page in (*DETAIL_PAGES, "overview", "review")
            else table
        )
        more = len(table.keys) - len(shown.keys)
        body = [*table_lines(shown, wording.formats), f"… {more:,}" if more else "", table.footnote]
        lines += ["", dotted(table.title, table.note), *(f"  {each}" for each in body if each)]
    return "\n".join(map(printable, lines))


def _cautions(snapshot: Snapshot) -> list[str]:
    wording = DoubtWording(snapshot)
    return [wording.freshness(), *wording.cautions()]


def table_lines(table: Table, formats: Formats) -> Iterator[str]:
    """It has the columns that a screen has. A lone row of figures runs down the page."""
    columns = table.filled([each for each in table.columns if each.need and each.kind != "shape"])
    rows = [[each.heading for each in columns], *table.spelled(columns, formats)[1:]]
    if not table.keys:
        return iter([table.if_empty])
    if len(table.keys) == 1 and not any(each.is_text for each in columns):
        return _aligned(list(zip(*rows, strict=True)), [True, False])
    return _aligned(rows, [each.is_text for each in columns])


def _aligned(rows: Sequence[Sequence[str]], is_text: Sequence[bool]) -> Iterator[str]:
    rows = [list(map(printable, each)) for each in rows]
    widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = zip(row, gaps, is_text, strict=True)
        yield "  ".join(cell + gap if is_left else gap + cell for cell, gap, is_left in cells).rstrip()
