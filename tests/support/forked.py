"""Runs `salesdeck` in a process that has its imports done already, which is most of a small report's time."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

CAN_FORK = sys.platform != "win32"
multiprocessing.set_forkserver_preload(
    ["app.cli.commands", "app.report.run", "app.boards.files", "typer.rich_utils"]
)


def run_forked(arguments, env):
    with TemporaryDirectory() as folder:
        streams = [Path(folder, each) for each in ("out", "err")]
        process = multiprocessing.get_context("forkserver").Process(
            target=_run, args=(arguments, env, streams), daemon=True
        )
        process.start()
        process.join(60)
        status = process.exitcode
        process.kill()
        return subprocess.CompletedProcess(arguments, status, *(each.read_text("utf-8") for each in streams))


def _run(arguments, env, streams):
    from app.cli.main import main

    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["salesdeck", *arguments]
    main()
