"""Fetches the jars that a pom pins, once per user."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from pipeline.servers.server import MissingProgram, run_to_end


def fetch_jars(pom: Path) -> Path:
    digest = hashlib.sha256(pom.read_bytes()).hexdigest()[:12]
    folder = user_cache_path("salesdeck") / "jars" / f"{pom.stem}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Two runs of Maven at once can damage its local repository.
    with FileLock(folder.parent / "lock"):
        if not folder.exists():
            _fetch(pom, folder)
    return folder


def _fetch(pom: Path, folder: Path) -> None:
    maven = shutil.which("mvn")
    if maven is None:
        raise MissingProgram("Maven (mvn) is not installed.")
    # Fetched aside and then renamed, so that an interrupted download is never taken for a whole one.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        own_pom, jars = shutil.copy(pom, scratch), Path(scratch, "jars")
        goal = ["dependency:copy-dependencies", f"-DoutputDirectory={jars}"]
        run_to_end(
            [maven, "--batch-mode", "--quiet", "--file", str(own_pom), *goal], f"fetch the jars in {pom.name}"
        )
        jars.rename(folder)
