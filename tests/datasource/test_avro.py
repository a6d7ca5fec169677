import asyncio
import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from datasource.kafka.envelopes import MISFIT, open_message
from datasource.kafka.registry.codec import Codec
from datasource.problem import Problem
from datasource.tls import Tls
from datasource.web import WebService
from tests.support.books import Message
from tests.support.registry import Registry

NINE = datetime(2026, 11, 11, 9, tzinfo=UTC)


@pytest.fixture
def registry():
    with Registry() as registry:
        yield registry


def written(registry, schema, row):
    return AvroSerializer(registry.client, json.dumps(schema))(
        row, SerializationContext("t", MessageField.VALUE)
    )


def read(registry, *values):
    messages = asyncio.run(
        Codec(WebService(registry.url, "registry")).plain([Message(None, each) for each in values])
    )
    return [each.value for each in messages]


def record(name, **fields):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": key, "type": each} for key, each in fields.items()],
    }


def test_debeziums_envelope_keeps_its_wall_clock_and_its_decimals(registry):
    row = record(
        "Value",
        hour={"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"},
        sales=["null", {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 4}],
        refunds=record("io.debezium.data.VariableScaleDecimal", scale="int", value="bytes"),
    )
    envelope = record("Envelope", before=["null", row], after=["null", "Value"], op="string") | {
        "connect.name": "Envelope"
    }
    before = {"hour": int(NINE.timestamp()) * 10**6, "sales": None, "refunds": {"scale": 1, "value": b"\xff"}}
    (value,) = read(
        registry,
        written(
            registry, envelope, {"before": before, "after": before | {"sales": Decimal("0.1001")}, "op": "u"}
        ),
    )
    opened = open_message(value)
    assert (opened.kind, opened.has_schema, opened.changes[0].before["sales"]) == ("debezium", True, None)
    assert opened.changes[0].after == {
        "hour": "2026-11-11T09:00:00",
        "sales": Decimal("0.1001"),
        "refunds": Decimal("-0.1"),
    }


@pytest.mark.parametrize(
    ("name", "hour"),
    [("Row", 1794387600000), ("org.apache.flink.avro.generated.record", "2026-11-11T09:00:00")],
)
def test_a_timestamp_is_an_instant_unless_flink_wrote_it(registry, name, hour):
    schema = record(name, hour={"type": "long", "logicalType": "timestamp-millis"}, sales="double")
    (value,) = read(registry, written(registry, schema, {"hour": NINE, "sales": float("nan")}))
    assert json.loads(value) == {"hour": hour, "sales": "nan"}


def test_a_message_of_the_wrong_length_spoils_none_of_its_neighbours(registry):
    good = [
        written(registry, record("Row", id="string", sales="long"), {"id": "A", "sales": each})
        for each in range(5)
    ]
    values = read(registry, good[0], good[1][:-1], good[2] + b"\2", good[3], b'{"sales":9}', None)
    assert values == [b'{"id":"A","sales":0}', MISFIT, MISFIT, b'{"id":"A","sales":3}', b'{"sales":9}', None]


def test_an_unknown_id_is_named_and_a_distant_registry_needs_tls(registry):
    with pytest.raises(Problem, match="waits for schema 77, which"):
        read(registry, b"\0\0\0\0\x4d\2")
    with pytest.raises(Problem, match="is not encrypted"):
        WebService(registry.url, "registry", tls=Tls(enabled=True)).ask()
