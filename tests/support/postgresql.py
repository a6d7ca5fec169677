"""A PostgreSQL of our own, as an order system."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

from pipeline.lab.servers.server import LOOPBACK, MissingProgram, Server, free_ports, run_to_end

PASSWORD = "pg-secret-9"


def _program(name):
    # Debian keeps these off the PATH.
    folders = [os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    if (found := shutil.which(name, path=os.pathsep.join(folders))) is None:
        raise MissingProgram(f"PostgreSQL ({name}) is not installed.")
    # It will not run as root.
    return ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] * _is_root() + [found]


def _is_root():
    return hasattr(os, "geteuid") and os.geteuid() == 0


class PostgreSqlServer(Server):
    def __init__(self, certificate):
        # Another user could not reach into pytest's own folder.
        super().__init__("PostgreSQL", Path(tempfile.mkdtemp(prefix="salesdeck-pg-")))
        (self.port,), self._certificate = free_ports(1), certificate

    def __exit__(self, *_):
        if self.is_running:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()
        shutil.rmtree(self.folder)

    def _prepare(self):
        password, key = self.folder / "password", self.folder / "server.pem"
        password.write_text(PASSWORD)
        key.write_bytes(self._certificate.read_bytes())
        key.chmod(0o600)
        for each in (self.folder, password, key) * _is_root():
            shutil.chown(each, "nobody")
        options = ["-U", "admin", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C", "--no-sync"]
        run_to_end(
            [*_program("initdb"), "-D", str(self.folder / "data"), f"--pwfile={password}", *options],
            "create PostgreSQL's data folder",
        )

    def _command(self):
        settings = {
            "listen_addresses": LOOPBACK,
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "off",
            "wal_level": "logical",
            # Unlike any business zone in the tests.
            "timezone": "America/Phoenix",
            "ssl": "on",
            "ssl_cert_file": self.folder / "server.pem",
            "ssl_key_file": self.folder / "server.pem",
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        return [*_program("postgres"), "-D", str(self.folder / "data"), *options]

    def _ready_line(self):
        return "ready to accept connections"
