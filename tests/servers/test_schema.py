import asyncio
import re

import pytest
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from datasource.connections.kafka_access import KafkaAccess
from datasource.problem import Problem
from pipeline.schema.provision_topics import Topic, create_topics
from tests.support.feeder import Feeder
from tests.support.processes import report, salesdeck


def test_schema_creates_everything_once_and_its_view_follows_is_master(site):
    first = salesdeck("schema", "--config", site.config())
    assert f"Created topic {site.topics['store_hour']}." in first.stdout
    site.sql("INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (NOW(), 'A', 'c', 1)")
    site.sql("INSERT INTO store_hour_standby (hour, store_id, channel, sales) VALUES (NOW(), 'A', 'c', 2)")
    assert site.sql("SELECT sales FROM store_hour_current") == ((1,),)
    site.sql("UPDATE link_switch SET is_master = 0")
    again = salesdeck("schema", "--config", site.config())
    assert again.stdout == "The tables are up to date.\nThe topics all exist.\n"
    assert site.sql("SELECT sales FROM store_hour_current") == ((2,),)
    resource = ConfigResource(ConfigResourceType.TOPIC, site.topics["heartbeat"])
    (described,) = asyncio.run(site.administer(lambda admin: admin.describe_configs([resource])))
    assert ("cleanup.policy", "compact") in [entry[:2] for entry in described.resources[0][4]]


def test_an_upgrade_adds_to_our_tables_and_leaves_the_sites_own_alone(database_site):
    site = database_site
    site.sql("CREATE TABLE store (id INT, name TEXT)")
    site.create_schema()
    site.sql("INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (NOW(), 'A', 'c', 1.5)")
    site.sql("ALTER TABLE store_hour DROP COLUMN discount")
    assert site.create_schema() == [
        "Added column discount to table store_hour.",
        "Left your own table store as it is.",
    ]
    assert site.sql("SELECT sales, discount FROM store_hour_current") == ((1.5, None),)
    assert len(site.sql("DESCRIBE store")) == 2


def test_print_changes_nothing_and_its_sql_builds_the_same_schema(database_site):
    site = database_site
    printed = salesdeck("schema", "--print", "--config", site.config()).stdout
    assert site.sql("SHOW TABLES") == ()
    for statement in filter(str.strip, printed.split(";\n")):
        site.sql(statement)
    assert site.create_schema() == ["The tables are up to date."]


def test_print_gives_an_existing_database_only_its_upgrade_and_doctor_says_that_one_is_pending(database_site):
    site = database_site
    site.create_schema()
    site.sql("ALTER TABLE store_hour DROP COLUMN discount")
    site.sql("DROP TABLE store_note")
    reader = site.config({"database": {"url": site.url(site.documented_account("board"))}})
    assert (
        "lacks column store_hour.discount, table store_note" in salesdeck("doctor", "--config", reader).stdout
    )
    statements = list(
        filter(str.strip, salesdeck("schema", "--print", "--config", reader).stdout.split(";\n"))
    )
    assert [each.split()[:3] for each in statements if "TABLE" in each] == [
        ["ALTER", "TABLE", "store_hour"],
        ["CREATE", "TABLE", "store_note"],
    ]
    for statement in statements:
        site.sql(statement)
    assert salesdeck("schema", "--print", "--config", reader).stdout == "-- The tables are up to date.\n"
    away = salesdeck("schema", "--print", "--config", site.config({"database": {"url": site.url(port=1)}}))
    assert (away.returncode, "CREATE TABLE store_hour (" in away.stdout) == (0, True)


def test_a_regions_views_are_made_over_the_sites_own_stores_or_not_at_all(database_site):
    site = database_site
    site.sql("CREATE TABLE shop (code INT, title TEXT, area VARCHAR(9), rent INT, is_real INT)")
    site.sql(
        "INSERT INTO shop VALUES (1, 'Leeds', 'East', 9, 1), (2, 'Bath', 'West', 9, 1), "
        "(3, 'Test', 'East', 0, 0)"
    )
    site.sections["dimensions.store"] = {
        "table": "shop",
        "fields": {"id": "code", "name": "title", "region": "area"},
        "where": {"is_real": 1},
    }
    refused = salesdeck("schema", "--region", "East", "--region", "Nowhere", "--config", site.config())
    assert (refused.returncode, site.sql("SHOW TABLES")) == (1, (("shop",),))
    assert salesdeck("schema", "--region", "East", "--config", site.config()).returncode == 0
    assert site.sql("SELECT * FROM shop_in_east") == ((1, "Leeds", "East", 1),)
    feeder = Feeder(site, ["tables"])
    for store in "123":
        feeder.put(["tables"], store, 10 * int(store))
    feeder.flush()
    shown = report("--config", site.config({"database": {"url": site.url(), "region": "East"}}))
    assert [(each["name"], each["net"]) for each in shown["stores"]] == [("Leeds", "10")]


def test_a_broker_that_refuses_the_segment_length_still_gets_the_topic_and_gives_its_reasons(kafka_site):
    access = KafkaAccess(kafka_site.kafka.bootstrap_servers)
    (done,) = asyncio.run(create_topics(access, [Topic("a", 1, {"segment.ms": "0"})]))
    assert re.match("Created topic a without segment.ms.*must be at least", done)
    with pytest.raises(Problem, match="Invalid value odd for configuration cleanup"):
        asyncio.run(create_topics(access, [Topic("b", 1, {"cleanup.policy": "odd"})]))
