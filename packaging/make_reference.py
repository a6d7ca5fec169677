"""Writes the generated tables of the references in docs/: `uv run python packaging/make_reference.py`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from app.settings.schema import Settings
from indicators.model.contract import WITH_DETAILS

DOCS = Path(__file__).parent.parent / "docs"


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


def _spelled(name: str, field: FieldInfo) -> str:
    if field.is_required():
        return f"**`{name}`**"
    is_unset = field.default in (None, (), {})
    return f"`{name}`" if is_unset else f"`{name} = {json.dumps(field.default, default=int)}`"


def _sections(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        if section := _section_in(field):
            heading = {"[]": f"[[{prefix}{name}]]", "{}": f"[{name}.NAME]"}.get(
                str(field.default), f"[{prefix}{name}]"
            )
            own = [_spelled(*each) for each in section.model_fields.items() if not _section_in(each[1])]
            yield f"| `{heading}` | {', '.join(own)} |"
            yield from _sections(section, f"{name}.")


def settings() -> str:
    return "\n".join(
        ["| Section | Settings (**required**), with their defaults |", "|---|---|", *_sections(Settings)]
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
