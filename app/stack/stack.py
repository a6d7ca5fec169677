"""MariaDB, Kafka, Connect, Flink and the standby job, on loopback, set up as a user's own would be."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
import tomlkit

from app.host.paths import own_command
from app.operations.pipeline import write_pipeline
from app.operations.schema import apply_schema
from app.settings.file import load_settings
from app.settings.schema import Settings
from app.settings.wiring import naming_of, shape_of
from datasource.problem import Problem
from pipeline.flink.files import orders_schema
from pipeline.lab.servers.connect import CONNECT_POM, ConnectServer
from pipeline.lab.servers.flink import FLINK_POM, FlinkServer
from pipeline.lab.servers.jars import fetch_jars
from pipeline.lab.servers.kafka import KAFKA_POM, KafkaServer
from pipeline.lab.servers.mariadb import MariaDbServer
from pipeline.lab.servers.server import LOOPBACK, Server

RESULTS = "sales"
# It has no password, since none may be written down. All that it can reach is simulated.
_BOARD_ACCOUNT = "stack_board"
_BOARD_GRANTS = (
    "SELECT ON sales.*",
    "UPDATE ON sales.link_switch",
    "INSERT ON sales.link_switch_log",
    "INSERT ON sales.store_note",
    "INSERT, UPDATE ON sales.board_screen_own",
)
_BINLOG = (
    "--log-bin=binlog",
    "--binlog-format=ROW",
    "--server-id=1",
    "--event-scheduler=ON",
    "--innodb-flush-log-at-trx-commit=2",
)


class _StandbyJob(Server):
    def __init__(self, folder: Path, config: Path, secrets: Mapping[str, str]) -> None:
        super().__init__("The standby job", folder, {**secrets, "XDG_STATE_HOME": str(folder)})
        self._config = config

    def _prepare(self) -> None:
        pass

    def _command(self) -> list[str]:
        return [*own_command(), "standby", "--config", str(self._config)]

    def _ready_line(self) -> str:
        return "This copy is the leader."


class Stack:
    def __init__(
        self,
        folder: Path,
        sections: Mapping[str, Any],
        systems: Sequence[str] = ("pos",),
        say: Callable[[str], None] = lambda _news: None,
        make_database: Callable[[Path, Sequence[str]], MariaDbServer] = MariaDbServer,
        own: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        """`sections` are settings, with at least [business]. Each order system is a database of that name.

        Those with settings of their `own` are left empty.
        """
        self._own = own or {}
        self._folder, self._systems, self._say = folder, systems, say
        self.database, self.kafka = make_database(folder / "database", _BINLOG), KafkaServer(folder / "kafka")
        self.config = folder / "board.toml"
        self.job_config = folder / "jobs.toml"
        self.files = folder / "pipeline"
        password = self.database.password.reveal()
        self._secrets = {
            f"SALESDECK_{each}__PASSWORD": password
            for each in ("DATABASE", *(f"ORDERS__{name.upper()}" for name in systems))
        }
        common = {**sections, "kafka": {"bootstrap_servers": self.kafka.bootstrap_servers}}
        self.config.write_text(
            tomlkit.dumps(
                common
                | {"database": {"url": self._url(_BOARD_ACCOUNT, RESULTS)}, "cache": {"enabled": False}}
            ),
            encoding="utf-8",
        )
        orders = [
            {
                "name": each,
                "url": self._url("admin", each),
            }
            | dict(
                self._own.get(each, {"stock_query": "SELECT sku, warehouse, on_hand, counted_at FROM stock"})
            )
            for each in systems
        ]
        self.job_config.write_text(
            tomlkit.dumps(
                {"pipeline": {}}
                | common
                | {"database": {"url": self._url("admin", RESULTS)}, "orders": orders}
            ),
            encoding="utf-8",
        )
        self.connect = ConnectServer(
            folder / "connect",
            self.kafka.bootstrap_servers,
            [self.files / f"connector-{each}.json" for each in systems],
            self._secrets,
        )
        self.flink = FlinkServer(
            folder / "flink", [self.files / "topics.sql", self.files / "tables.sql"], self._secrets
        )
        self.standby = _StandbyJob(folder / "standby", self.job_config, self._secrets)
        self.servers: dict[str, Server] = {
            "database": self.database,
            "kafka": self.kafka,
            "connect": self.connect,
            "flink": self.flink,
            "standby": self.standby,
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for server in reversed(self.servers.values()):
            server.kill()

    @property
    def settings(self) -> Settings:
        return load_settings(self.job_config)

    @contextmanager
    def _own_passwords(self) -> Iterator[None]:
        """Whatever the user has exported is for their own servers."""
        theirs = {name: os.environ[name] for name in self._secrets if name in os.environ}
        os.environ.update(self._secrets)
        try:
            yield
        finally:
            for name in self._secrets:
                del os.environ[name]
            os.environ.update(theirs)

    def engine(self, name: str | None) -> sa.Engine:
        admin = self.database.admin(name)
        return sa.create_engine(
            admin.url.set(password=self.database.password.reveal(), query={"charset": "utf8mb4"}),
            poolclass=sa.NullPool,
        )

    def start_servers(self) -> None:
        """After this the databases and topics exist, and are empty."""
        for pom in (KAFKA_POM, CONNECT_POM, FLINK_POM):
            fetch_jars(pom, self._say)
        self._start(self.database, self.kafka)
        with self.engine(None).begin() as connection:
            for name in (RESULTS, *self._systems):
                connection.exec_driver_sql(f"CREATE DATABASE {name}")
        for name in (each for each in self._systems if each not in self._own):
            with self.engine(name).begin() as connection:
                for statement in filter(
                    str.strip,
                    re.split(
                        r"(?m);$", orders_schema(shape_of(self.settings), naming_of(self.settings).as_written)
                    ),
                ):
                    connection.exec_driver_sql(statement)
        with self._own_passwords():
            list(apply_schema(self.settings))
        with self.engine(RESULTS).begin() as connection:
            connection.exec_driver_sql(f"CREATE USER {_BOARD_ACCOUNT}@'{LOOPBACK}'")
            for grant in _BOARD_GRANTS:
                connection.exec_driver_sql(f"GRANT {grant} TO {_BOARD_ACCOUNT}@'{LOOPBACK}'")
        list(write_pipeline(self.settings, self.files))

    def start_jobs(self) -> None:
        self._start(self.connect, self.flink)

    def await_beats(self, seconds: float, most_age: int) -> None:
        """Until every channel has a heartbeat, through Flink, that is under `most_age` seconds old."""
        with self.engine(None).connect() as connection:
            named = " UNION ".join(
                f"SELECT DISTINCT channel FROM {each}.order_heartbeat" for each in self._systems
            )
            channels = len(connection.exec_driver_sql(named).all())
        deadline = time.monotonic() + seconds
        fresh = f"SELECT COUNT(*) FROM heartbeat WHERE beat_at > (UNIX_TIMESTAMP() - {most_age}) * 1000"
        while time.monotonic() < deadline and self.flink.is_running:
            with self.engine(RESULTS).connect() as connection:
                if connection.exec_driver_sql(fresh).scalar() == channels:
                    return
            time.sleep(0.2)
        raise Problem(f"No heartbeat came through Flink:\n{self.flink.said[-2000:]}")

    def _start(self, *servers: Server) -> None:
        self._say(f"Starting {' and '.join(each.name for each in servers)}…")
        pool = ThreadPoolExecutor()
        try:
            list(pool.map(lambda each: each.start(), servers))
        finally:
            # On Ctrl-C, waiting here would keep the servers from being ended.
            pool.shutdown(wait=False)

    def _url(self, user: str, name: str) -> str:
        return f"mysql+pymysql://{user}@{LOOPBACK}:{self.database.port}/{name}"
