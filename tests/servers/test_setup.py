import asyncio
import tomllib
from datetime import timedelta

import keyring
import pytest
import sqlalchemy as sa
from keyring.backend import KeyringBackend
from PySide6.QtCore import Qt

from app.boards.live import live_session
from app.host.paths import default_settings, own_settings
from app.setup.run import Setup
from indicators.model.query import Query
from tests.support.changelogs import encoded
from tests.support.processes import net, report, salesdeck
from tests.support.setups import Wizard, drop, pick
from tests.support.windows import Screen, run_on_qt


class Ring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept = {}

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        self.kept[service, username] = password


@pytest.fixture
def new_laptop(site, tmp_path, monkeypatch):
    def new_laptop(name):
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / name))
        monkeypatch.delenv("SALESDECK_DATABASE__PASSWORD", raising=False)
        keyring.set_keyring(ring := Ring())
        return ring

    before = keyring.get_keyring()
    yield new_laptop
    keyring.set_keyring(before)


async def connect(wizard, site, **changes):
    wizard.window.choices["servers"].click()
    given = {
        "address": f"127.0.0.1:{site.mariadb.port}",
        "database": site.name,
        "user": "admin",
        "password": "wrong",
        "time_zone": site.zone.key,
        "currency": "CNY",
    }
    for name, text in (given | changes).items():
        wizard.step.boxes[name].setText(text)
    wizard.step.onward.click()
    assert "refused the user name or the password" in await wizard.warning()
    wizard.step.boxes["password"].setText(site.mariadb.password.reveal())
    await wizard.go_on()


def tick(step, name):
    step.places.findItems(f"{name} ", Qt.MatchFlag.MatchStartsWith)[0].setCheckState(Qt.CheckState.Checked)


async def board_shows(route, total):
    session = live_session(None, Query())
    async with session.running():
        screen = Screen(session)
        await screen.shows(route, total)
        screen.window.close()


def test_a_sites_own_topic_and_table_reach_the_board_and_then_another_laptop(qapp, site, new_laptop):
    ring, day, password = new_laptop("support"), f"{site.today:%Y%m%d}", site.mariadb.password.reveal()
    site.sql(
        "CREATE TABLE ads (id INT, dt CHAR(8), hr INT, shop_id INT, gmv_fen BIGINT, "
        "order_cnt INT, vip_pct INT, modified TIMESTAMP DEFAULT NOW())"
    )
    site.sql(
        "INSERT INTO ads VALUES (1, %s, 9, 7, 12300, 3, 40, NOW()), (2, %s, 9, 8, 100, 1, 0, NOW())", day, day
    )
    rows = [
        {"dims": {"dt": day, "hr": 9, "shopId": shop}, "m": {"gmvFen": fen, "orderCnt": 2, "vipPct": 40}}
        for shop, fen in ((7, 12400), (8, 100))
    ]
    asyncio.run(site.produce("gmv", encoded((each["dims"], each) for each in rows)))
    site.sql("CREATE TABLE dim (shop_id INT, shop_name CHAR(9), area CHAR(9))")
    site.sql("INSERT INTO dim VALUES (7, 'Leeds', 'North')")
    asyncio.run(
        site.produce(
            "keyless",
            encoded((None, {"dt": day, "shop": 1, "via": each, "gmv": 1}) for each in ("pos", "app")),
        )
    )
    asyncio.run(site.produce("avro", [(None, b"\0\0\0\0\1binary")]))

    async def run():
        with Wizard(Setup()) as wizard:
            await connect(wizard, site, brokers=site.kafka.bootstrap_servers)
            step = wizard.step
            step.places.setCurrentRow(2)
            assert "schema-registry framing" in await wizard.warning()
            tick(step, "keyless")
            assert "differ by via" in await wizard.warning()
            step.places.currentItem().setCheckState(Qt.CheckState.Unchecked)
            tick(step, "dim")
            tick(step, "ads")
            assert (await wizard.total()).endswith("¥124.00 · 4 orders · 2 stores")
            assert step.sample.item(0, 4).text() == "12300"
            pick(step.columns["store_id"], "")
            assert "several rows for one hour" in await wizard.warning()
            pick(step.columns["store_id"], "shop_id")
            tick(step, "gmv")
            assert "¥125.00" in await wizard.total()
            assert "¥124.00" in step.news.text()
            await wizard.go_on()
            await wizard.go_on()
            assert wizard.outcomes == ["servers"]
        handed, text = own_settings(), own_settings().read_text(encoding="utf-8")
        assert (password in text, "# what 1 is worth" in text, ring.kept) == (
            False,
            True,
            {("salesdeck", f"admin@127.0.0.1:{sa.make_url(site.url()).port}"): password},
        )
        assert tomllib.loads(text)["dimensions"]["store"]["fields"] == {
            "id": "shop_id",
            "name": "shop_name",
            "region": "area",
        }
        assert tomllib.loads(text)["indicators"]["store_hour"]["fields"]["member_ratio"] == "m.vipPct"
        await board_shows("stream", 125)

        new_laptop("manager")
        with Wizard(Setup()) as wizard:
            drop(wizard.window, handed)
            wizard.step.boxes[0].setText(password)
            await wizard.go_on()
        assert default_settings() == handed
        await asyncio.to_thread(site.kafka.kill)
        await board_shows("tables", 124)

    run_on_qt(qapp, run())


def test_the_contracts_own_tables_need_no_mapping_and_older_settings_are_kept(qapp, site, new_laptop):
    site.create_schema()
    site.sql("INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (%s, 'A', 'c', 9)", site.hour(9))
    new_laptop("own")
    own_settings().parent.mkdir(parents=True)
    own_settings().write_text("# mine")

    async def run():
        with Wizard(Setup()) as wizard:
            await connect(wizard, site)
            assert "¥9.00" in await wizard.total()
            await wizard.go_on()
        assert own_settings().with_suffix(".old1.toml").read_text() == "# mine"
        await board_shows("tables", 9)

    run_on_qt(qapp, run())


def test_per_panel_tables_get_their_standby_switch_names_baseline_and_a_regions_views(
    qapp, site, new_laptop, monkeypatch
):
    new_laptop("panels")
    week_ago, day = site.today - timedelta(days=7), site.today - timedelta(days=1)
    before = day - timedelta(days=7)
    for suffix, more in (("", 0), ("_bak", 1000)):
        site.sql(
            f"CREATE TABLE ads_shop{suffix} (dt CHAR(8), shop_id INT, gmv_fen BIGINT, updated_at TIMESTAMP)"
        )
        for when, shop, fen in (
            (site.today, 7, 3000),
            (site.today, 8, 500),
            (day, 7, 1200),
            (before, 7, 1000),
        ):
            site.sql(
                f"INSERT INTO ads_shop{suffix} VALUES (%s, %s, %s, NOW())", f"{when:%Y%m%d}", shop, fen + more
            )
    site.sql("CREATE TABLE ads_hour (hr DATETIME, gmv INT, updated_at TIMESTAMP)")
    site.sql(
        "INSERT INTO ads_hour VALUES (%s, 35, NOW()), (%s, 28, NOW())", site.hour(1), site.hour(1, week_ago)
    )
    site.sql("CREATE TABLE dim (shop_id INT, title CHAR(9), area CHAR(9))")
    site.sql("INSERT INTO dim VALUES (7, 'Leeds', 'North'), (8, 'Bath', 'South')")
    site.sql("CREATE TABLE sys_config (cfg_key VARCHAR(40), cfg_value VARCHAR(40))")
    site.sql("INSERT INTO sys_config VALUES ('theme', 'red'), ('is_master', 'Y')")

    async def run():
        with Wizard(Setup()) as wizard:
            await connect(wizard, site)
            step = wizard.step
            for name in ("ads_hour", "ads_shop", "ads_shop_bak", "sys_config", "dim"):
                tick(step, name)
            await wizard.total()
            pick(step.columns["name"], "title")
            assert "¥35.00" in await wizard.total()
            assert all(each in step.news.text() for each in ("¥55.00", "The switch is on the primary."))
            await wizard.go_on()

    run_on_qt(qapp, run())
    monkeypatch.setenv("SALESDECK_DATABASE__PASSWORD", site.mariadb.password.reveal())
    shown = report("--config", own_settings())
    assert (net(shown), shown["stores"][0]["name"], shown["comparisons"][0]["change"]) == (35, "Leeds", 0.25)
    assert salesdeck("schema", "--region", "North", "--config", own_settings()).returncode == 0
    north = own_settings().with_name("north.toml")
    north.write_text(own_settings().read_text().replace("[database]", '[database]\nregion = "North"'))
    assert [each["net"] for each in report("--config", north)["stores"]] == ["30"]
    shown = report("--config", north, "--day", day)
    assert (net(shown), shown["comparisons"][0]["change"]) == (12, 0.2)
    site.sql("UPDATE sys_config SET cfg_value = 'N' WHERE cfg_key = 'is_master'")
    shown = report("--config", north)
    assert (shown["route"], net(shown)) == ("standby", 40)
