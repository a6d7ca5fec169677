"""A zip file for support: the findings, the settings, the logs and the versions, with no secrets."""

import json
import os
import platform
import re
import zipfile
from collections.abc import Collection
from importlib.metadata import requires, version
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from app.paths import log_folder
from app.settings import Settings
from datasource.problem import Problem


def write_bundle(path: Path, findings: str, settings: Settings | None, secrets: Collection[str]) -> None:
    files = {"doctor.txt": findings, "versions.txt": _versions()}
    if settings:
        files["settings.json"] = _without_secrets(settings)
    for log in sorted(log_folder().glob("*.log*")):
        files[f"logs/{log.name}"] = log.read_text(encoding="utf-8", errors="replace")
    try:
        # Never over an existing file: a slip of the shell could name the settings.
        with (
            open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as bundle,
        ):
            for name, text in files.items():
                bundle.writestr(name, _scrubbed(text, secrets))
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}.") from None


def _without_secrets(settings: Settings) -> str:
    """Rebuilt from what was understood, so the file's comments go nowhere."""
    document = settings.model_dump(mode="json", exclude_defaults=True)
    for section in filter(
        None, (document.get("database"), document.get("standby_database"), *document.get("orders", ()))
    ):
        url = sa.make_url(section["url"])
        # A URL's options and a query's literals can hold credentials too.
        section["url"] = str(
            sa.URL.create(url.drivername, url.username, None, url.host, url.port, url.database)
        )
    mapped = [*document.get("indicators", {}).values(), *document.get("dimensions", {}).values()]
    for section in (*document.get("orders", ()), *mapped, document.get("switch", {})):
        for name in {"query", "mark_query", "stock_query", "standby_query"} & section.keys():
            section[name] = "(left out)"
    return json.dumps(document, indent=2, ensure_ascii=False)


def _scrubbed(text: str, secrets: Collection[str]) -> str:
    """Nothing should have logged a password, but a skipped record could hold anything."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***").replace(quote(secret, safe=""), "***")
    return text


def _versions() -> str:
    names = sorted({"salesdeck", *(re.split(r"[^\w-]", each)[0] for each in requires("salesdeck") or ())})
    return "\n".join(
        [
            platform.platform(),
            f"Python {platform.python_version()}",
            *(f"{name} {version(name)}" for name in names),
        ]
    )
