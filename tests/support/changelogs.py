"""Writes one history of rows in each change log's own format, as their documentation gives it."""

import base64
import json
from datetime import datetime, timedelta
from decimal import Decimal

KEY = ("hour", "store_id", "channel")
_SCHEMA = [
    {"field": "hour", "type": "int64", "name": "io.debezium.time.MicroTimestamp"},
    {"field": "store_id", "type": "string"},
    {"field": "channel", "type": "string"},
    {
        "field": "sales",
        "type": "bytes",
        "name": "org.apache.kafka.connect.data.Decimal",
        "parameters": {"scale": "2"},
    },
]


def base64_cents(amount):
    cents = int(Decimal(amount) * 100)
    return base64.b64encode(cents.to_bytes(cents.bit_length() // 8 + 1, signed=True)).decode()


def wall_millis(moment):
    return (datetime.fromisoformat(str(moment)) - datetime(1970, 1, 1)) // timedelta(milliseconds=1)


def _key(row):
    return {name: row[name] for name in KEY}


def _typed(row, per_millisecond=1000):
    money = {"sales": base64_cents(row["sales"])} if row and "sales" in row else {}
    return row and row | {"hour": wall_millis(row["hour"]) * per_millisecond} | money


def _connect(row):
    return {"schema": {"type": "struct", "fields": _SCHEMA}, "payload": _typed(row)}


def _debezium(before, after, spell):
    op = "d" if after is None else "u" if before else "c"
    return {"before": spell(before), "after": spell(after), "source": {"table": "t"}, "op": op}


def flink_upsert(before, after):
    return ([(_key(before), None)] if before else []) + ([(_key(after), after)] if after else [])


def flink_debezium(before, after):
    changes = [
        ({"before": before, "after": None, "op": "d"}, before),
        ({"before": None, "after": after, "op": "c"}, after),
    ]
    return [(None, change) for change, row in changes if row]


def debezium_with_schema(before, after):
    schema = {
        "type": "struct",
        "fields": [{"field": each, "type": "struct", "fields": _SCHEMA} for each in ("before", "after")],
    }
    key = _connect(_key(after or before))
    return [(key, {"schema": schema, "payload": _debezium(before, after, _typed)})] + [(key, None)] * (
        after is None
    )


def debezium_bare(before, after):
    return [({"id": 1}, _debezium(before, after, lambda row: _typed(row, 1)))] + [({"id": 1}, None)] * (
        after is None
    )


def debezium_flattened(before, after):
    gone = [before] if before and (after is None or _key(before) != _key(after)) else []
    rows = [(row, "true") for row in gone] + [(after, "false")] * bool(after)
    return [(None, row | {"hour": wall_millis(row["hour"]), "__deleted": mark}) for row, mark in rows]


def connect(before, after):
    gone = [(_connect(_key(before)), None)] if before else []
    return gone + ([(_connect(_key(after)), _connect(after))] if after else [])


def _old(before, after):
    return (
        {name: value for name, value in before.items() if after[name] != value} if before and after else None
    )


def canal(before, after):
    kind, old = "DELETE" if after is None else "UPDATE" if before else "INSERT", _old(before, after)
    ddl = {"data": None, "isDdl": True, "type": "ALTER", "table": "t"}
    return [
        (None, ddl),
        (None, {"data": [after or before], "old": old and [old], "isDdl": False, "type": kind, "table": "t"}),
    ]


def maxwell(before, after):
    kind = "delete" if after is None else "update" if before else "insert"
    start = {"database": "d", "table": "t", "type": "bootstrap-start", "data": {}}
    return [
        (None, start),
        (
            {"pk.id": 1},
            {
                "database": "d",
                "table": "t",
                "type": kind,
                "data": after or before,
                "old": _old(before, after),
            },
        ),
    ]


WRITERS = (
    flink_upsert,
    flink_debezium,
    debezium_with_schema,
    debezium_bare,
    debezium_flattened,
    connect,
    canal,
    maxwell,
)


def encoded(pairs):
    return [tuple(None if each is None else json.dumps(each).encode() for each in pair) for pair in pairs]
