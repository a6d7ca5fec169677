import pytest

from indicators.checks.agreement import Difference, compare_links
from indicators.engine.roster import Roster
from indicators.ledger.ledger import Ledger
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR, TOTAL_DAY, TOTAL_HOUR
from tests.support.books import DAY, Books

ORDERS = {
    ("19:10", "A", "store"): 100,
    ("19:58", "B", "tmall"): 50,
    ("20:05", "A", "store"): 30,
    ("20:23", "A", "store"): 7,
}


def compare(primary_rows, indicator=STORE_HOUR, through=None, tolerance=0, total=None):
    """It is 20:24, and the standby has exactly `ORDERS`."""
    books = Books()
    books.add(indicator, primary_rows)
    books.add(TOTAL_DAY, [{"day": str(DAY), "sales": total}] if total else [])
    primary, books.ledger = books.book(DAY, through), Ledger()
    books.add(STORE_HOUR, hours(100, 50, 37))
    books.add(
        CHANNEL_MINUTE,
        [
            {"minute": f"{DAY} {at}", "channel": channel, "sales": sales}
            for (at, _, channel), sales in ORDERS.items()
        ],
    )
    roster = Roster(books.decoding.catalog, books.dimensions, DAY)
    return compare_links(primary, books.book(DAY), roster, books.business.calendar, tolerance)


def hours(*sales):
    keys = [(19, "A", "store"), (19, "B", "tmall"), (20, "A", "store")]
    return [
        {"hour": f"{DAY} {hour}:00", "store_id": store, "channel": channel, "sales": each}
        for (hour, store, channel), each in zip(keys, sales, strict=True)
    ]


def test_the_last_moments_may_differ():
    found = compare(hours(100, 50, 30))
    assert found.agrees
    assert found.total == Difference("Total", 1_800_000, 1_870_000, 0)


def test_a_settled_hour_must_match_by_channel_even_if_the_total_does():
    found = compare(hours(90, 60, 37))
    assert (found.agrees, found.disputed_hours, found.total.settled) == (False, (19,), 0)
    assert {each.name: each.settled for each in found.channels} == {"store": 100_000, "tmall": -100_000}
    assert {each.name: each.settled for each in found.stores} == {"A": 100_000, "B": -100_000}


def test_a_late_channels_hour_is_not_yet_settled():
    assert compare(hours(100, 0, 37), through={"tmall": f"{DAY} 19:55"}).agrees


def test_a_job_that_lost_this_hours_sums_is_caught():
    found = compare(hours(100, 50, 7))
    assert (found.agrees, found.disputed_hours, found.shortfall) == (False, (), 230_000)


@pytest.mark.parametrize(("tolerance", "agrees"), [(0, False), (0.001, True)])
def test_tolerance(tolerance, agrees):
    assert compare(hours("99.95", 50, 37), tolerance=tolerance).agrees is agrees


def test_a_coarse_primary_is_compared_at_its_own_grain():
    def hourly(first):
        return [{"hour": f"{DAY} 19:00", "sales": first}, {"hour": f"{DAY} 20:00", "sales": 37}]

    assert compare(hourly(150), TOTAL_HOUR).agrees
    assert compare(hourly(149), TOTAL_HOUR).disputed_hours == (19,)
    assert compare([{"day": str(DAY), "sales": 180}], TOTAL_DAY).agrees
    assert compare([{"day": str(DAY), "sales": 170}], TOTAL_DAY).shortfall == 100_000


def test_a_total_whose_job_has_died_is_caught_though_its_parts_agree():
    hourly = [{"hour": f"{DAY} 19:00", "sales": 150}, {"hour": f"{DAY} 20:00", "sales": 37}]
    found = compare(hourly, TOTAL_HOUR, total=120)
    assert (found.agrees, found.total.primary, found.shortfall) == (False, 1_200_000, 600_000)
