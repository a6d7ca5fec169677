import time
from types import SimpleNamespace

import pytest

from widgets.shell.refreshing import Refreshing


def snapshots_taken(monkeypatch, sold_at, seconds):
    """In milliseconds, with a timer that is never late."""
    now, refreshing, taken = 0, Refreshing(), []
    for clock in ("time", "monotonic"):
        monkeypatch.setattr(time, clock, lambda: now / 1000)
    figures = [object() for _each in range(len(sold_at) + 1)]
    status = SimpleNamespace(is_settled=True, is_catching_up=False)
    shown = SimpleNamespace(figures=figures[0], status=status)
    while now < seconds * 1000:
        arrivals = sum(each <= now for each in sold_at)
        if refreshing.look(arrivals, is_busy=False):
            before, shown = shown, SimpleNamespace(figures=figures[arrivals], status=status)
            refreshing.note_snapshot()
            refreshing.plan(before, shown)
            taken.append(now)
        now += refreshing.milliseconds_to_wait
    return taken


@pytest.mark.parametrize(("apart", "longest_wait"), [(251, 20), (1013, 20), (3, 80), (7001, 200)])
def test_a_sale_is_taken_up_promptly_however_they_come(monkeypatch, apart, longest_wait):
    sold_at = range(apart, min(20 * apart, 30_000), apart)
    taken = snapshots_taken(monkeypatch, sold_at, 31)
    assert max(min(each for each in taken if each >= sale) - sale for sale in sold_at) <= longest_wait


def test_a_flood_gets_at_most_13_snapshots_a_second_and_a_silence_one(monkeypatch):
    taken = snapshots_taken(monkeypatch, range(0, 2000, 2), 20)
    assert len([each for each in taken if each < 2000]) <= 26
    assert [each // 1000 for each in taken if each >= 10_000] == list(range(10, 20))
