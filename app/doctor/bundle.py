"""A zip file for support: the findings, the settings, the logs and the versions, with no secrets."""

import os
import platform
import re
import zipfile
from importlib.metadata import distributions, requires
from pathlib import Path

from app.host.paths import log_folder
from app.settings.schema import Settings
from app.settings.wiring import look_up_secrets
from datasource.problem import Problem
from datasource.secret import scrubbed


def write_bundle(path: Path, findings: str, settings: Settings | None) -> None:
    files = {"doctor.txt": findings, "versions.txt": _versions()}
    if settings:
        look_up_secrets(settings)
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
                # A skipped record, which the logs quote, could hold anything.
                bundle.writestr(name, scrubbed(text))
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}.") from None


def _versions() -> str:
    names = {"salesdeck", *(re.split(r"[^\w-]", each)[0] for each in requires("salesdeck") or ())}
    return "\n".join(
        [
            platform.platform(),
            f"Python {platform.python_version()}",
            *(f"{name} {each.version}" for name in sorted(names) for each in distributions(name=name)),
        ]
    )
