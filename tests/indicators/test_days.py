import time
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from indicators.model.business import Business
from indicators.model.calendar import Calendar
from indicators.model.contract import STORE_HOUR
from tests.support.books import Books

LONDON = Business(Calendar(ZoneInfo("Europe/London")))


def hours_of(books, day, keys):
    books.add(STORE_HOUR, [{"hour": key, "store_id": "S", "channel": "c", "sales": 1} for key in keys])
    return {hour.hour: hour.net // 10_000 for hour in books.figures(day).hours.elapsed}


@pytest.fixture(params=["UTC", "America/Los_Angeles", "Pacific/Auckland"])
def any_viewers_zone(request):
    if not hasattr(time, "tzset"):
        pytest.skip("A Windows process cannot change its zone.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


def test_a_25_hour_day_sums_its_repeated_hour(any_viewers_zone):
    keys = ["2026-10-24T23:00:00Z", *(f"2026-10-25T{hour:02}:00:00Z" for hour in range(24))]
    hours = hours_of(Books("2026-10-26 09:00", LONDON), date(2026, 10, 25), keys)
    assert hours == dict.fromkeys(range(24), 1) | {1: 2}


def test_a_23_hour_day_has_no_skipped_hour(any_viewers_zone):
    keys = [f"2026-03-29T{hour:02}:00:00Z" for hour in range(23)]
    hours = hours_of(Books("2026-03-30 09:00", LONDON), date(2026, 3, 29), keys)
    assert hours == {hour: 1 for hour in range(24) if hour != 1}


def test_a_cut_off_keeps_late_trading_in_one_day_to_the_second():
    business = Business(Calendar(ZoneInfo("Asia/Shanghai"), cutoff_hour=4))
    books = Books("2026-11-12 04:30", business)
    assert business.calendar.day_of(books.instant("2026-11-12 03:59:59")) == date(2026, 11, 11)
    assert business.calendar.day_of(books.instant("2026-11-12 04:00:00")) == date(2026, 11, 12)
    keys = ["2026-11-11 03:00", "2026-11-11 04:00", "2026-11-12 03:00", "2026-11-12 04:00"]
    hours = hours_of(books, date(2026, 11, 11), keys)
    assert list(hours) == [*range(4, 24), *range(4)]
    assert [hour for hour, net in hours.items() if net] == [4, 3]


def test_an_hour_is_open_until_the_latest_channel_has_passed_it():
    books = Books("2026-11-11 20:03")
    books.add(STORE_HOUR, [{"hour": "2026-11-11 19:00", "store_id": "S", "channel": "tmall", "sales": 1}])
    hours = books.figures(through={"tmall": "2026-11-11 19:55"}).hours.elapsed
    assert len(hours) == 21
    assert [hour.hour for hour in hours if hour.is_open] == [19, 20]


def test_just_after_midnight_there_is_yesterdays_close_and_todays_baseline():
    books = Books("2026-11-12 00:01")
    rows = [("2026-11-11 23:00", 7), ("2026-11-05 10:00", 3)]
    books.add(
        STORE_HOUR, [{"hour": hour, "store_id": "S", "channel": "c", "sales": sales} for hour, sales in rows]
    )
    figures = books.figures(date(2026, 11, 12))
    assert figures.headline.amount == 0
    assert (figures.yesterday.amount, figures.yesterday.is_closed) == (70_000, True)
    assert figures.hours.baseline_amounts[10] == 30_000


def test_trading_time_leaves_out_the_night():
    books = Books(business=Business(Calendar(ZoneInfo("Asia/Shanghai")), trading_hours=(9, 2)))
    start, end = books.instant("2026-11-11 01:50"), books.instant("2026-11-11 09:04")
    assert books.business.trading_seconds(start, end) == 14 * 60
