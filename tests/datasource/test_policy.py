from dataclasses import replace
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from datasource.feed.policy import Condition, Policy, effective_pin
from datasource.health import Rules
from indicators.model.contract import STORE_HOUR, Link, RouteName
from indicators.model.doubts import Doubt, Reason, Verdict, Witness
from indicators.snapshot.sources import Switch

ROUTES = (RouteName.STREAM, RouteName.TABLES, RouteName.STANDBY)
FRESH, STALE = Condition(True, True), Condition(False, True)
STARTING = Condition(False, False, is_pending=True)
COLD = Condition(False, False)
WARMING = Condition(True, False)


class Chooser:
    def __init__(self):
        self.policy = Policy(Rules())

    def __call__(self, second, *conditions, is_master=True, pinned=False, screen=None):
        switch = Switch(is_master, pinned)
        return self.policy.choose(
            dict(zip(ROUTES, conditions, strict=True)), switch, effective_pin(screen, switch), second
        )


def test_it_leaves_at_once_and_returns_after_exactly_the_failback_time():
    choose = Chooser()
    assert choose(0, FRESH, FRESH, FRESH) == "stream"
    assert choose(1, STALE, FRESH, FRESH) == "tables"
    assert choose(2, STALE, STALE, FRESH) == "standby"
    assert choose(10, FRESH, STALE, FRESH) == choose(69.99, FRESH, STALE, FRESH) == "standby"
    assert choose(70, FRESH, STALE, FRESH) == "stream"


def test_a_flap_restarts_the_wait():
    choose = Chooser()
    for second, stream in ((0, STALE), (1, FRESH), (50, STALE), (51, FRESH), (110, FRESH)):
        assert choose(second, stream, FRESH, COLD) == "tables"
    assert choose(111, FRESH, FRESH, COLD) == "stream"


def test_a_route_that_is_merely_slower_to_start_does_not_wait():
    choose = Chooser()
    assert choose(0, STARTING, FRESH, COLD) == "tables"
    assert choose(1, FRESH, FRESH, COLD) == "stream"


def test_with_nothing_fresh_it_stays_and_a_route_must_catch_up_first():
    choose = Chooser()
    choose(0, FRESH, FRESH, COLD)
    assert choose(1, STALE, WARMING, WARMING) == "stream"


def test_starting_on_a_stale_feed_shows_the_newest_it_holds():
    choose = Chooser()
    assert choose(0, STARTING, replace(STALE, as_of=9), COLD) is None
    assert choose(3, replace(STALE, as_of=5), replace(STALE, as_of=9), COLD) == "tables"


def test_is_master_0_prefers_only_a_fresh_standby():
    choose = Chooser()
    assert choose(0, FRESH, FRESH, COLD, is_master=False) == "stream"
    assert choose(1, FRESH, FRESH, FRESH, is_master=False) == "standby"
    assert choose(2, FRESH, FRESH, STALE, is_master=False) == "stream"


def test_a_standby_with_no_heartbeat_is_taken_only_on_the_switchs_word():
    choose, unvouched = Chooser(), replace(FRESH, has_heartbeat=False)
    choose(0, FRESH, FRESH, unvouched)
    assert choose(1, STALE, STALE, unvouched) == "stream"
    assert choose(2, STALE, STALE, unvouched, is_master=False) == "standby"


def test_a_screens_pin_beats_the_fleets_and_both_hold_when_stale():
    choose = Chooser()
    assert choose(0, FRESH, FRESH, COLD, is_master=False, pinned=True) == "stream"
    assert choose(1, FRESH, FRESH, FRESH, is_master=False, pinned=True) == "standby"
    assert choose(2, FRESH, FRESH, STALE, is_master=False, pinned=True) == "standby"
    assert choose(3, STALE, STALE, FRESH, is_master=False, pinned=True, screen=Link.PRIMARY) == "stream"


@given(
    st.lists(
        st.tuples(st.tuples(*[st.sampled_from([FRESH, STALE, COLD, WARMING])] * 3), st.booleans()),
        max_size=30,
    )
)
def test_once_shown_it_never_stays_on_a_stale_route_beside_a_fresh_one(steps):
    choose = Chooser()
    choose(0, FRESH, COLD, COLD)
    for second, (conditions, is_master) in enumerate(steps):
        shown = choose(second * 70, *conditions, is_master=is_master)
        assert conditions[ROUTES.index(shown)].is_fresh or FRESH not in conditions


def test_a_replaying_route_is_not_left_for_older_figures():
    choose, replaying = Chooser(), replace(COLD, as_of=100)
    choose(0, FRESH, COLD, COLD)
    assert choose(1, replaying, COLD, replace(FRESH, as_of=97)) == "stream"
    assert choose(2, replaying, COLD, replace(FRESH, as_of=101)) == "standby"


def short_of(route, paid=0):
    return replace(
        FRESH, verdict=Verdict((Doubt(Reason.SHORT, 0, 5, Witness(route, STORE_HOUR)),)), paid=paid
    )


def test_it_leaves_a_route_in_doubt_only_for_one_that_is_not():
    choose, short = Chooser(), short_of(RouteName.TABLES)
    choose(0, FRESH, FRESH, COLD)
    assert choose(1, short, short, COLD) == "stream"
    assert choose(2, short, FRESH, COLD) == choose(500, short, FRESH, COLD) == "tables"


def test_a_standby_that_was_warmed_to_compare_takes_no_screen():
    choose, short = Chooser(), short_of(RouteName.STANDBY)
    choose(0, FRESH, FRESH, FRESH)
    assert choose(1, short, short, FRESH) == "stream"
    assert choose(2, short, short, FRESH, is_master=False) == "standby"


def test_a_scan_that_is_short_replaces_old_figures_only_once_it_has_more():
    choose, dead = Chooser(), replace(STALE, paid=1000)
    choose(0, FRESH, COLD, COLD)
    assert choose(1, dead, COLD, short_of(RouteName.STREAM, 400), is_master=False) == "stream"
    assert choose(2, dead, COLD, short_of(RouteName.STREAM, 1400), is_master=False) == "standby"


def test_on_an_overloaded_machine_it_does_not_chase_whichever_route_is_fresh():
    choose = Chooser()
    shown = [
        choose(second, *[(FRESH, STALE), (STALE, FRESH)][second // 6 % 2], COLD) for second in range(110)
    ]
    assert sum(before != after for before, after in pairwise(shown)) == 2


def test_at_the_start_a_warm_standby_waits_for_the_primary_but_not_for_ever():
    choose = Chooser()
    assert choose(0, STARTING, WARMING, FRESH) is choose(14, STARTING, WARMING, FRESH) is None
    assert choose(15, STARTING, WARMING, FRESH) == "standby"
