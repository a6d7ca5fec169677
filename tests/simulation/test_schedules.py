import logging
from dataclasses import replace
from pkgutil import resolve_name

import pytest

from indicators.model.dimensions import Scope
from indicators.model.query import Query
from tests.simulation.schedule import Dealt, Schedule
from tests.simulation.shape import LAYOUTS
from tests.simulation.undoing import UNDOINGS, search
from tests.simulation.viewers import Visit
from tests.simulation.world import day_of

# Each of these once broke the invariant, or raised a false doubt.
FOUND = (
    180,
    282,
    426,
    520,
    587,
    834,
    904,
    941,
    1305,
    1423,
    1607,
    2274,
    2583,
    3108,
    2195,
    2604,
    10697,
    10756,
    10992,
    11872,
)
FOUND_HEALTHY = (4, 47, 64, 70, 98, 231, 270, 384)
FOUND_WITH_PAST = (
    79,
    132,
    152,
    221,
    222,
    798,
    820,
    862,
    867,
    935,
    1643,
    1856,
    1923,
    1942,
    2029,
    2358,
    2559,
    3466,
    4438,
    5481,
    8965,
    9063,
    9433,
)


@pytest.fixture(autouse=True)
def quiet(caplog):
    caplog.set_level(logging.ERROR)


def failures(seeds, **options):
    return "\n\n".join(filter(None, (Schedule(seed, **options).run() for seed in seeds)))


@pytest.mark.parametrize("seeds", [range(50), range(50, 100), [3301, 7994, 9484]])
def test_a_wrong_total_is_marked_or_gone_in_time_and_every_board_recovers(seeds):
    assert not failures(seeds)


def test_schedules_that_have_found_faults_hold():
    assert not failures(FOUND, may_settle=False)


@pytest.mark.parametrize("seeds", [range(100, 130), FOUND_HEALTHY])
def test_a_healthy_system_raises_no_doubt(seeds):
    assert not failures(seeds, is_healthy=True)


def test_it_finds_a_board_that_takes_a_heartbeat_for_proof(monkeypatch):
    monkeypatch.setattr("datasource.feed.witnesses.Witnesses.weigh", lambda *_: None)
    found = next(filter(None, (Schedule(seed).run() for seed in range(100))))
    assert "Replay it: python -m tests.simulation --seed" in found


@pytest.mark.parametrize("seeds", [range(2), FOUND_WITH_PAST])
def test_every_figure_that_a_viewer_sees_is_right_or_has_a_caveat(seeds):
    assert not failures(seeds, has_past=True)


def test_viewers_of_a_healthy_system_see_no_false_caveat():
    assert not failures([5, 168, 300, 953], is_healthy=True, has_past=True)


@pytest.mark.parametrize(
    ("days_ago", "silenced", "wrong"),
    [
        (2, "datasource.feed.board.with_doubts", "the total is"),
        (8, "datasource.feed.board.with_baseline_doubts", "the baseline previous is"),
    ],
)
def test_a_region_whose_rows_are_rejected_is_marked_and_would_be_found_if_not(
    monkeypatch, days_ago, silenced, wrong
):
    def rejected_stores(world, _rng):
        copy = world.copies["tables"]
        copy.sink.garbling["store_day"] = "commas"
        key, row = min(copy.held.on("store_day", day_of(world.midnight(days_ago))).items())
        copy.write("store_day", key, row, world.now())
        copy.sink.garbling.clear()
        yield

    def run():
        schedule = Schedule(3, has_past=True)
        schedule.shape = replace(
            schedule.shape,
            routes=("tables",),
            indicators=LAYOUTS[-1],
            has_standby=False,
            past_days=16,
            retained_days=16,
        )
        schedule.faults = [Dealt(rejected_stores, 0, 6)]
        schedule.visits = [[Visit(0, Query(Scope("North"), period="week"), True)]]
        return schedule.run()

    assert run() is None
    monkeypatch.setattr(silenced, lambda status, *_: status)
    assert wrong in run()


@pytest.mark.parametrize("name", UNDOINGS)
def test_each_guard_that_can_be_undone_is_still_there(name):
    assert all(callable(resolve_name(each)) for each in UNDOINGS[name].patches)


def test_it_finds_a_period_that_has_lost_the_doubts_of_its_days():
    assert "found by seed" in search("A period has the doubts of its days", 10)
