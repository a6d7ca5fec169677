from dataclasses import replace

from datasource.kafka.joining import plan_joining
from datasource.kafka.subscription import Extent
from indicators.ledger.daybook import Beat
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR
from tests.support.books import DAY, Books

TOPICS = {"sales": [STORE_HOUR]}


def plan(counts, has_minutes=True):
    """At 20:24, from tables whose writer for the web has said nothing since 20:10."""
    books = Books()
    books.add(STORE_HOUR, [{"hour": f"{DAY} 10:00", "store_id": "A", "channel": "shop", "sales": 5}])
    books.add(CHANNEL_MINUTE, [{"minute": f"{DAY} 10:00", "channel": "shop", "sales": 5}] * has_minutes)
    seed = replace(
        books.book(DAY), beats={"shop": Beat(books.now), "web": Beat(books.instant(f"{DAY} 20:10"))}
    )
    calendar = books.business.calendar
    found = plan_joining(TOPICS, {"sales": Extent(0, 0, counts)}, calendar, [seed])
    return f"{calendar.wall(found.since['sales']):%H:%M}"


def test_a_long_topic_is_joined_before_the_slowest_channels_beat():
    assert plan((10**6, 10**6, 10**6)) == "20:08"


def test_the_whole_day_is_read_if_it_is_short_or_the_tables_cannot_be_relied_on():
    assert plan((900, 900, 900)) == "23:58"
    assert plan((10**8, 10**8, 10**8), has_minutes=False) == "23:58"
    assert plan((10**6, 10**6, 10**5)) == "23:58"
