"""What the first release wrote, kept in tests/data/first_release, still opens whole."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from app.alerts.alarms import Alarm
from app.alerts.outbox import Outbox
from app.settings.file import load_settings
from app.settings.wiring import business_of
from datasource.local.preferences import Preferences
from datasource.local.records import LocalRecords
from indicators.details.members import Segment
from indicators.model.dimensions import Scope
from tests.support.books import DAY, Books
from tests.support.feeder import Feeder
from tests.support.processes import report

WRITTEN = Path(__file__).parents[1] / "data" / "first_release"


def records(name, folder):
    with closing(sqlite3.connect(folder / name)) as database:
        database.executescript((WRITTEN / f"{name}.sql").read_text(encoding="utf-8"))
    return closing(LocalRecords(folder / name))


def test_its_tables_are_read_before_an_upgrade_and_only_added_to_by_one(database_site):
    site = database_site
    columns = "SELECT table_name, column_name, column_type FROM information_schema.columns"
    for statement in filter(
        str.strip, re.split(r"(?m);$", (WRITTEN / "tables.sql").read_text(encoding="utf-8"))
    ):
        site.sql(statement)
    site.sql(
        "INSERT INTO store_hour (hour, store_id, channel, sales, refunds) VALUES (%s, 'A', 'store', 9, 2)",
        site.hour(9),
    )
    Feeder(site, ["tables"]).flush()
    site.sections["measures.cost"] = {"kind": "money"}
    before = site.sql(f"{columns} WHERE table_schema = DATABASE()")
    total = report("--config", site.config())["total"]
    assert (total["net"], total["measures"]) == ("7", {"cost": None})
    assert "Added column cost to table store_hour." in site.create_schema()
    assert set(before) < set(site.sql(f"{columns} WHERE table_schema = DATABASE()"))
    assert report("--config", site.config())["total"] == total


def test_its_settings_load():
    business = business_of(load_settings(WRITTEN / "settings.toml"))
    assert (str(business.calendar.zone), business.campaign_on(DAY).name) == ("Asia/Shanghai", "Double 11")


def test_its_desk_records_open(tmp_path):
    with records("desk", tmp_path) as kept:
        desk = Preferences(SimpleNamespace(sql=None), kept)
        state = desk.state(Books().snapshot(), is_attended=False)
        assert (desk.remembered_scope, desk.remembered_window) == (
            Scope("华东", "tmall"),
            (b"\x01\xd9", "stores"),
        )
        assert desk.segments == {"Lapsed": Segment(tier="Gold", quiet_at_least=30)}
    assert (state.watched, list(state.snoozed_until), state.notifies) == ({"A"}, ["B"], False)
    assert (state.notes["A"].text, state.notes["A"].is_handled) == ("Till is back", True)


def test_an_alert_that_it_sent_is_not_sent_again_and_is_cleared(tmp_path):
    alarm = Alarm("store A", "low", "stores", "A is low", "A is back", frozenset(["华东"]), DAY)
    destination = SimpleNamespace(name="east", wants=lambda _alarm: True)
    with records("alerts", tmp_path) as kept:
        outbox = Outbox(destination, kept, 0)
        assert (
            outbox.due(SimpleNamespace(day=DAY, raised={alarm.key: alarm}, is_clear=lambda _: False), 0)
            is None
        )
        assert outbox.due(SimpleNamespace(day=DAY, raised={}, is_clear=lambda _: True), 0).lines == [
            "A is back"
        ]
