"""A one-node Apache Kafka in KRaft mode."""

import base64
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.lab.servers.jars import java_command
from pipeline.lab.servers.server import LOOPBACK, Server, free_ports, run_to_end

KAFKA_POM = Path(__file__).with_name("kafka-pom.xml")


@dataclass(frozen=True)
class Listener:
    name: str
    protocol: str
    port: int
    # The port that clients are told to use, if something stands in between.
    advertised_port: int | None = None


class KafkaServer(Server):
    def __init__(
        self,
        folder: Path,
        listeners: Sequence[Listener] = (),
        settings: Mapping[str, object] | None = None,
        format_arguments: Sequence[str] = (),
    ) -> None:
        super().__init__("Kafka", folder)
        self._listeners = listeners
        self._more_settings = settings or {}
        self._format_arguments = format_arguments
        self.port, self._controller_port = free_ports(2)
        self.bootstrap_servers = f"{LOOPBACK}:{self.port}"
        self._properties = folder / "server.properties"
        self._java: list[str] = []

    def _settings(self) -> Mapping[str, object]:
        controller = f"{LOOPBACK}:{self._controller_port}"
        listeners = [
            Listener("PLAINTEXT", "PLAINTEXT", self.port),
            Listener("CONTROLLER", "PLAINTEXT", self._controller_port),
            *self._listeners,
        ]
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": ",".join(f"{each.name}://{LOOPBACK}:{each.port}" for each in listeners),
            "advertised.listeners": ",".join(
                f"{each.name}://{LOOPBACK}:{each.advertised_port or each.port}" for each in listeners
            ),
            "listener.security.protocol.map": ",".join(f"{each.name}:{each.protocol}" for each in listeners),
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
            **self._more_settings,
        }

    def _prepare(self) -> None:
        self._java = java_command(KAFKA_POM, 768)
        self._properties.write_text("".join(f"{name}={value}\n" for name, value in self._settings().items()))
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        arguments = ["format", f"--cluster-id={cluster}", "--config", str(self._properties), "--standalone"]
        run_to_end(
            [*self._java, "kafka.tools.StorageTool", *arguments, *self._format_arguments],
            "format Kafka's storage",
        )

    def _command(self) -> list[str]:
        return [*self._java, "-Dlog4j2.level=INFO", "kafka.Kafka", str(self._properties)]

    def _ready_line(self) -> str:
        return "Kafka Server started"
