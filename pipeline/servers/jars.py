"""Fetches the jars that a pom pins, once per user."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from pipeline.servers.server import MissingProgram, run_to_end


def fetch_jars(pom: Path) -> Path:
    digest = hashlib.sha256(pom.read_bytes()).hexdigest()[:12]
    folder = user_cache_path("salesdeck") / "jars" / f"{pom.stem}-{digest}"
    if not folder.exists():
        maven = shutil.which("mvn")
        if maven is None:
            raise MissingProgram("Maven (mvn) is not installed.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Fetched aside and then renamed, so that an interrupted download is never taken for a whole one.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            own_pom, jars = shutil.copy(pom, scratch), Path(scratch, "jars")
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={jars}"]
            run_to_end(
                [maven, "--batch-mode", "--quiet", "--file", str(own_pom), *goal],
                f"fetch the jars in {pom.name}",
            )
            if not folder.exists():
                jars.rename(folder)
    return folder
