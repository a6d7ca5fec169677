"""Updates and deletes that give nothing of the old row but its Kafka key."""

import json
import struct
import uuid
from datetime import timedelta

import pytest

from datasource.kafka import known_rows
from datasource.kafka.joining import plan_joining
from datasource.kafka.subscription import Extent
from indicators.model.contract import HEARTBEAT, STORE_HOUR
from tests.support.books import DAY, Books, Message
from tests.support.registry import Registry
from tests.support.serializers import avro, record
from tests.support.topic import Topic

ROW = {"hour": "2026-11-11 20:00:00", "store_id": "A", "channel": "c", "sales": 10}
MOVED, YESTERDAYS = ROW | {"store_id": "B"}, ROW | {"hour": "2026-11-10 20:00:00"}
AVRO_ROW = record("Row", hour="string", store_id="string", channel="string", sales="double")
LOGS = {
    "flattened": lambda op, row: row | {"__op": op},
    "flattened with no op": lambda op, row: row | {"__deleted": "false"},
    "no old row": lambda op, row: {"op": op, "before": None, "after": row},
    "only the old id": lambda op, row: {"op": op, "before": {"id": 1} if op == "u" else None, "after": row},
    "DTS": lambda op, row: {"meta": {"op": "upd" if op == "u" else "ins"}, "data": row},
}
KEYS = {
    "long": lambda number: struct.pack(">q", number),
    "UUID": lambda number: uuid.uuid5(uuid.NAMESPACE_DNS, str(number)).bytes,
    "text": lambda number: b"S%d|2026-11-11 20:00:00" % number,
    "JSON": lambda number: b'{"id": %d}' % number,
}


def sent(key, value):
    return Message(key, value and json.dumps(value).encode(), timestamp=Books().now)


def stores(topic):
    found = topic.settled().books.figures().stores
    return {each.id: net / 10_000 for each, net in zip(found.roster, found.net, strict=True) if net}


def doubted(topic):
    return [back for back in (0, 1) if topic.intake.losses(DAY - timedelta(days=back))]


@pytest.fixture
def registry():
    with Registry() as registry:
        yield registry


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_a_change_logs_row_moves_with_its_key_and_goes_with_its_tombstone(log, key):
    history = [sent(key(1), log("c", ROW)), sent(key(1), log("u", MOVED))]
    topic = Topic().deliver(*history)
    assert (topic.total, stores(topic), topic.reasons) == (10, {"B": 10}, "")
    assert topic.deliver(sent(key(1), None)).settled().total == 0


@pytest.mark.parametrize("name", ["flattened", "no old row"])
def test_a_replayed_log_ends_as_it_did_and_an_update_may_leave_the_filter(name):
    history = [sent(b"1", LOGS[name](op, row | {"ok": 1})) for op, row in (("c", ROW), ("u", MOVED))]
    topic = Topic(where={"ok": 1}).deliver(*history).deliver(*history)
    assert stores(topic) == {"B": 10}
    assert topic.deliver(sent(b"1", LOGS[name]("u", MOVED | {"ok": 0}))).settled().total == 0


@pytest.mark.parametrize("wrap", [dict, lambda row: {"op": "c", "before": None, "after": row}])
def test_no_move_is_inferred_from_a_key_that_may_only_choose_the_partition(wrap):
    assert Topic().deliver(sent(b"c", wrap(ROW)), sent(b"c", wrap(MOVED))).settled().total == 20


def test_another_tables_row_with_the_same_key_removes_none_of_ours():
    def event(table, op, row):
        return sent(b'{"id": 1}', {"op": op, "before": None, "after": row, "source": {"table": table}})

    topic = Topic(where={"source.table": "live"}).deliver(event("live", "u", ROW), event("test", "u", MOVED))
    assert stores(topic.deliver(event("test", "d", None), sent(b'{"id": 1}', None))) == {"A": 10}


def test_a_move_in_avro_needs_no_key_schema_and_outlasts_a_wait_for_one(registry):
    write = avro(registry, record("Change", op="string", before="null", after=AVRO_ROW))
    key = avro(registry, record("Key", id="long"))
    own, unseen = (key({"id": each}).value for each in (1, 2))
    insert, move, other = (
        write({"op": op, "before": None, "after": row}, own)
        for op, row in (("c", ROW), ("u", MOVED), ("u", ROW | {"store_id": "C"}))
    )
    topic = Topic(registry=registry).deliver(insert)
    asked = registry.asked
    assert (stores(topic.deliver(move)), registry.asked) == ({"B": 10}, asked)
    # The second message stops the batch for its key's schema, and the first is then read again.
    assert (stores(topic.deliver(other, Message(unseen, None))), registry.asked) == ({"C": 10}, asked + 1)


@pytest.mark.parametrize("layout", [{}, {"time_format": "epoch_millis"}, {"constants": {"channel": "c"}}])
@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
def test_a_null_value_deletes_the_one_row_of_any_key_and_an_unseen_key_is_harmless(key, layout):
    topic = Topic(**layout).deliver(
        sent(key(1), ROW), sent(key(2), MOVED), sent(key(2), MOVED | {"sales": 20})
    )
    topic.deliver(sent(key(2), None), sent(key(2), None), sent(key(3), None))
    assert (stores(topic), topic.reasons, doubted(topic)) == ({"A": 10}, "", [])


def test_a_text_key_retires_a_beat():
    topic = Topic(HEARTBEAT)
    topic.deliver(*(sent(each.encode(), {"channel": each, "beat_at": topic.books.now}) for each in "ab"))
    assert set(topic.deliver(sent(b"b", None)).settled().intake.beats) == {"a"}


@pytest.mark.parametrize(("others", "days"), [([MOVED], [0]), ([YESTERDAYS], [0, 1])])
def test_a_delete_of_a_key_with_several_rows_puts_their_days_in_doubt(others, days):
    topic = Topic()
    topic.intake.first_day -= timedelta(days=1)
    topic.deliver(sent(b"other", YESTERDAYS | {"store_id": "Z"}))
    topic.deliver(*(sent(b"k", each) for each in (ROW, *others, None)))
    assert (doubted(topic), topic.rejects.count, "several rows" in topic.reasons) == (days, 1, True)
    assert doubted(topic.deliver(*(sent(b"k", each) for each in (ROW, *others)))) == []


def test_the_earliest_of_a_keys_many_rows_is_in_doubt_too():
    topic, todays = Topic(), [ROW | {"store_id": f"S{each}"} for each in range(20)]
    topic.intake.first_day -= timedelta(days=1)
    assert doubted(topic.deliver(*(sent(b"k", each) for each in (YESTERDAYS, *todays, None)))) == [0, 1]


def test_an_unreadable_value_puts_its_binary_keys_row_in_doubt():
    assert doubted(Topic().deliver(sent(b"k", ROW), Message(b"k", b"junk", timestamp=Books().now))) == [0]


def test_a_delete_of_a_forgotten_key_is_in_doubt(monkeypatch):
    monkeypatch.setattr(known_rows, "_MOST_ROWS", 10)
    topic = Topic()
    for each in range(20):
        topic.deliver(sent(b"%d" % each, ROW | {"store_id": f"S{each}"}))
    assert (topic.deliver(sent(b"19", None)).settled().total, doubted(topic)) == (190, [])
    assert (topic.deliver(sent(b"0", None)).settled().total, doubted(topic)) == (190, [0])


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
@pytest.mark.parametrize(
    ("change", "days"), [({"sales": 20}, []), ({"store_id": "B"}, [0]), ({"ok": 0}, [0])]
)
def test_a_forgotten_key_raises_doubt_only_if_its_row_moves_or_leaves(monkeypatch, log, change, days):
    monkeypatch.setattr(known_rows, "_MOST_ROWS", 10)
    topic, rows = Topic(where={"ok": 1}), [ROW | {"store_id": f"S{each}", "ok": 1} for each in range(40)]
    for number, row in enumerate(rows):
        topic.deliver(sent(b"%d" % number, log("c", row)))
    assert (topic.total, doubted(topic)) == (400, [])
    for _again in range(2):
        assert doubted(topic.deliver(sent(b"3", log("u", rows[3] | change)))) == days


def test_a_row_moves_with_its_key_when_the_keys_schema_changes(registry):
    write = avro(registry, record("Change", op="string", before="null", after=AVRO_ROW))
    old, new = (avro(registry, record("Key", id=kind))({"id": 1}).value for kind in ("int", "long"))
    topic = Topic(registry=registry).deliver(write({"op": "c", "before": None, "after": ROW}, old))
    assert old != new
    assert stores(topic.deliver(write({"op": "u", "before": None, "after": MOVED}, new))) == {"B": 10}


def test_numbers_that_end_in_the_same_bytes_are_different_keys():
    log, key = LOGS["flattened"], KEYS["long"]
    topic = Topic().deliver(sent(key(1), log("c", ROW)), sent(key(1 + 2**24), log("c", MOVED)))
    assert (stores(topic), doubted(topic)) == ({"A": 10, "B": 10}, [])


def test_an_unseen_keys_delete_is_in_doubt_beside_rows_from_the_tables_until_the_key_comes_again():
    tables, topic = Books(), Topic()
    topic.books.decoding.catalog.add_series(STORE_HOUR, (0, "A", "c"), 9)
    tables.add(STORE_HOUR, [ROW, MOVED])
    topic.intake.ledger.adopt(DAY, tables.ledger.indicator_days(DAY))
    assert doubted(topic.deliver(sent(b"A", None))) == [0]
    assert doubted(topic.deliver(sent(b"A", ROW))) == []


@pytest.mark.parametrize(
    ("message", "is_doubted"),
    [
        (LOGS["flattened"]("u", MOVED), True),
        ({"op": "u", "before": ROW, "after": MOVED}, False),
        (ROW, False),
    ],
)
def test_the_cache_does_not_make_up_for_retention_where_a_move_would_go_unseen(message, is_doubted):
    saved, topic = Books(), Topic()
    saved.add(STORE_HOUR, [ROW])
    extents = {"t": Extent(cut=saved.now - 60_000, oldest=saved.now - 60_000, counts=())}
    topic.intake.joining = plan_joining(
        {"t": [STORE_HOUR]}, extents, saved.business.calendar, saved=saved.book(DAY)
    )
    assert (0 in doubted(topic.deliver(sent(b"1", message)))) is is_doubted


def test_keys_that_name_their_rows_are_not_remembered():
    key = json.dumps({name: ROW[name] for name in ("hour", "store_id", "channel")}).encode()
    for value in (ROW, ROW | {"__op": "c"}):
        assert Topic().deliver(sent(key, value)).intake._decoders[STORE_HOUR].known.rows(key) == ()


@pytest.mark.parametrize("connector", ["mysql", "postgresql"])
def test_postgresql_is_named_only_when_it_is_the_source(connector):
    topic = Topic().deliver(sent(b"3", {"op": "d", "before": {"id": 3}, "source": {"connector": connector}}))
    assert (topic.rejects.count, "PostgreSQL" in topic.reasons) == (1, connector == "postgresql")
