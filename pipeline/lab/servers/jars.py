"""Fetches the jars that a pom pins, once per user."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from pipeline.lab.servers.server import MissingProgram, run_to_end


def java_command(pom: Path, megabytes: int, *, is_busy: bool = False) -> list[str]:
    """A JVM that is not busy starts sooner, and leaves more of the machine, without the optimising
    compiler.
    """
    java = shutil.which("java")
    if java is None:
        raise MissingProgram("Java 17 or later is not installed.")
    tuning = ["-XX:+UseParallelGC"] if is_busy else ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    return [java, f"-Xmx{megabytes}m", *tuning, "-cp", str(fetch_jars(pom) / "*")]


def fetch_jars(pom: Path, say: Callable[[str], None] = lambda _news: None) -> Path:
    digest = hashlib.sha256(pom.read_bytes()).hexdigest()[:12]
    folder = user_cache_path("salesdeck") / "jars" / f"{pom.stem}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Two runs of Maven at once can damage its local repository.
    with FileLock(folder.parent / "lock"):
        if not folder.exists():
            _fetch(pom, folder, say)
    return folder


def _fetch(pom: Path, folder: Path, say: Callable[[str], None]) -> None:
    maven = shutil.which("mvn")
    if maven is None:
        raise MissingProgram("Maven (mvn) is not installed.")
    # Fetched aside and then renamed, so that an interrupted download is never taken for a whole one.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        own_pom, jars = shutil.copy(pom, scratch), Path(scratch, "jars")
        command = [
            maven,
            "--batch-mode",
            "--file",
            str(own_pom),
            "dependency:copy-dependencies",
            f"-DoutputDirectory={jars}",
        ]
        say(f"Fetching the jars of {pom.stem.removesuffix('-pom').capitalize()} through Maven…")

        def tell(line: str) -> None:
            if found := re.search(r"Downloaded from \S+ \S+/(\S+\.jar) \(([\d.]+ MB)", line):
                say(f"  {found[1]}, {found[2]}")

        run_to_end(command, f"fetch the jars in {pom.name}", tell)
        jars.rename(folder)
