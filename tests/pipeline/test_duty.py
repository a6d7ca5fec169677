from datasource.health import Rules
from indicators.snapshot.sources import Switch
from pipeline.standby.duty import Duty, PrimaryView

FRESH, STALE = PrimaryView(True), PrimaryView(False)
AGREEING, DISPUTED = PrimaryView(True, dispute=""), PrimaryView(True, dispute="it is off by 5")
ON_PRIMARY, ON_STANDBY = Switch(), Switch(is_master=False)


def job():
    duty = Duty(Rules())

    def decide(second, primary, switch=ON_PRIMARY, is_warm=False):
        decision = duty.decide(primary, switch, is_warm=is_warm, now=round(second * 1000), elapsed=second)
        return decision.scans, decision.is_master

    return decide


def test_it_scans_after_exactly_start_after_and_takes_over_only_when_warm():
    decide = job()
    assert decide(0, FRESH) == decide(10, STALE) == decide(69.99, STALE) == (False, None)
    assert decide(70, STALE) == (True, None)
    assert decide(80, STALE, is_warm=True) == (True, False)


def test_a_primary_that_returns_during_the_first_pass_is_still_compared():
    decide = job()
    decide(0, STALE)
    decide(60, STALE)
    assert decide(65, FRESH, is_warm=True) == (True, False)


def test_it_hands_back_only_to_a_primary_that_is_steady_and_agrees():
    decide = job()
    for second, primary in ((0, STALE), (10, AGREEING), (69.99, AGREEING), (70, DISPUTED), (71, FRESH)):
        assert decide(second, primary, ON_STANDBY, is_warm=True) == (True, None)
    assert decide(72, AGREEING, ON_STANDBY, is_warm=True) == (True, True)
    assert decide(101, FRESH) == (True, None)
    assert decide(102, FRESH) == (False, None)


def test_pins_overrule_it_at_once():
    decide = job()
    decide(0, STALE, ON_STANDBY)
    assert decide(500, STALE, Switch(True, pinned=True), is_warm=True) == (False, None)
    decide(501, AGREEING)
    assert decide(900, AGREEING, Switch(False, pinned=True), is_warm=True) == (True, None)


def test_warming_scans_for_its_time_and_never_switches():
    decide, warm = job(), Switch(warm_until=900_000)
    assert decide(899, FRESH, warm, is_warm=True) == (True, None)
    assert decide(900, FRESH, warm, is_warm=True) == (False, None)


def test_a_feed_with_no_heartbeat_never_starts_or_ends_a_scan_by_itself():
    decide = job()
    for second in (0, 9000):
        assert decide(second, PrimaryView(False, has_heartbeat=False)) == (False, None)
    for second in (9001, 19000):
        assert decide(second, PrimaryView(True, False, ""), ON_STANDBY, is_warm=True) == (True, None)


def test_a_flapping_primary_calls_it_out_but_blips_far_apart_do_not():
    flapping, blipping = job(), job()
    for start in (0, 40):
        assert flapping(start, STALE) == flapping(start + 29, FRESH) == (False, None)
    flapping(80, STALE)
    assert flapping(82, STALE) == (True, None)
    for start in range(0, 1000, 100):
        assert (
            blipping(start, STALE)
            == blipping(start + 29, FRESH)
            == blipping(start + 99, FRESH)
            == (False, None)
        )


def test_it_does_not_go_cold_under_screens_that_need_it():
    decide = job()
    decide(0, FRESH, Switch(warm_until=10_000), is_warm=True)
    assert decide(11, STALE, Switch(warm_until=10_000), is_warm=True) == (True, False)


def test_a_primary_in_doubt_calls_it_out_and_it_takes_over_only_with_better_figures():
    decide = job()
    assert decide(0, PrimaryView(True, is_doubted=True)) == (False, None)
    for standby in ("unknown", "worse", "equal"):
        assert decide(60, PrimaryView(True, is_doubted=True, standby=standby), is_warm=True) == (True, None)
    assert decide(61, PrimaryView(True, is_doubted=True, standby="better"), is_warm=True) == (True, False)


def test_a_scan_that_is_short_never_takes_over_and_ends_once_the_primary_is_steady():
    decide = job()
    decide(0, STALE)
    assert decide(60, PrimaryView(False, standby="worse"), is_warm=True) == (True, None)
    assert decide(70, PrimaryView(True, standby="worse"), is_warm=True) == (True, None)
    assert decide(130, PrimaryView(True, standby="worse"), is_warm=True) == (False, None)
