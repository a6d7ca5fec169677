import asyncio
import json

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from tests.support.processes import salesdeck


def test_the_files_follow_the_settings_and_hold_no_secret(site, tmp_path):
    url, folder = site.url().replace("admin@", "admin:hunter2@"), tmp_path / "out"
    changes = {
        "kafka": {"bootstrap_servers": "127.0.0.1:1", "username": "o'brien"},
        "database": {"url": url},
        "orders": [{"name": "tills", "url": url}],
        "indicators.store_hour": {"topic": "gmv", "table": "ads_gmv", "fields": {"sales": "gmv"}},
    }
    secrets = {"SALESDECK_KAFKA__PASSWORD": "hunter2", "SALESDECK_DATABASE__PASSWORD": "hunter2"}
    done = salesdeck("pipeline", "--config", site.config(changes), "--output", folder, env=secrets)
    files = {each.name: each.read_text(encoding="utf-8") for each in folder.iterdir()}
    assert (done.returncode, "it was not checked" in done.stdout, "hunter2" in f"{files}{done.stdout}") == (
        0,
        True,
        False,
    )
    assert (
        json.loads(files["connector-tills.json"])["config"]["database.password"]
        == "${env:SALESDECK_ORDERS__TILLS__PASSWORD}"
    )
    assert all(
        each in files["topics.sql"]
        for each in ("'topic' = 'gmv'", "`gmv` DECIMAL", "o''brien", "${SALESDECK_KAFKA__PASSWORD}")
    )
    assert "'table-name' = 'ads_gmv'" in files["tables.sql"]
    (folder / "topics.sql").write_text("-- mine")
    again = salesdeck("pipeline", "--config", site.config(changes), "--output", folder, env=secrets)
    assert (again.returncode, "--overwrite" in again.stderr, (folder / "topics.sql").read_text()) == (
        1,
        True,
        "-- mine",
    )
    changes["orders"][0]["query"] = "SELECT * FROM trade"
    forced = salesdeck(
        "pipeline", "--config", site.config(changes), "--output", folder, "--overwrite", env=secrets
    )
    assert "is for the standby alone" in forced.stdout
    assert (folder / "replaced" / "1" / "topics.sql").read_text() == "-- mine"
    assert json.loads(files["connector-tills.json"])["config"]["snapshot.locking.mode"] == "none"


def test_a_start_from_a_topic_that_has_lost_some_of_the_open_days_is_refused(site, tmp_path):
    site.sections |= {
        "orders": [{"url": site.url()}],
        "pipeline": {"topic_prefix": site.name, "partitions": 2},
    }
    site.create_schema()
    topic = f"{site.name}_orders"
    asyncio.run(site.produce(topic, [(None, b"{}")] * 3, 0))

    def refusal(**changes):
        return salesdeck("pipeline", "--config", site.config(changes), "--output", tmp_path / "out").stderr

    assert refusal() == ""
    assert "has 2 partitions" in refusal(pipeline={"topic_prefix": site.name})
    asyncio.run(
        site.administer(lambda admin: admin.delete_records({TopicPartition(topic, 0): RecordsToDelete(1)}))
    )
    assert "would write partial sums" in refusal()
