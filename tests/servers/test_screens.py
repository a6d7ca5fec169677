import asyncio
import json
import subprocess
from contextlib import closing
from urllib.request import urlopen

import pymysql
import pytest

from app.boards.live import live_session
from indicators.model.query import Query
from pipeline.lab.servers.server import free_ports
from tests.servers.test_notes import until
from tests.support.feeder import Feeder
from tests.support.processes import COMMAND, Job, eventually, salesdeck
from tests.support.webhooks import Webhooks


def test_screens_report_in_are_read_back_by_a_switch_and_a_dead_wall_is_told_of(database_site, monkeypatch):
    site = database_site
    site.create_orders()
    site.create_schema()
    feeder = Feeder(site)
    feeder.put(["tables", "standby"], "A", "100")
    feeder.flush()
    user, (port,) = site.documented_account("board"), free_ports(1)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setenv("SALESDECK_SCREEN_NAME", "lobby")
    command = [
        *COMMAND,
        "show",
        "--config",
        str(site.config({"database": {"url": site.url(user)}})),
        "--metrics-port",
        str(port),
    ]
    site.sql(
        "INSERT INTO board_screen (account, name, is_wall, state, route, seen_at) "
        "VALUES ('other', 'atrium', 1, 'live', 'tables', UNIX_TIMESTAMP() * 1000 - 60000)"
    )

    def listed():
        found = json.loads(salesdeck("screens", "--config", site.config(), "--format", "json").stdout)
        return [(each["name"], each["route"], each["state"], each["total"]) for each in found]

    with Webhooks() as hooks, subprocess.Popen(command, stderr=subprocess.DEVNULL) as window:
        try:
            alerts = {
                "alerts": [{"name": "it", "about": "support", "url": f"json://{hooks.address}/it"}],
                "alerting": {"confirm_after": 0},
            }
            with Job(site.config(alerts | {"orders": None}), "alert"):
                eventually(lambda: any("The wall atrium has been dark" in each for each in hooks.lines("it")))
            eventually(
                lambda: listed() == [("atrium", "tables", "silent", None), ("lobby", "tables", "live", "100")]
            )
            with urlopen(f"http://127.0.0.1:{port}/metrics") as answer:
                assert b'salesdeck_route{route="tables"} 1.0' in answer.read()
            said = salesdeck(
                "switch", "standby", "--reason", "drill", "--yes", "--config", site.config()
            ).stdout
            assert "1 of 2 screens on the standby. Not on it: atrium (silent)." in said
        finally:
            window.terminate()
    assert listed()[1][2] == "off"

    database = {"host": "127.0.0.1", "port": site.mariadb.port, "database": site.name, "autocommit": True}
    with closing(
        pymysql.connect(user=user, password=site.mariadb.password.reveal(), **database)
    ) as connection:
        run, row = (
            connection.cursor().execute,
            "INTO board_screen_own (account, name, state, seen_at) VALUES ('other', '{}', 'live', 1)",
        )
        assert not run("UPDATE board_screen_own SET state = 'live' WHERE name = 'atrium'")
        for statement in (
            "INSERT " + row.format("new"),
            "REPLACE " + row.format("atrium"),
            "INSERT " + row.format("atrium") + " ON DUPLICATE KEY UPDATE seen_at = 1",
            "INSERT " + row.format("atrium") + f" ON DUPLICATE KEY UPDATE account = '{user}'",
            "UPDATE board_screen SET seen_at = 1",
        ):
            with pytest.raises(pymysql.MySQLError):
                run(statement)
    assert listed()[0] == ("atrium", "tables", "silent", None)


def test_a_settled_board_holds_one_connection_and_doctor_counts_them(database_site):
    site = database_site
    site.create_schema()
    feeder = Feeder(site)
    feeder.put(["tables"], "A", "100")
    feeder.flush()
    user = site.documented_account("board")

    async def run(session):
        async with session.running():
            await until(session, lambda now: now.status.is_settled)
            counts = []
            for _ in range(30):
                await asyncio.sleep(0.2)
                session.snapshot()
                counts += site.sql(
                    "SELECT COUNT(*) FROM information_schema.processlist WHERE user = %s", user
                )[0]
            assert set(counts[8:]) == {1}

    asyncio.run(run(live_session(site.config({"database": {"url": site.url(user)}}), Query())))
    rows = ", ".join(f"('a', 's{each}', 'live', UNIX_TIMESTAMP() * 1000 + 60000)" for each in range(1000))
    site.sql(f"INSERT INTO board_screen (account, name, state, seen_at) VALUES {rows}")
    found = json.loads(salesdeck("doctor", "--config", site.config(), "--format", "json").stdout)
    (budget,) = (each for each in found["findings"] if each["hop"] == "budget")
    assert (found["ok"], budget["verdict"]) == (False, "FAIL")
    assert "1000 screens report in" in budget["text"]
