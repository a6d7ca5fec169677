"""Every statement that the server ran for one account, from its own slow log."""

import re
import time
from contextlib import contextmanager
from dataclasses import dataclass

_ENTRY = re.compile(
    r"# User@Host: (\w+).*?Rows_sent: (\d+)\s+Rows_examined: (\d+).*?SET timestamp=(\d+);\n(.*?);\n",
    re.DOTALL,
)


@dataclass(frozen=True)
class Statement:
    second: int
    sent: int
    examined: int
    text: str


def log_everything(site):
    """Before the sessions of interest connect, since each copies these settings."""
    site.sql("SET GLOBAL slow_query_log = 1")
    site.sql("SET GLOBAL long_query_time = 0")


@contextmanager
def statements_of(site, user):
    path, found = site.folder / f"slow-{time.monotonic_ns()}.log", []
    site.sql("SET GLOBAL slow_query_log_file = %s", str(path))
    yield found
    site.sql("SET GLOBAL slow_query_log_file = %s", str(site.folder / "unwatched.log"))
    for account, sent, examined, second, text in _ENTRY.findall(path.read_text(errors="replace")):
        if account == user:
            found.append(Statement(int(second), int(sent), int(examined), text))
