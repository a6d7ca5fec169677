from dataclasses import replace

from datasource.clock import Clock
from datasource.health import Look, RouteHealth, Rules
from indicators.ledger.daybook import Beat
from tests.support.books import SHANGHAI, Books

NOON = Books().instant("2026-11-11 12:00")


def at(second):
    return NOON + round(second * 1000)


class Watched:
    def __init__(self, business=SHANGHAI):
        self.health = RouteHealth(Rules(), business)

    def look(self, second, trusted=True, changed=None, **beats):
        seen = {channel: Beat(at(beat)) for channel, beat in beats.items()}
        self.health.observe(
            Look(second, at(second), seen, trusted, changed_at=changed and at(changed)), second
        )
        return self

    def is_alive(self, second):
        return self.health.is_alive(second, at(second))


def test_a_route_goes_stale_on_a_timer_however_often_its_old_beat_is_read():
    route = Watched().look(0, a=0).look(10, a=0).look(14, a=0)
    assert route.is_alive(14.999)
    assert not route.is_alive(15)
    assert route.health.as_of == at(0)


def test_a_first_beat_counts_from_when_it_was_written():
    assert not Watched().look(60, a=0).is_alive(60)
    assert Watched().look(10, a=0).is_alive(14.9)


def test_with_an_unchecked_clock_only_an_advance_counts():
    route = Watched().look(0, trusted=False, a=0)
    assert not route.is_alive(0)
    assert route.look(1, trusted=False, a=1).is_alive(1)


def test_a_backlog_of_beats_from_a_feed_that_has_since_died_is_not_life():
    assert not Watched().look(0, a=0).look(90, a=60).is_alive(90)


def test_beats_that_arrive_late_count_up_to_max_lag():
    assert Watched().look(200, a=80).look(201, a=81).is_alive(201)
    assert not Watched().look(200, a=79).look(201, a=80).is_alive(201)


def test_a_replay_is_stale_until_it_passes_its_mark():
    route = Watched().look(100, a=100).look(101, a=70)
    assert not route.is_alive(101)
    assert not route.look(102, a=100).health.is_ready
    assert route.look(103, a=101).is_alive(103)


def test_one_dead_channel_does_not_fail_the_route_even_if_its_clock_ran_ahead():
    assert Watched().look(0, a=0, b=60).look(29, a=29, b=60).look(30, a=30, b=60).is_alive(31)


def test_with_no_heartbeat_only_quiet_trading_time_counts():
    route = Watched().look(1, changed=1)
    assert route.look(900, changed=1).is_alive(900.9)
    assert not route.is_alive(901)
    closed = Watched(replace(SHANGHAI, trading_hours=(18, 23))).look(1, changed=1)
    assert closed.look(5000, changed=1).is_alive(5000)
    assert not closed.is_alive(5015)


def test_time_asleep_counts_as_elapsed_and_the_server_sets_the_time():
    wall, monotonic = [1000.0], [5.0]
    clock = Clock(lambda: wall[0], lambda: monotonic[0])
    clock.set(400_000)
    wall[0] += 3600
    assert (clock.elapsed(), clock.now()) == (3605, 4_000_000)
    wall[0] -= 600
    assert (clock.elapsed(), clock.now()) == (3605, 4_000_000)
    clock.set(9, by_database=False)
    assert clock.now() == 9


def test_an_old_beat_from_a_new_channel_is_not_life():
    restarted = Watched().look(0, a=0).look(19, a=0).look(20, placeholder=-86_400)
    assert not restarted.is_alive(20)
    assert not restarted.health.is_ready
    assert restarted.look(21, a=21).is_alive(21)
    assert not Watched().look(0, a=0).look(19, a=0).look(20, a=0, b=-5).is_alive(20)
