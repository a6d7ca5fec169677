import asyncio
import json
import re
import socket
import subprocess
import time
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from app.doctor.connections import check_database
from pipeline.lab.servers.server import free_ports
from tests.support.feeder import PRIMARY, Feeder
from tests.support.laptop import command_with_clock
from tests.support.processes import Job, eventually, report, salesdeck


@pytest.fixture
def feeder(site):
    site.create_schema()
    feeder = Feeder(site, PRIMARY)
    feeder.put(PRIMARY, "A", "10")
    feeder.flush()
    return feeder


def failing_hop(site, changes=None, **environment):
    done = salesdeck("doctor", "--config", site.config(changes), env=environment)
    assert done.returncode == int("FAIL" in done.stdout), done.stdout
    return done.stdout.splitlines()[-1].removeprefix("The first failing hop is: ").rstrip(".")


def test_it_names_the_failing_hop(site, feeder, certificates):
    kafka, closed = site.sections["kafka"], free_ports(1)[0]
    assert failing_hop(site) == "Nothing is wrong"
    assert failing_hop(site, {"failover": {"stale": 1}}) == "settings, file"
    assert failing_hop(site, {"kafka": {"bootstrap_servers": f"127.0.0.1:{closed}"}}) == "kafka, port"
    assert failing_hop(site, {"kafka": kafka | {"tls": True}}) == "kafka, TLS"
    assert (
        failing_hop(site, {"database": {"url": site.url(), "ca_file": str(certificates.wrong_ca)}})
        == "database, TLS"
    )
    assert failing_hop(site, SALESDECK_DATABASE__PASSWORD="x") == "database, login"
    assert failing_hop(site, {"indicators.store_hour": {"topic": "nope"}}) == "stream, topic"
    assert failing_hop(site, {"kafka": None, "indicators.store_hour": {"table": "nope"}}) == "tables, table"
    assert (
        failing_hop(site, {"kafka": None, "indicators.store_hour": {"fields": {"sales": "nope"}}})
        == "tables, field"
    )
    site.sql("ALTER TABLE store_hour DROP INDEX ix_store_hour_updated_at")
    assert failing_hop(site) == "database, index"
    feeder.silence("stream")
    time.sleep(4)
    assert failing_hop(site) == "stream, heartbeat"


def test_it_finds_clock_skew_a_missing_job_and_an_unindexed_order_table(site, feeder):
    site.create_orders()
    site.sql("ALTER TABLE order_line DROP INDEX paid_at")
    site.add_order(site.now, "A", "1")
    command = [*command_with_clock(site.folder / "clock", 600), "doctor", "--config", site.config()]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert [line.split()[1:3] for line in lines if line.startswith("FAIL")] == [
        ["clocks", "clock"],
        ["standby", "job"],
        ["orders", "index"],
        ["standby", "rehearsal"],
    ]


def test_an_orders_view_passes_with_a_grant_on_it_alone(database_site):
    site = database_site
    site.create_schema()
    site.create_orders("lines_behind")
    site.sql("CREATE VIEW order_line AS SELECT * FROM lines_behind")
    config = site.config(
        {"orders": [{"url": site.url(site.add_account(f"SELECT ON {site.name}.order_line"))}]}
    )
    secret = {"SALESDECK_ORDERS__PASSWORD": site.mariadb.password.reveal()}
    lines = [
        line.split()[:3] for line in salesdeck("doctor", "--config", config, env=secret).stdout.splitlines()
    ]
    assert [each for each in lines if each[1:2] == ["orders"]][-3:-1] == [
        ["ok", "orders", "field"],
        ["note", "orders", "index"],
    ]


def test_it_names_a_host_that_does_not_resolve(mariadb, monkeypatch):
    def refuse(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    assert [(each.verdict, each.hop) for each in check_database(mariadb.admin(), "database")] == [
        ("FAIL", "name")
    ]


def test_the_bundle_has_logs_and_settings_but_no_secret(site, feeder):
    password = site.mariadb.password.reveal()
    asyncio.run(site.produce(site.topics["store_hour"], [(b"k", f"leaked {password}".encode())]))
    config = site.config({"database": {"url": site.url(f"admin:{password}")}})
    config.write_text(config.read_text() + "# the old one was hunter2\n")
    salesdeck("report", "--config", config)
    done = salesdeck("doctor", "--config", config, "--bundle", site.folder / "b.zip")
    with zipfile.ZipFile(site.folder / "b.zip") as bundle:
        files = {name: bundle.read(name).decode() for name in bundle.namelist()}
    assert "leaked ***" in files["logs/report.log"], done.stdout
    assert site.name in files["settings.json"]
    assert not any(secret in text for text in files.values() for secret in (password, "hunter2"))
    assert salesdeck("doctor", "--config", config, "--bundle", config).returncode == 1
    assert "hunter2" in config.read_text()


def test_no_url_or_query_in_any_section_reaches_the_bundle(database_site):
    site, query = database_site, "SELECT 'canary-query' AS x"
    url = {name: f"{site.url(f'admin:canary-{name}')}?password=canary-option" for name in "abcd"}
    sections = {
        "database": {"url": url["a"]},
        "standby_database": {"url": url["b"]},
        "details": {"url": url["c"]},
        "orders": [{"url": url["d"], "query": query, "mark_query": query, "stock_query": query}],
        "alerts": [{"name": "chat", "url": "json://127.0.0.1:1/canary-token"}],
        "indicators.store_hour": {"query": query, "standby_query": query},
    }
    log = site.folder / "state" / "salesdeck" / "log" / "show.log"
    log.parent.mkdir(parents=True)
    log.write_text("a record held canary-a, canary-c and json://127.0.0.1:1/canary-token")
    salesdeck("doctor", "--config", site.config(sections), "--bundle", site.folder / "b.zip")
    with zipfile.ZipFile(site.folder / "b.zip") as bundle:
        files = {name: bundle.read(name).decode() for name in bundle.namelist()}
    assert files["logs/show.log"] == "a record held ***, *** and ***"
    assert files["settings.json"].count(site.url()) == 4
    assert not any("canary" in text for text in files.values())


def test_a_primary_known_to_be_wrong_fails_and_is_shown_in_doubt(database_site):
    site = database_site
    site.create_orders()
    site.create_schema()
    site.add_order(site.hour(9), "A", "10")
    feeder = Feeder(site, ["tables"])
    feeder.put(["tables"], "A", "4", hour=9)
    feeder.flush()
    site.sql("UPDATE link_switch SET is_master = 0")
    with Job(site.config()):
        eventually(lambda: site.sql("SELECT is_disputed FROM link_switch") == ((1,),))
        done = salesdeck("doctor", "--config", site.config())
        assert done.returncode == 1
        assert "-6.00 in the result tables, from 09:00" in done.stdout
    site.sql("UPDATE heartbeat_standby SET beat_at = beat_at - 600000")
    got = report("--config", site.config(), status=3)
    assert (got["route"], got["disputed"]) == ("tables", True)


def test_it_says_which_font_to_install_for_chinese(database_site, tmp_path):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>")
    config = database_site.config({"display": {"language": "zh"}})
    said = salesdeck(
        "doctor", "--config", config, env={"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    ).stdout
    assert [line.split()[0] for line in said.splitlines() if "fonts-noto-cjk" in line] == ["FAIL"]
    assert "A Chinese font is installed." in salesdeck("doctor", "--config", config).stdout


def test_stores_in_several_currencies_are_not_added_and_a_misspelt_level_fails(database_site):
    site = database_site
    site.create_schema()
    site.sql("ALTER TABLE store ADD ccy CHAR(3)")
    site.sql("INSERT INTO store (id, region, ccy) VALUES ('A', 'East', 'CNY'), ('B', 'Nordic', 'SEK')")
    feeder = Feeder(site, ["tables"])
    feeder.put(["tables"], "A", "100")
    feeder.put(["tables"], "B", "1000")
    feeder.flush()
    refused = salesdeck("report", "--config", site.config())
    assert (refused.returncode, "CNY, SEK, which cannot be added" in refused.stderr) == (1, True)
    nordic = report("--config", site.config(), "--region", "Nordic")
    assert (nordic["currency"], nordic["total"]["net"]) == ("SEK", "1000")
    assert report("--config", site.config(), "--region", "East")["total"]["net"] == "100"
    assert failing_hop(site) == "settings, currency"
    site.sections["business"]["amounts_converted"] = True
    assert report("--config", site.config())["total"]["net"] == "1100"
    assert failing_hop(site, {"dimensions.store": {"hierarchy": ["regoin"]}}) == "settings, hierarchy"


def test_an_empty_topic_hides_no_feed_whose_every_record_is_skipped_and_the_beat_is_not_blamed(kafka_site):
    site = kafka_site
    site.create_schema()
    topic = site.topics["brand_day"]
    site.sections |= {"indicators.store_day": {"topic": topic}, "indicators.brand_day": {"topic": ""}}
    row = {"day": f"{site.today} 09:30:00", "store_id": "A", "sales": 10}
    asyncio.run(site.produce(topic, [(b"A", json.dumps(row).encode())]))
    Feeder(site, ["stream"])
    said = salesdeck("doctor", "--config", site.config()).stdout
    assert re.search(f"FAIL .* Every record in topic {topic} was skipped", said), said
    assert re.search(r"ok +stream +heartbeat", said), said
    done = salesdeck("report", "--config", site.config())
    assert (done.returncode, "Every record" in done.stderr) == (1, True)


def test_a_table_may_hold_wall_clocks_in_seconds(database_site):
    site, zone = database_site, ZoneInfo("Pacific/Kiritimati")
    site.sections["business"]["time_zone"] = zone.key
    site.sections["indicators.store_hour"] = {"table": "own", "time_format": "wall_seconds"}
    midnight = int(datetime.combine(datetime.now(zone), datetime.min.time(), UTC).timestamp())
    site.sql("CREATE TABLE own (hour BIGINT, store_id CHAR(1), channel CHAR(1), sales INT)")
    site.sql(f"INSERT INTO own VALUES ({midnight}, 'A', 'c', 10), ({midnight - 3600}, 'A', 'c', 7)")
    assert (
        json.loads(salesdeck("report", "--format", "json", "--config", site.config()).stdout)["total"]["net"]
        == "10"
    )
