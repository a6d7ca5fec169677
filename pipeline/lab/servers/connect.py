"""One Kafka Connect worker, with Debezium."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.lab.servers.jars import java_command
from pipeline.lab.servers.server import LOOPBACK, Server, free_ports

CONNECT_POM = Path(__file__).with_name("connect-pom.xml")


class ConnectServer(Server):
    def __init__(
        self, folder: Path, bootstrap_servers: str, connectors: Sequence[Path], secrets: Mapping[str, str]
    ) -> None:
        super().__init__("Kafka Connect", folder, secrets)
        self._bootstrap_servers, self._connectors = bootstrap_servers, connectors
        self._properties = folder / "worker.properties"
        self.offsets = folder / "offsets"

    def _prepare(self) -> None:
        settings = {
            "bootstrap.servers": self._bootstrap_servers,
            "listeners": f"http://{LOOPBACK}:{free_ports(1)[0]}",
            "key.converter": "org.apache.kafka.connect.json.JsonConverter",
            "value.converter": "org.apache.kafka.connect.json.JsonConverter",
            "offset.storage.file.filename": self.offsets.as_posix(),
            "offset.flush.interval.ms": 10_000,
            "plugin.discovery": "service_load",
            "config.providers": "env",
            "config.providers.env.class": "org.apache.kafka.common.config.provider.EnvVarConfigProvider",
            "config.providers.env.param.allowlist.pattern": "SALESDECK_.*",
        }
        self._properties.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))

    def _command(self) -> list[str]:
        return [
            *java_command(CONNECT_POM, 768),
            "-Dlog4j2.level=INFO",
            "org.apache.kafka.connect.cli.ConnectStandalone",
            str(self._properties),
            *map(str, self._connectors),
        ]

    def _ready_line(self) -> str:
        is_mysql = any("MySqlConnector" in each.read_text(encoding="utf-8") for each in self._connectors)
        return "Connected to binlog" if is_mysql else "Processing messages"
