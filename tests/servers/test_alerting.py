from datetime import timedelta

from tests.support.feeder import Feeder
from tests.support.processes import Job, eventually, salesdeck
from tests.support.webhooks import Webhooks

TOKEN = "s3cret-token"


def alerting(site, hooks, monkeypatch):
    site.sections["alerting"] = {"confirm_after": 1, "forgotten_pin_after": 2}
    site.sections["alerts"] = [
        {"name": "east", "regions": ["East"], "url": f"json://{hooks.address}/east"},
        {"name": "west", "regions": ["West"], "url": f"json://{hooks.address}/west"},
        {"name": "on-call", "about": "support"},
    ]
    monkeypatch.setenv("SALESDECK_ALERTS__ON_CALL__URL", f"json://{hooks.address}/{TOKEN}")
    return site.config()


def test_a_silent_store_reaches_its_region_once_through_an_outage_and_a_restart(database_site, monkeypatch):
    site = database_site
    site.create_schema()
    site.sql(
        "INSERT INTO store (id, name, region, phone) VALUES "
        + ", ".join(
            f"({each}, 'Shop {each}', '{'East' if each < 4 else 'West'}', 'ext. 7')" for each in range(8)
        )
    )

    def sell(day, stores, hours):
        rows = ", ".join(
            f"('{site.hour(hour, day)}', {store}, 'store', 2000, 40)" for store in stores for hour in hours
        )
        site.sql(f"INSERT INTO store_hour (hour, store_id, channel, sales, orders) VALUES {rows}")

    sell(site.today - timedelta(weeks=1), range(8), range(6, 12))
    sell(site.today, range(1, 8), range(6, 12))
    sell(site.today, [0], range(6, 9))
    Feeder(site)
    with Webhooks() as hooks:
        config, hooks.is_down = alerting(site, hooks, monkeypatch), True
        with Job(config, "alert") as first:
            eventually(lambda: "not delivered" in first.said)
            hooks.is_down = False
            eventually(lambda: "Told east" in first.said)
            assert "Another Salesdeck process" in salesdeck("alert", "--config", config).stderr
        with Job(config, "alert"):
            sell(site.today, [0], range(9, 12))
            eventually(lambda: len(hooks.lines("east")) == 2)
        assert hooks.lines("east") == [
            "Shop 0 (East): No sale since 09:00 · 120 orders due · −¥6,000 · ext. 7",
            "Shop 0 (East) is no longer flagged.",
        ]
        assert hooks.lines("west") == hooks.lines(TOKEN) == []
        assert salesdeck("alert", "--config", config, "--test").stdout.count("sent") == 3


def test_support_is_told_of_a_dead_job_a_failover_a_forgotten_pin_and_stale_links(
    site, monkeypatch, tmp_path
):
    site.create_orders()
    site.create_schema()
    feeder = Feeder(site, ["stream", "tables"])
    feeder.put(["stream", "tables"], "A", "10")
    feeder.flush()

    def told(start):
        eventually(lambda: any(line.startswith(start) for line in hooks.lines(TOKEN)))

    with Webhooks() as hooks, Job(config := alerting(site, hooks, monkeypatch), "alert") as alert:
        told("The standby job is not running.")
        with Job(config):
            told("The standby job is working again.")
            salesdeck("switch", "primary", "--reason", "drill", "--yes", "--config", config)
            told("All screens pinned to primary since")
            feeder.writers["stream"].stopped.set()
            told("Failover: figures come from Database. Kafka is stale.")
            feeder.writers["tables"].stopped.set()
            told("Screens are not live")
        assert len(set(hooks.lines(TOKEN))) == len(hooks.lines(TOKEN))
        assert TOKEN not in alert.said + "".join(each.read_text() for each in tmp_path.rglob("*.log"))
