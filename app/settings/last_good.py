"""A copy of the settings that last opened a window, for when the file is mistyped or out of reach."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from app.export.saving import write_whole
from app.host.paths import default_settings, records_file
from app.settings.schema import Settings
from datasource.problem import Problem

# A board does not use these, and they may hold secrets.
_LEFT_OUT = ("orders", "alerts")


def keep_copy(config: Path | None, text: str, settings: Settings) -> None:
    """It holds no secret. So there is none of settings with a query, whose literals could be one."""
    document = {name: value for name, value in tomllib.loads(text).items() if name not in _LEFT_OUT}
    for name, section in document.items():
        if "url" in section:
            section["url"] = repr(getattr(settings, name).url)
    # A read-only home must not keep a board from starting.
    with suppress(OSError, Problem):
        path = _copy_of(config)
        if _has_query(document):
            path.unlink(missing_ok=True)
        elif (copy := tomlkit.dumps(document)) != read_copy(config):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(path, copy.encode(), is_private=True)


def read_copy(config: Path | None) -> str | None:
    try:
        return _copy_of(config).read_text(encoding="utf-8")
    except (OSError, UnicodeError):
        return None


def _copy_of(config: Path | None) -> Path:
    return records_file("settings", str((config or default_settings()).absolute())).with_suffix(".toml")


def _has_query(table: dict[str, Any]) -> bool:
    return any(
        name.endswith("query") or (isinstance(value, dict) and _has_query(value))
        for name, value in table.items()
    )
