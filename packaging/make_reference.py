"""Writes the generated tables of the references in docs/: `uv run python packaging/make_reference.py`."""

import ast
import inspect
import json
import re
from collections.abc import Collection, Iterator
from datetime import time
from itertools import pairwise
from pathlib import Path
from typing import get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from app.settings.mapping import Section, TableSettings
from app.settings.schema import Settings, TlsSettings
from indicators.model.contract import WITH_DETAILS

DOCS = Path(__file__).parent.parent / "docs"
# Settings that several sections take are listed once.
_SHARED: dict[type[BaseModel], str] = {TlsSettings: " †", TableSettings: " ‡"}


def contract() -> str:
    lines = ["| Indicator | Key | Fields (**required**) |", "|---|---|---|"]
    indicators = WITH_DETAILS.values()
    for indicator in indicators:
        first, *rest = (f"`{field.name}`" for field in indicator.values)
        key = ", ".join(f"`{field.name}`" for field in indicator.key)
        lines.append(f"| `{indicator.name}` | {key} | {', '.join([f'**{first}**', *rest])} |")
    fields = dict.fromkeys(field for indicator in indicators for field in indicator.fields)
    lines += ["", "| Field | Kind | Meaning |", "|---|---|---|"]
    return "\n".join(
        lines + [f"| `{field.name}` | {field.kind.value} | {field.meaning} |" for field in fields]
    )


def _section_in(field: FieldInfo) -> type[BaseModel] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((each for each in kinds if isinstance(each, type) and issubclass(each, BaseModel)), None)


def _meanings(section: type[BaseModel]) -> dict[str, str]:
    """Read here and not by Pydantic, since a bundled program has no source and every start would pay."""
    found = {}
    for each in (each for each in reversed(section.__mro__) if issubclass(each, Section)):
        body = ast.parse(inspect.getsource(each)).body[0].body  # type: ignore[attr-defined]
        for field, after in pairwise(body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[ast.unparse(field.target)] = ast.literal_eval(after.value)
    return found


def _plain(value):
    return f"{value:%H:%M}" if isinstance(value, time) else int(value)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "**required**"
    return "" if field.default in (None, (), {}) else f"`{json.dumps(field.default, default=_plain)}`"


def _rows(section: type[BaseModel], heading: str, left_out: Collection[str] = ()) -> Iterator[str]:
    meanings = _meanings(section)
    for name, field in section.model_fields.items():
        if name not in left_out and not _section_in(field):
            yield f"| {heading} | `{name}` | {_default(field)} | {meanings[name]} |"
            heading = ""


def _sections(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    names: dict[type[BaseModel], list[str]] = {}
    for name, field in model.model_fields.items():
        if section := _section_in(field):
            names.setdefault(section, []).append(name)
    for section, alike in names.items():
        form = {"[]": "`[[{}]]`", "{}": "`[{}.NAME]`"}.get(
            str(model.model_fields[alike[0]].default), "`[{}]`"
        )
        heading = ", ".join(form.format(prefix + name) for name in alike)
        shared = next((each for each in _SHARED if issubclass(section, each)), Section)
        yield from _rows(section, heading + _SHARED.get(shared, ""), shared.model_fields)
        yield from _sections(section, f"{alike[0]}.")


def settings() -> str:
    shared = [row for each, mark in _SHARED.items() for row in _rows(each, f"Each with{mark}")]
    return "\n".join(
        ["| Section | Setting | Default | Meaning |", "|---|---|---|---|", *_sections(Settings), *shared]
    )


def current_pages() -> dict[Path, str]:
    return {
        path: re.sub(
            r"(?s)(<!-- generated .*?-->\n).*?(<!-- end -->)",
            rf"\1{table}\n\2",
            path.read_text(encoding="utf-8"),
        )
        for path, table in ((DOCS / "contract.md", contract()), (DOCS / "settings.md", settings()))
    }


if __name__ == "__main__":
    for path, text in current_pages().items():
        path.write_text(text, encoding="utf-8")
