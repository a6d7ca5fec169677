from datetime import date, time

import pytest

from app.settings.file import load_settings
from app.settings.wiring import source_of
from datasource.clock import Clock
from datasource.feed.opening import open_feed
from datasource.problem import Problem
from datasource.secret import Secret
from indicators.model.dimensions import Channel, Group, Store, TargetKey

BUSINESS = '[business]\ntime_zone = "Asia/Shanghai"\n'
KAFKA = '[kafka]\nbootstrap_servers = "127.0.0.1:9092"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "s.toml").write_text(text, encoding=encoding)
        return source_of(load_settings(tmp_path / "s.toml"))

    return load


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (KAFKA, "business.time_zone is required"),
        (BUSINESS, "no source"),
        ('[business]\ntimezone = "UTC"\n' + KAFKA, "business.timezone; did you mean time_zone"),
        ('[business]\ntime_zone = "Asia/Shanghi"\n' + KAFKA, "'Asia/Shanghi' is not a time zone"),
        (BUSINESS + 'currency = "RMB"\n' + KAFKA, "'RMB' is not a currency"),
        (BUSINESS + KAFKA + "[failover]\nstale_after = -1\n", "failover.stale_after is wrong"),
        (BUSINESS + KAFKA + "[indicators.total_days]\n", "did you mean total_day"),
        (BUSINESS + KAFKA + '[indicators.total_day]\ntopik = "x"\n', "did you mean topic"),
        (BUSINESS + KAFKA + '[indicators.total_day.fields]\nsale = "x"\n', "fields.sale; did you mean sales"),
        (BUSINESS + KAFKA + '[indicators.total_day.fields]\nsales = "orders"\n', "'orders' for two fields"),
        (BUSINESS + KAFKA + 'password = "hunter2"\n', "SALESDECK_KAFKA__PASSWORD"),
        (
            BUSINESS + '[kafka]\nbootstrap_servers = "me:hunter2@127.0.0.1:9092"\n',
            "kafka.bootstrap_servers is wrong",
        ),
        (BUSINESS + '[database]\nurl = "postgres://me:hunter2@127.0.0.1/x"\n', "database.url is wrong"),
        (BUSINESS + '[database]\nurl = "mysql://me:a@hunter2@127.0.0.1/x"\n', "database.url is wrong"),
        (BUSINESS + KAFKA + '[dimensions.store]\nfile = "nowhere.csv"\n', "nowhere.csv"),
        ("[business\n", "not valid TOML"),
    ],
)
def test_a_wrong_setting_gets_one_sentence_that_names_it(load, text, named):
    with pytest.raises(Problem, match=named) as raised:
        load(text)
    assert "\n" not in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_password_stays_out_of_everything_printable(load, monkeypatch):
    monkeypatch.setenv("SALESDECK_KAFKA__PASSWORD", "hunter2")
    source = load(
        BUSINESS + KAFKA + 'username = "me"\n[database]\nurl = "mysql://me:hunter2@127.0.0.1/x"\n',
        "utf-8-sig",
    )
    assert source.kafka.password == source.database.password == Secret("hunter2")
    assert (
        "hunter2" not in f"{source!r} {source.database.label} {source.database.url.render_as_string(False)}"
    )


@pytest.mark.parametrize(
    ("host", "setting", "uses_tls"),
    [
        ("127.0.0.1", "", False),
        ("localhost", "", False),
        ("db.example", "", True),
        ("db.example", "tls = false\n", False),
    ],
)
def test_any_host_but_loopback_gets_tls_by_default(load, host, setting, uses_tls):
    source = load(
        f'{BUSINESS}[kafka]\nbootstrap_servers = "{host}:1"\n{setting}[database]\nurl = "mysql://me@{host}/x"\n{setting}'
    )
    assert source.kafka.uses_tls is source.database.uses_tls is uses_tls


def test_a_dimension_can_be_a_file_beside_the_settings(load, tmp_path):
    (tmp_path / "channels.csv").write_text("Code;Name;Kind\n01;Tmall;Online\n02;Odd;sideways\n")
    source = load(
        BUSINESS
        + KAFKA
        + '[dimensions.channel]\nfile = "channels.csv"\nfields = { id = "code", channel_group = "kind" }\n'
    )
    feed = open_feed(source, Clock())
    assert feed.dimensions.channels == {"01": Channel("01", "Tmall", Group.ONLINE)}
    assert feed.decoding.rejects.count == 1


def test_targets_and_store_details_are_read_and_a_bad_detail_costs_only_itself(load, tmp_path):
    (tmp_path / "stores.csv").write_text(
        "id,region,latitude,opens_at,closes_at,phone\nA,East,129.9,9:30 AM,24:00,0574 8\n"
    )
    (tmp_path / "targets.csv").write_text(
        "period,scope,scope_id,amount\n618,,,5\n2026-06-18,store,A,2\n2026-13-01,,,1\n"
    )
    files = '[dimensions.store]\nfile = "stores.csv"\n[dimensions.target]\nfile = "targets.csv"\n'
    source = load('[business]\ntime_zone = "UTC"\n[kafka]\nbootstrap_servers = "127.0.0.1:1"\n' + files)
    feed = open_feed(source, Clock())
    assert feed.dimensions.stores["A"] == Store(
        "A", "A", "East", opens_at=time(9, 30), closes_at=time(0), phone="0574 8"
    )
    assert feed.dimensions.targets == {
        TargetKey("618"): 50_000,
        TargetKey(date(2026, 6, 18), "store", "A"): 20_000,
    }
    assert feed.decoding.rejects.count == 2
