import json
from collections import Counter
from datetime import timedelta
from decimal import Decimal

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from datasource.kafka.messages import SalesDecoder
from indicators.model.contract import SALES, STORE_HOUR
from indicators.model.dimensions import Channel, Dimensions, Group, Scope, Store
from indicators.model.money import to_decimal
from tests.support.books import DAY, Books, Message, message

DIMENSIONS = Dimensions(
    {"S0": Store("S0", "Zero", "East"), "S1": Store("S1", "One", "East"), "S2": Store("S2", "Two", "West")},
    {"store": Channel("store", "Stores", Group.OFFLINE), "tmall": Channel("tmall", "Tmall", Group.ONLINE)},
)
keys = st.tuples(
    st.sampled_from([DAY, DAY - timedelta(days=1)]),
    st.sampled_from([0, 9, 20]),
    st.sampled_from(["S0", "S1", "S2", "unlisted"]),
    st.sampled_from(["store", "tmall", "unlisted"]),
)
amounts = st.decimals(0, 10**12, places=4)
rows = st.fixed_dictionaries(
    {"sales": amounts, "orders": st.integers(0, 10**6)}, optional={"refunds": amounts}
)
histories = st.dictionaries(keys, st.lists(st.none() | rows, min_size=1, max_size=4), min_size=1, max_size=25)


def spell(key, row, random):
    day, hour, store, channel = key
    time = random.choice([f"{day} {hour:02}:00:00", f"{day}T{hour:02}:00:00.0", f"{day}T{hour:02}:00+08:00"])
    fields = {"hour": time, "store_id": store, "channel": channel}
    if row is None:
        return Message(json.dumps(fields).encode(), None)
    forms = ["{}", '"{}"', "{:E}"]
    numbers = ", ".join(
        f'"{name}": {random.choice(forms).format(Decimal(value))}' for name, value in row.items()
    )
    return Message(None, f"{json.dumps(fields)[:-1]}, {numbers}}}".encode())


def deliver(history, random):
    """Each key's own order is kept. Everything else is left to chance."""
    queues = {
        key: [row for row in rows for _ in range(random.randint(1, 2))] for key, rows in history.items()
    }
    turns = [key for key, queue in queues.items() for _ in queue]
    random.shuffle(turns)
    messages = [spell(key, queues[key].pop(0), random) for key in turns]
    # A redelivery from an earlier offset.
    messages += messages[random.randint(0, len(messages)) :]
    books = Books(dimensions=DIMENSIONS)
    decoder = SalesDecoder(STORE_HOUR, books.decoding)
    while messages:
        size = random.randint(1, 12)
        books.ledger.apply(decoder.decode(messages[:size]))
        messages = messages[size:]
        if random.random() < 0.5:
            books.ledger.indicator_days(DAY)
    assert books.decoding.rejects.count == 0
    return books


def contents(books):
    series = {number: key[1:] for key, number in books.decoding.catalog.series[STORE_HOUR].items()}
    found = {}
    for day in list(books.ledger.days()):
        for indicator_day in books.ledger.indicator_days(day).values():
            for slot, block in indicator_day.blocks.items():
                for number in np.flatnonzero(block.present):
                    sent = [
                        (field.name, block.values[bit, number])
                        for bit, field in enumerate(STORE_HOUR.values)
                        if block.present[number] >> bit & 1
                    ]
                    found[day, slot, *series[number]] = {
                        name: value if name == "orders" else to_decimal(value) for name, value in sent
                    }
    return found


@given(histories, st.randoms(use_true_random=True), st.integers())
def test_duplicates_deletes_batching_and_interleaving_give_the_same_ledger(history, random, seed):
    random.seed(seed)
    expected = {key: rows[-1] for key, rows in history.items() if rows[-1] is not None}
    assert contents(deliver(history, random)) == expected
    assert contents(deliver(history, random)) == expected


@given(
    histories,
    st.randoms(use_true_random=True),
    st.sampled_from([Scope(), Scope("East"), Scope(None, "tmall")]),
)
def test_total_equals_channels_equals_stores_equals_hours(history, random, scope):
    random.seed(len(history))
    by_hour, by_store, by_channel = Counter(), Counter(), Counter()
    today = {key: rows[-1] for key, rows in history.items() if key[0] == DAY and rows[-1]}
    for (_, hour, store, channel), row in today.items():
        if scope.channel in (None, channel) and (scope.region is None or store in ("S0", "S1")):
            for sums, part in ((by_hour, hour), (by_store, store), (by_channel, channel)):
                sums[part] += row["sales"] - row.get("refunds", 0)
    figures = deliver(history, random).figures(scope=scope)
    assert to_decimal(figures.headline.amount) == by_hour.total()
    if today:
        stores = figures.stores
        shown = [
            {hour.hour: hour.net for hour in figures.hours.elapsed},
            {stores.roster[number].id: stores.net[number] for number in stores.order},
            {line.channel.id: line.net for group in figures.channels.groups for line in group.lines},
        ]
        for parts, expected in zip(shown, (by_hour, by_store, by_channel), strict=True):
            assert sum(parts.values()) == figures.headline.amount
            assert Counter({part: to_decimal(net) for part, net in parts.items()}) == expected


def test_a_indicator_day_does_not_change_under_its_reader():
    books = Books()
    row = {"hour": "2026-11-11 10:00:00", "store_id": "S1", "channel": "store"}
    books.add(STORE_HOUR, [row | {"sales": 1}, row | {"hour": "2026-11-11 09:00:00", "sales": 4}])
    before = books.ledger.indicator_days(DAY)[STORE_HOUR]
    books.add(STORE_HOUR, [row | {"sales": 1}])
    assert books.ledger.indicator_days(DAY)[STORE_HOUR] is before
    books.add(STORE_HOUR, [row | {"sales": 2}])
    after = books.ledger.indicator_days(DAY)[STORE_HOUR]
    assert (before.by_series(SALES, 1)[0], after.by_series(SALES, 1)[0]) == (50_000, 60_000)
    assert after.blocks[9] is before.blocks[9]


def test_a_key_that_moved_partition_keeps_its_newest_value():
    books = Books()
    decoder = SalesDecoder(STORE_HOUR, books.decoding)
    row = {"hour": "2026-11-11 10:00:00", "store_id": "S1", "channel": "store"}
    books.ledger.apply(decoder.decode([message(row | {"sales": 9}, partition=7, timestamp=2000)]))
    books.ledger.apply(decoder.decode([message(row | {"sales": 1}, partition=0, timestamp=1000)]))
    assert books.figures().headline.amount == 90_000
    # Within a partition the offset decides, even if a producer's clock stepped back.
    books.ledger.apply(decoder.decode([message(row | {"sales": 3}, partition=7, timestamp=1500)]))
    assert books.figures().headline.amount == 30_000
