from datetime import timedelta
from itertools import pairwise

from pipeline.simulator.chain import OPENING_MOMENT, build_chain
from pipeline.simulator.orders import OrderStream

HOUR = OPENING_MOMENT.replace(minute=0)


def lines(seed, *minutes):
    stream, marks = (
        OrderStream(build_chain(seed, 50), seed),
        [HOUR + timedelta(minutes=each) for each in minutes],
    )
    parts = [stream.arrivals(HOUR, start, end) for start, end in pairwise(marks)]
    return sorted(
        row
        for part in parts
        for row in zip(part["order_id"], part["paid_at"], part["channel"], part["amount"], strict=True)
    )


def test_a_seed_gives_the_same_orders_however_time_is_sliced():
    assert lines(1, 0, 24) == lines(1, 0, 3, 17, 24) != lines(2, 0, 24)


def test_marketplaces_lag_and_some_lines_are_refunds():
    found = lines(1, 0, 24)
    newest = {channel: paid_at for _, paid_at, channel, _ in found}
    assert newest["tmall"][11:16] == "20:17"
    assert newest["store"][11:16] == "20:23"
    assert 0.01 < sum(amount < 0 for *_, amount in found) / len(found) < 0.05
