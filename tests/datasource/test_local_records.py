import sqlite3
from contextlib import closing

import pytest

from app.host.paths import default_settings, own_settings
from datasource.local.records import LocalRecords


@pytest.mark.parametrize("kept", [0, 100, 4200])
def test_a_file_damaged_by_a_power_cut_is_set_aside_whole(tmp_path, kept):
    path = tmp_path / "desk.sqlite"
    with closing(LocalRecords(path)) as records:
        for number in range(400):
            records.put("watch", f"store {number}", True)
    damaged = path.read_bytes()[:kept].ljust(path.stat().st_size, b"\0")
    path.write_bytes(damaged)
    with closing(LocalRecords(path)) as records:
        records.put("watch", "A", True)
        assert (records.all("watch", bool), records.set_aside.read_bytes()) == ({"A": True}, damaged)


def test_one_damaged_record_costs_no_other(tmp_path):
    with closing(LocalRecords(path := tmp_path / "desk.sqlite")) as records:
        records.put("watch", "A", True)
        with closing(sqlite3.connect(path, isolation_level=None)) as other:
            other.execute("INSERT INTO record VALUES ('watch', 'B', '{')")
        assert records.all("watch", bool) == {"A": True}


@pytest.mark.parametrize("damage", [b"", bytes(40), b"\xff\xfe"])
def test_a_damaged_pointer_to_the_settings_is_no_pointer(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    own_settings().parent.mkdir()
    own_settings().with_name("chosen-settings.txt").write_bytes(damage)
    assert default_settings() == own_settings()
