import asyncio

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from tests.support.processes import salesdeck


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
