"""Release 0.2.0, taken from git, to be timed in the same run."""

import io
import os
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT, COMMIT = Path(__file__).parents[2], "66bddc6"


@contextmanager
def checked_out():
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True, check=True).stdout
    with TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        yield folder


@contextmanager
def running(*arguments):
    """Python with those arguments, where `app` and the rest are the release's."""
    with checked_out() as folder, started(folder, arguments) as process:
        yield process


@contextmanager
def started(folder, arguments):
    command, env = [sys.executable, *map(str, arguments)], os.environ | {"PYTHONPATH": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def cpu_seconds(pid):
    """With its children's."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))
