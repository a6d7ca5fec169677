"""Makes an export in the format asked for, and writes it whole or not at all."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from app.export.spreadsheets import as_csv, as_xlsx
from app.export.stamp import as_line, stamp
from datasource.problem import Problem
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from themes.appearance import Appearance
from themes.visitors import formats_of
from widgets.content.table import Table
from widgets.content.tables.registry import tables_of

if TYPE_CHECKING:
    from widgets.kit.controls import Export

SPREADSHEETS = {"csv": as_csv, "xlsx": as_xlsx}
PICTURES = ("png", "pdf")


def spreadsheet(
    form: str,
    snapshot: Snapshot,
    page: str,
    label: str,
    listed: Sequence[Table] = (),
    narrowed: Sequence[str] = (),
) -> bytes:
    tables = [each for each in tables_of(snapshot, page, listed) if each.keys]
    return SPREADSHEETS[form](tables, stamp(snapshot, label, narrowed, page))


async def export(form: str, view: "Export", label: str, appearance: Appearance) -> bytes:
    from app.export.pictures import as_pdf, as_png
    from app.export.review import review_pdf

    snapshot = view.snapshot
    if form in SPREADSHEETS:
        return await asyncio.to_thread(
            spreadsheet, form, snapshot, view.page, label, view.tables, view.narrowed
        )
    if form not in PICTURES:
        raise Problem(_("An export's name must end in .xlsx, .csv, .png or .pdf."))
    line = as_line(stamp(snapshot, label, view.narrowed, view.page))
    if view.page == "review" and (form == "pdf" or view.picture.isNull()):
        if form != "pdf":
            raise Problem(_("A review's name must end in .pdf, .xlsx or .csv."))
        return review_pdf(snapshot, line, appearance)
    if form == "png":
        return as_png(view.picture, line)
    tables = await asyncio.to_thread(
        lambda: [each for each in tables_of(snapshot, view.page, view.tables) if each.keys]
    )
    in_full = {each.key for each in view.tables}
    return await as_pdf(view.picture, tables, in_full, snapshot.business.name, line, formats_of(snapshot))


def write_whole(path: Path, data: bytes, *, is_private: bool = False) -> None:
    """A failure leaves any earlier file as it was."""
    part = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        part.touch(0o600 if is_private else 0o666)
        part.write_bytes(data)
        part.replace(path)
    except OSError as error:
        with suppress(OSError):
            part.unlink()
        raise Problem(_("Cannot write {path}: {strerror}.", path=path, strerror=error.strerror)) from None
