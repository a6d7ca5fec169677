"""The system's MariaDB, or an Oracle MySQL, run on a data folder of our own."""

import getpass
import os
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

import sqlalchemy as sa

from datasource.connections.database import Database
from datasource.secret import Secret
from pipeline.lab.servers.server import LOOPBACK, MissingProgram, Server, free_ports, run_to_end


def _program(name: str) -> str:
    # Debian puts the server in /usr/sbin, which is not on an ordinary user's PATH.
    found = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))
    if found is None:
        raise MissingProgram(f"MariaDB ({name}) is not installed.")
    return found


class MariaDbServer(Server):
    def __init__(self, folder: Path, options: Sequence[str] = ()) -> None:
        super().__init__("MariaDB", folder)
        (self.port,) = free_ports(1)
        # Other users of this machine can reach the port, so even a local server gets a password.
        self.password = Secret(secrets.token_hex(16))
        self._basics = ["--no-defaults", f"--datadir={folder / 'data'}", f"--user={getpass.getuser()}"]
        # A server that starts removes the temporary tables that it finds, even another's.
        self._basics.append(f"--tmpdir={folder}")
        self._options = list(options)
        self._has_admin = False

    def admin(self, name: str | None = None) -> Database:
        return Database(
            sa.URL.create("mysql+pymysql", "admin", None, LOOPBACK, self.port, name), self.password
        )

    def start(self) -> None:
        super().start()
        if not self._has_admin:
            # The first account gets in only through the socket, in our private folder.
            url = sa.URL.create(
                "mysql+pymysql", self._first_account(), query={"unix_socket": str(self.folder / "socket")}
            )
            with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
                connection.exec_driver_sql(
                    f"CREATE USER admin@'{LOOPBACK}' IDENTIFIED BY %s", (self.password.reveal(),)
                )
                connection.exec_driver_sql(f"GRANT ALL ON *.* TO admin@'{LOOPBACK}' WITH GRANT OPTION")
            self._has_admin = True

    def _first_account(self) -> str:
        return getpass.getuser()

    def _server(self) -> list[str]:
        return [_program("mariadbd"), *self._basics]

    def _prepare(self) -> None:
        _program("mariadbd")
        run_to_end(
            [_program("mariadb-install-db"), *self._basics, "--skip-test-db"], "create MariaDB's data folder"
        )

    def _command(self) -> list[str]:
        return [
            *self._server(),
            f"--bind-address={LOOPBACK}",
            f"--port={self.port}",
            f"--socket={self.folder / 'socket'}",
            "--skip-name-resolve",
            "--character-set-server=utf8mb4",
            "--innodb-buffer-pool-size=512M",
            "--max-connections=1000",
            *self._options,
        ]

    def _ready_line(self) -> str:
        return "ready for connections"
