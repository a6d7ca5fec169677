"""The Debezium connector of one order system."""

import zlib

from datasource.problem import Problem
from pipeline.flink.clients import kafka_properties, mysql_properties
from pipeline.flink.plan import Plan
from pipeline.scan.order_system import OrderSystem

# In the order of the snapshot: the heartbeat first, to say that one has begun,
# and orders after what they name.
_REFERENCE = ("channel", "store", "warehouse", "product", "member", "stock")
_ORDERS = ("sale_line", "refund")
_HEARTBEAT = "order_heartbeat"


def connector(plan: Plan, system: OrderSystem) -> dict[str, object]:
    url, shape = system.database.url, plan.shape
    if not system.database.is_mysql or not url.database:
        raise Problem(
            f"The pipeline reads MySQL and MariaDB databases, and order system {system.name!r} is not one."
        )
    name = shape.source_name(system.name)
    database = "".join(each if each.isalnum() or each == "_" else "." for each in url.database)
    history = kafka_properties(plan.kafka, _from_environment)
    driver = mysql_properties(system.database)
    config = {
        "connector.class": "io.debezium.connector.mysql.MySqlConnector",
        "database.hostname": url.host,
        "database.port": url.port or 3306,
        "database.user": url.username,
        "database.password": _from_environment(system.database.password_variable),
        "database.ssl.mode": driver.pop("sslMode").lower(),
        # A replica's id, which no other may share.
        "database.server.id": 100_000 + zlib.crc32(name.encode()) % 10**9,
        **{f"driver.{name}": value for name, value in driver.items()},
        # Where it may not lock the whole server for a moment, as on RDS, it would lock the tables throughout.
        "snapshot.locking.mode": "minimal" if shape.snapshot_locks else "none",
        "database.include.list": database,
        "table.include.list": ",".join(
            f"{database}[.]{each}" for each in (_HEARTBEAT, *_REFERENCE, *_ORDERS)
        ),
        "topic.prefix": name,
        "include.schema.changes": "false",
        "tombstones.on.delete": "false",
        "decimal.handling.mode": "string",
        "poll.interval.ms": 50,
        "errors.max.retries": -1,
        **{f"{part}.converter": "org.apache.kafka.connect.json.JsonConverter" for part in ("key", "value")},
        **{f"{part}.converter.schemas.enable": "false" for part in ("key", "value")},
        "schema.history.internal.kafka.topic": f"{name}_history",
        "schema.history.internal.kafka.bootstrap.servers": history.pop("bootstrap.servers"),
        "schema.history.internal.store.only.captured.databases.ddl": "true",
        **{
            f"schema.history.internal.{role}.{key}": value
            for role in ("producer", "consumer")
            for key, value in history.items()
        },
        "transforms": "lanes,orders,reference",
        # An integer hashes to itself, so lane n goes to partition n. Rows with no lane go by their key.
        "transforms.lanes.type": "io.debezium.transforms.partitions.PartitionRouting",
        "transforms.lanes.partition.payload.fields": "change.lane",
        "transforms.lanes.partition.topic.num": shape.partitions,
        "transforms.orders.type": "org.apache.kafka.connect.transforms.RegexRouter",
        "transforms.orders.regex": f".*[.](?:{'|'.join((_HEARTBEAT, *_ORDERS))})",
        "transforms.orders.replacement": shape.orders_topic,
        # This one adds the table to the key, so that compaction keeps store 7 as well as member 7.
        "transforms.reference.type": "io.debezium.transforms.ByLogicalTableRouter",
        "transforms.reference.topic.regex": f".*[.](?:{'|'.join(_REFERENCE)})",
        "transforms.reference.topic.replacement": shape.reference_topic,
    }
    return {"name": name, "config": {key: str(value) for key, value in config.items()}}


def _from_environment(variable: str) -> str:
    return f"${{env:{variable}}}"
