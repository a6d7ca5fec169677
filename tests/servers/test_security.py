from datetime import timedelta

import pytest

from datasource.sql.region import region_view
from pipeline.lab.servers.mariadb import MariaDbServer
from tests.support.feeder import Feeder
from tests.support.processes import Job, eventually, net, report, salesdeck
from tests.support.servers import KAFKA_PASSWORD, KAFKA_USER


def fed(site):
    site.create_schema()
    site.sections["cache"] = {"enabled": False}
    feeder = Feeder(site)
    feeder.put(["stream", "tables"], "A", "10")
    feeder.put(["stream", "tables"], "B", "5")
    feeder.flush()
    return feeder


def refusal(site, changes, **environment):
    done = salesdeck("report", "--config", site.config(changes), env=environment)
    assert (done.returncode, done.stdout) == (1, "")
    assert KAFKA_PASSWORD not in done.stderr
    return done.stderr


def test_kafka_logins_work_over_tls_and_wrong_ones_are_refused(kafka_site, certificates, monkeypatch):
    site, ports = kafka_site, kafka_site.kafka.ports
    fed(site)
    monkeypatch.setenv("SALESDECK_KAFKA__PASSWORD", KAFKA_PASSWORD)
    login = {
        "bootstrap_servers": f"127.0.0.1:{ports['login']}",
        "username": KAFKA_USER,
        "ca_file": str(certificates.ca),
    }
    mutual = {"bootstrap_servers": f"127.0.0.1:{ports['mutual']}", "ca_file": str(certificates.ca)}
    for kafka in (
        login,
        login | {"sasl_mechanism": "PLAIN"},
        mutual | {"cert_file": str(certificates.client)},
    ):
        assert net(report("--config", site.config({"kafka": kafka}))) == 15
    assert "could not be verified" in refusal(
        site, {"kafka": login | {"ca_file": str(certificates.wrong_ca)}}
    )
    assert "could not be verified" in refusal(
        site, {"kafka": login | {"bootstrap_servers": f"localhost:{ports['login']}"}}
    )
    unnamed = login | {"bootstrap_servers": f"localhost:{ports['login']}", "verify_name": False}
    assert net(report("--config", site.config({"kafka": unnamed}))) == 15
    assert "refused the password" in refusal(site, {"kafka": login}, SALESDECK_KAFKA__PASSWORD="wrong")
    assert "client certificate" in refusal(site, {"kafka": mutual})
    assert "kafka.tls = false" in refusal(site, {"kafka": site.sections["kafka"] | {"tls": True}})


def test_database_tls_is_verified(database_site, certificates):
    site = database_site
    fed(site)
    user = site.add_account(f"SELECT ON {site.name}.*")
    site.sql(f"ALTER USER {user}@'127.0.0.1' REQUIRE X509")
    secure = {"url": site.url(user), "ca_file": str(certificates.ca), "cert_file": str(certificates.client)}
    assert net(report("--config", site.config({"database": secure}))) == 15
    assert "could not be verified" in refusal(
        site, {"database": secure | {"ca_file": str(certificates.wrong_ca)}}
    )
    assert "could not be verified" in refusal(site, {"database": {"url": site.url(user), "tls": True}})
    assert "could not be verified" in refusal(
        site, {"database": secure | {"url": site.url(user).replace("127.0.0.1", "localhost")}}
    )
    assert "refused" in refusal(site, {"database": {"url": site.url(user)}})
    unnamed = secure | {"url": site.url(user).replace("127.0.0.1", "localhost"), "verify_name": False}
    assert net(report("--config", site.config({"database": unnamed}))) == 15
    assert "could not be verified" in refusal(
        site, {"database": unnamed | {"ca_file": str(certificates.wrong_ca)}}
    )
    assert "needs a ca_file" in refusal(site, {"database": {"url": site.url(user), "verify_name": False}})


def test_a_database_that_offers_no_tls_is_refused_by_naming_the_setting(mariadb, tmp_path):
    with MariaDbServer(tmp_path / "plain", ["--skip-ssl"]) as plain:
        settings = (
            f'[business]\ntime_zone = "UTC"\n[database]\nurl = "{plain.admin("mysql").url}"\ntls = true\n'
        )
        (tmp_path / "s.toml").write_text(settings)
        assert "database.tls = false" in salesdeck("report", "--config", tmp_path / "s.toml").stderr


def test_the_documented_grants_are_enough_and_a_region_sees_only_itself(database_site):
    site = database_site
    site.create_orders()
    feeder = fed(site)
    site.sql("INSERT INTO store (id, name, region) VALUES ('A', 'A', 'East'), ('B', 'B', 'West')")
    assert salesdeck("schema", "--config", site.config(), "--region", "East").returncode == 0
    board, manager, operator, job, scan = (
        site.documented_account(each) for each in ("board", "east_manager", "operator", "standby", "scan")
    )
    assert net(report("--config", site.config({"database": {"url": site.url(board)}}))) == 15
    regional = site.config({"database": {"url": site.url(manager), "region": "East"}})
    got = report("--config", regional)
    assert (net(got), [each["id"] for each in got["stores"]], got["hours"][10]["net"]) == (10, ["A"], "10")
    assert "no result table" in refusal(site, {"database": {"url": site.url(manager)}})
    assert "store_hour_in_west" in refusal(site, {"database": {"url": site.url(manager), "region": "West"}})

    site.add_order(site.hour(10, site.today - timedelta(days=1)), "A", "3")
    as_filler = site.config(
        {
            "database": {"url": site.url(site.documented_account("backfill"))},
            "orders": [{"url": site.url(f"admin:{site.mariadb.password.reveal()}")}],
        }
    )
    assert (
        "net 3."
        in salesdeck("backfill", "--config", as_filler, "--from", site.today - timedelta(days=1)).stdout
    )

    feeder.writers["standby"].stopped.set()
    site.add_order(site.hour(10), "A", "11")
    site.add_order(site.hour(10), "B", "5")
    as_job = {
        "database": {"url": site.url(job)},
        "orders": [{"url": site.url(f"{scan}:{site.mariadb.password.reveal()}")}],
    }
    with Job(site.config(as_job)):
        as_operator = site.config({"database": {"url": site.url(operator)}})
        assert (
            salesdeck("switch", "standby", "--reason", "x", "--yes", "--config", as_operator).returncode == 0
        )
        eventually(lambda: site.sql("SELECT state FROM standby_job") == (("warm",),))
        got = report("--config", regional)
        assert (got["route"], net(got)) == ("standby", 11)
        feeder.put(["tables"], "A", "11")
        salesdeck("switch", "auto", "--reason", "x", "--yes", "--config", as_operator)
        eventually(lambda: site.sql("SELECT is_master FROM link_switch") == ((1,),))


@pytest.mark.parametrize(
    "names", [("East", "east"), ("North East", "North-East"), ("华东", "华南"), ("x" * 30, "x" * 31)]
)
def test_two_regions_never_share_a_view(names):
    first, second = (region_view("store_hour_standby", each) for each in names)
    assert first != second
    assert len(second) <= 64
