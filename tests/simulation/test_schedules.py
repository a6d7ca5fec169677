import logging

import pytest

from tests.simulation.schedule import Schedule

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


@pytest.fixture(autouse=True)
def quiet(caplog):
    caplog.set_level(logging.ERROR)


def failures(seeds, **options):
    return "\n\n".join(filter(None, (Schedule(seed, **options).run() for seed in seeds)))


@pytest.mark.parametrize("seeds", [range(100), range(100, 200), [3301, 7994, 9484]])
def test_a_wrong_total_is_marked_or_gone_in_time_and_every_board_recovers(seeds):
    assert not failures(seeds)


def test_schedules_that_have_found_faults_hold():
    assert not failures(FOUND, may_settle=False)


@pytest.mark.parametrize("seeds", [range(100, 150), FOUND_HEALTHY])
def test_a_healthy_system_raises_no_doubt(seeds):
    assert not failures(seeds, is_healthy=True)


def test_it_finds_a_board_that_takes_a_heartbeat_for_proof(monkeypatch):
    monkeypatch.setattr("datasource.feed.witnesses.Witnesses.weigh", lambda *_: None)
    found = next(filter(None, (Schedule(seed).run() for seed in range(100))))
    assert "Replay it: python -m tests.simulation --seed" in found
