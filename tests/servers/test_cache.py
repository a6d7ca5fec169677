import stat
from datetime import timedelta

import pytest

from tests.support.feeder import Feeder
from tests.support.processes import net, report, salesdeck


@pytest.fixture
def site(database_site):
    """A board has already run here once."""
    site = database_site
    site.create_schema()
    site.sql("INSERT INTO store (id, name) VALUES ('A', 'Ningbo')")
    site.yesterday, site.feeder = site.today - timedelta(days=1), Feeder(site, ["tables"])
    site.feeder.put(["tables"], "A", "10")
    site.feeder.put(["tables"], "A", "7", day=site.yesterday)
    site.feeder.flush()
    site.first = report("--config", site.config())
    site.files = list((site.folder / "state" / "salesdeck" / "cache").glob("*/*"))
    return site


def test_offline_it_shows_what_it_last_knew_with_its_age_and_only_for_that_source(site):
    site.mariadb.kill()
    offline = report("--config", site.config(), status=3)
    assert (net(offline), offline["as_of"], offline["stores"][0]["name"]) == (
        10,
        site.first["as_of"],
        "Ningbo",
    )
    assert net(report("--config", site.config(), "--day", site.yesterday, status=3)) == 7
    assert (
        salesdeck("report", "--config", site.config({"database": {"url": site.url("other")}})).returncode == 1
    )


def test_it_is_private_and_hides_no_wrong_password(site):
    assert len(site.files) >= 3
    assert {stat.S_IMODE(each.stat().st_mode) for each in (*site.files, site.files[0].parent)} == {
        0o600,
        0o700,
    }
    assert (
        salesdeck("report", "--config", site.config(), env={"SALESDECK_DATABASE__PASSWORD": "x"}).returncode
        == 1
    )


def test_a_corrupt_cache_is_rebuilt(site):
    for file in site.files:
        file.write_bytes(file.read_bytes()[:40])
    assert net(report("--config", site.config())) == 10
    site.mariadb.kill()
    assert net(report("--config", site.config(), "--day", site.yesterday, status=3)) == 7


def test_a_day_restated_while_it_was_away_is_noticed_even_if_its_sums_are_the_same(site):
    site.sql("UPDATE store_hour SET store_id = 'B' WHERE sales = 7")
    assert "was restated: its total is the same" in salesdeck("report", "--config", site.config()).stdout
    site.sql(
        "INSERT INTO store_hour (hour, store_id, channel, sales, updated_at) VALUES (%s, "
        "'C', 'store', 2, '2020-01-01')",
        site.hour(3, site.yesterday),
    )
    assert "was restated: its total moved by +¥2.00" in salesdeck("report", "--config", site.config()).stdout
    got = report("--config", site.config(), "--day", site.yesterday)
    assert (got["state"], [(each["id"], each["net"]) for each in got["stores"][:2]]) == (
        "closed",
        [("B", "7"), ("C", "2")],
    )
