"""Flink in one JVM, running SQL files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.flink.files import LAUNCHER
from pipeline.lab.servers.jars import java_command
from pipeline.lab.servers.server import LOOPBACK, Server

FLINK_POM = Path(__file__).with_name("flink-pom.xml")

_ADDRESSES = (
    "rest.address",
    "rest.bind-address",
    "jobmanager.bind-host",
    "jobmanager.rpc.address",
    "taskmanager.bind-host",
    "taskmanager.host",
)
# As Flink's own scripts open them.
_OPENED = (
    "lang",
    "net",
    "io",
    "nio",
    "lang.reflect",
    "text",
    "time",
    "util",
    "util.concurrent",
    "util.concurrent.atomic",
)


class FlinkServer(Server):
    """When it is started again, each job carries on from its last checkpoint."""

    def __init__(self, folder: Path, jobs: Sequence[Path], secrets: Mapping[str, str]) -> None:
        super().__init__("Flink", folder, secrets)
        self._jobs = jobs

    def last_checkpoint(self, job: Path) -> Path | None:
        whole = (self.folder / "checkpoints" / job.stem).glob("*/chk-*/_metadata")
        return max(whole, key=lambda each: each.stat().st_mtime, default=None)

    def _prepare(self) -> None:
        (self.folder / "scratch").mkdir(exist_ok=True)

    def _command(self) -> list[str]:
        command = java_command(FLINK_POM, 4096, is_busy=True)
        command += [f"--add-opens=java.base/java.{each}=ALL-UNNAMED" for each in _OPENED]
        command += [
            f"-Djava.io.tmpdir={self.folder / 'scratch'}",
            "-Dsalesdeck.await=true",
            "-Dlog4j2.level=WARN",
            str(LAUNCHER),
        ]
        for job in self._jobs:
            settings = dict.fromkeys(_ADDRESSES, LOOPBACK) | {
                "rest.bind-port": "0",
                "taskmanager.memory.network.min": "128m",
                "taskmanager.memory.network.max": "128m",
                "execution.checkpointing.dir": (self.folder / "checkpoints" / job.stem).as_uri(),
            }
            if checkpoint := self.last_checkpoint(job):
                settings["execution.state-recovery.path"] = checkpoint.parent.as_uri()
            command += [*(f"{name}={value}" for name, value in settings.items()), str(job)]
        return command

    def _ready_line(self) -> str:
        return "The jobs are submitted."
