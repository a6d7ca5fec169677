"""The whole chain, with each part on the account that the manual gives it."""

import tomllib
from contextlib import contextmanager

from app.operations.pipeline import write_pipeline
from app.settings.file import parse_settings
from app.stack.stack import Stack
from pipeline.lab.servers.server import MissingProgram
from tests.support.pos import Pos, zone_at_noon
from tests.support.servers import database_server, unavailable
from tests.support.site import documented_grants, toml

STALE_AFTER = 6


@contextmanager
def running(folder, monkeypatch, systems, zone=None, more=(), **pipeline):
    zone = zone or zone_at_noon()
    sections = {
        "business": {"time_zone": zone.key},
        "failover": {"stale_after": STALE_AFTER, "failback_after": 3, "start_after": 2},
        "standby": {"scan_every": 0.3},
        "pipeline": {"partitions": 3, "parallelism": 2, **pipeline},
        **dict(more),
    }
    with Stack(folder, sections, systems, make_database=database_server) as stack:
        monkeypatch.setenv("SALESDECK_DATABASE__PASSWORD", "for the user's own server")
        try:
            stack.start_servers()
        except MissingProgram as missing:
            unavailable(str(missing))
        monkeypatch.delenv("SALESDECK_DATABASE__PASSWORD")
        with stack.engine(None).begin() as connection:
            for user in ("debezium", "flink", "standby", "scan"):
                password = stack.database.password.reveal()
                connection.exec_driver_sql(f"CREATE USER {user}@'127.0.0.1' IDENTIFIED BY %s", (password,))
                for grant in {
                    each.replace("pos.", f"{name}.") for each in documented_grants(user) for name in systems
                }:
                    connection.exec_driver_sql(f"GRANT {grant} TO {user}@'127.0.0.1'")
        write_jobs(stack)
        yield stack, Pos(stack, zone, systems)


def write_jobs(stack, **orders):
    def settings(results, reader):
        sections = tomllib.loads(stack.job_config.read_text(encoding="utf-8"))
        for section, user in (
            (sections["database"], results),
            *((each, reader) for each in sections["orders"]),
        ):
            section["url"] = f"mysql://{user}@{section['url'].partition('@')[2]}"
        return toml(sections | {"orders": [each | orders for each in sections["orders"]]})

    list(write_pipeline(parse_settings(settings("flink", "debezium"), None), stack.files, overwrite=True))
    stack.job_config.write_text(settings("standby", "scan"), encoding="utf-8")
