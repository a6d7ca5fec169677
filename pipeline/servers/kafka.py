"""A one-node Apache Kafka in KRaft mode."""

import base64
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

from pipeline.servers.jars import fetch_jars
from pipeline.servers.server import LOOPBACK, MissingProgram, Server, free_ports, run_to_end

_POM = Path(__file__).with_name("kafka-pom.xml")


class KafkaServer(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__("Kafka", folder)
        self.port, self._controller_port = free_ports(2)
        self.bootstrap_servers = f"{LOOPBACK}:{self.port}"
        self._properties = folder / "server.properties"
        self._java: list[str] = []

    def _settings(self) -> Mapping[str, object]:
        controller = f"{LOOPBACK}:{self._controller_port}"
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": f"PLAINTEXT://{self.bootstrap_servers},CONTROLLER://{controller}",
            "advertised.listeners": f"PLAINTEXT://{self.bootstrap_servers},CONTROLLER://{controller}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.bootstrap.servers": controller,
            "log.dirs": (self.folder / "data").as_posix(),
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "log.cleaner.dedupe.buffer.size": 32 << 20,
            # A killed broker may register again only once its old session has lapsed.
            "broker.session.timeout.ms": 4000,
            "broker.heartbeat.interval.ms": 500,
        }

    def _prepare(self) -> None:
        java = shutil.which("java")
        if java is None:
            raise MissingProgram("Java 17 or later is not installed.")
        self._java = [
            java,
            "-Xmx768m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            str(fetch_jars(_POM) / "*"),
        ]
        self._properties.write_text("".join(f"{name}={value}\n" for name, value in self._settings().items()))
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        arguments = ["format", f"--cluster-id={cluster}", "--config", str(self._properties), "--standalone"]
        run_to_end([*self._java, "kafka.tools.StorageTool", *arguments], "format Kafka's storage")

    def _command(self) -> list[str]:
        return [*self._java, "-Dlog4j2.level=INFO", "kafka.Kafka", str(self._properties)]

    def _ready_line(self) -> str:
        return "Kafka Server started"
