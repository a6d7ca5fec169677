"""A page of details in the report's JSON and text."""

from collections.abc import Iterator
from typing import Any

from app.report.text_table import table_lines
from indicators.language import dotted
from indicators.model.money import to_text
from indicators.snapshot.snapshot import Snapshot
from widgets.content.detail_grids import grids_of
from widgets.content.detail_wording import age_of, basis_of, is_stale
from widgets.content.grids import CellKind, Grid, spell
from widgets.content.wording import Wording

_ROWS_IN_TEXT = 15


def grids_in(snapshot: Snapshot, page: str) -> list[Grid]:
    answer = snapshot.details.get(page)
    return list(grids_of(answer.result, Wording(snapshot)).values()) if answer and answer.result else []


def details_as_json(snapshot: Snapshot) -> dict[str, Any]:
    wording, found = Wording(snapshot), dict[str, dict[str, Any]]()
    for page, answer in snapshot.details.items():
        counted = getattr(answer.result, "counted_at", None)
        found[page] = {
            "as_of": answer.as_of and wording.timestamp(answer.as_of),
            "stale": is_stale(answer, snapshot),
            "lacking": to_text(answer.lacking) if answer.lacking and not snapshot.is_masked else None,
            "problem": answer.problem or None,
        }
        found[page] |= {"counted_at": counted and wording.timestamp(counted)} if page == "stock" else {}
        for grid in grids_in(snapshot, page):
            found[page][grid.key] = [
                {
                    each.key: _json_cell(row.get(each.key), each.kind, snapshot.is_masked)
                    for each in grid.headings
                }
                for row in grid.rows
            ]
    return found


def details_as_text(snapshot: Snapshot, page: str) -> Iterator[str]:
    wording, answer = Wording(snapshot), snapshot.details[page]
    yield dotted(age_of(answer, snapshot, wording), basis_of(answer, snapshot, wording))
    for grid in (each for each in grids_in(snapshot, page) if each.rows):
        shown = grid.rows[:_ROWS_IN_TEXT]
        columns = [
            (
                each.title,
                [spell(row.get(each.key), each.kind, wording.formats) for row in shown],
                each.kind == "text",
            )
            for each in grid.filled
        ]
        yield from ("", grid.title, *table_lines(columns))
        yield from [f"  … {len(grid.rows) - len(shown):,}"] * (len(grid.rows) > len(shown))


def _json_cell(value: Any, kind: CellKind, is_masked: bool) -> Any:
    if value is None or (is_masked and kind == "money"):
        return None
    if kind in ("money", "units"):
        return to_text(value)
    return str(value) if kind == "day" else round(value, 6) if isinstance(value, float) else value
