"""The system's MariaDB, run on a data folder of our own."""

import getpass
import os
import secrets
import shutil
from pathlib import Path

import sqlalchemy as sa

from datasource.sql.database import Database
from pipeline.servers.server import LOOPBACK, MissingProgram, Server, free_ports, run_to_end


def _program(name: str) -> str:
    # Debian puts the server in /usr/sbin, which is not on an ordinary user's PATH.
    found = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))
    if found is None:
        raise MissingProgram(f"MariaDB ({name}) is not installed.")
    return found


class MariaDbServer(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__("MariaDB", folder)
        (self.port,) = free_ports(1)
        # Other users of this machine can reach the port, so even a local server gets a password.
        self._password = secrets.token_hex(16)
        self._options = [
            "--no-defaults",
            f"--datadir={folder / 'data'}",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=64M",
        ]
        self._has_admin = False

    def admin(self, name: str | None = None) -> Database:
        return Database(
            sa.URL.create("mysql+pymysql", "admin", None, LOOPBACK, self.port, name), self._password
        )

    def start(self) -> None:
        super().start()
        if not self._has_admin:
            # The account named after the system user gets in through the socket, in our private folder.
            url = sa.URL.create(
                "mysql+pymysql", getpass.getuser(), query={"unix_socket": str(self.folder / "socket")}
            )
            with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
                connection.exec_driver_sql(
                    f"CREATE USER admin@'{LOOPBACK}' IDENTIFIED BY %s", (self._password,)
                )
                connection.exec_driver_sql(f"GRANT ALL ON *.* TO admin@'{LOOPBACK}' WITH GRANT OPTION")
            self._has_admin = True

    def _prepare(self) -> None:
        _program("mariadbd")
        run_to_end(
            [_program("mariadb-install-db"), *self._options, "--skip-test-db"], "create MariaDB's data folder"
        )

    def _command(self) -> list[str]:
        return [
            _program("mariadbd"),
            *self._options,
            f"--bind-address={LOOPBACK}",
            f"--port={self.port}",
            f"--socket={self.folder / 'socket'}",
            "--skip-name-resolve",
            "--character-set-server=utf8mb4",
            "--innodb-buffer-pool-size=512M",
            "--innodb-flush-log-at-trx-commit=2",
            "--max-connections=1000",
        ]

    def _ready_line(self) -> str:
        return "ready for connections"
