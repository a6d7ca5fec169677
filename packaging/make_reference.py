"""Writes the generated tables of docs/contract.md: `uv run python packaging/make_reference.py`."""

import re
from pathlib import Path

from indicators.contract import WITH_DETAILS

PAGE = Path(__file__).parent.parent / "docs" / "contract.md"


def tables() -> str:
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


def current_page() -> str:
    page = PAGE.read_text(encoding="utf-8")
    return re.sub(r"(?s)(<!-- generated .*?-->\n).*?(<!-- end -->)", rf"\1{tables()}\n\2", page)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
