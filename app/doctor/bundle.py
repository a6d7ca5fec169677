"""A zip file for support: the findings, the settings, the logs and the versions, with no secrets."""

import os
import platform
import re
import zipfile
from collections.abc import Collection
from importlib.metadata import requires, version
from pathlib import Path
from urllib.parse import quote

from app.paths import log_folder
from app.settings import Settings
from app.wiring import secrets_of
from datasource.problem import Problem


def write_bundle(path: Path, findings: str, settings: Settings | None) -> None:
    secrets = secrets_of(settings) if settings else set()
    files = {"doctor.txt": findings, "versions.txt": _versions()}
    if settings:
        # Rebuilt from what was understood, so the file's comments go nowhere.
        files["settings.json"] = settings.model_dump_json(indent=2, exclude_defaults=True)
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
