"""Reads the numbers off each page as they are drawn, and checks them as a person with a calculator would."""

import re
from collections import defaultdict
from datetime import timedelta

import pytest

from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR
from indicators.model.dimensions import Store, TargetKey
from indicators.model.query import Query
from tests.support.books import DAY, SHANGHAI
from tests.support.chains import REGIONS, Chain
from tests.support.desks import open_desk
from tests.support.detail_scenes import with_details
from themes.appearance import Appearance
from themes.formats import Formats
from widgets.content.plan import WallPlan
from widgets.kit.canvas import Style
from widgets.pages.details.retention import RetentionContent, RetentionPanel

NUMBER = re.compile(r"(▼ |−)?¥?(\d[\d,]*)(?:\.(\d+))?([KMB万亿%]?)")
UNITS = {"": 1, "K": 1e3, "M": 1e6, "B": 1e9, "万": 1e4, "亿": 1e8, "%": 0.01}
CITIES = ("北京", "上海", "成都", "广州", "武汉", "西安")


class Read:
    """A number as it is written: anything that rounds to it."""

    def __init__(self, low, high):
        self.low, self.high = min(low, high), max(low, high)

    def __add__(self, other):
        return Read(self.low + other.low, self.high + other.high)

    def __sub__(self, other):
        return Read(self.low - other.high, self.high - other.low)

    def __mul__(self, other):
        return Read(self.low * other.low, self.high * other.high)

    def __truediv__(self, other):
        return Read(self.low / other.high, self.high / other.low)

    def __eq__(self, other):
        return self.low <= other.high and other.low <= self.high

    __hash__ = None

    def __repr__(self):
        return f"{self.low:.6g}…{self.high:.6g}"


ONE, NOTHING = Read(1, 1), Read(0, 0)


def numbers(text):
    found = []
    for minus, whole, decimals, unit in NUMBER.findall(text):
        value = float(f"{whole.replace(',', '')}.{decimals}0") * UNITS[unit] * (-1 if minus else 1)
        half = UNITS[unit] / 10 ** len(decimals) / 2
        found.append(Read(value - half, value + half))
    return found


def number(text):
    (only,) = numbers(text)
    return only


def lines(panel):
    """Its text, a list for each line from the top, each from the left."""
    rows = defaultdict(list)
    for each in sorted(panel.written(), key=lambda each: each.rect.x()):
        middle = each.rect.center().y()
        rows[next((y for y in rows if abs(y - middle) < 14), middle)].append(each.shown)
    return [rows[each] for each in sorted(rows)]


def texts(panel):
    return [each.shown for each in panel.written()]


def after(shown, start):
    return shown[next(place for place, each in enumerate(shown) if each.startswith(start)) :]


def busy_chain():
    """The comparison stops 40 s before the total does. One store has been silent since 17:00."""
    stores = [
        Store(
            str(each),
            f"Shop {chr(65 + each % 26)}{chr(97 + each // 26)}",
            REGIONS[each % 3],
            city=CITIES[each % 6],
        )
        for each in range(30)
    ]
    chain = Chain(40, hourly=60, weeks=0, stores=stores, targets={TargetKey(DAY): 2 * 10**10})
    for day in (DAY, *(DAY - timedelta(days=each) for each in (1, 2, 7, 8, 9, 14))):
        hours, pace = range(10, 21 if day == DAY else 22), {0: 0, 1: 0.3} if day == DAY else {}
        rows = list(
            chain.rows(
                day,
                hours,
                lambda store, hour, pace=pace: 1 if store == 0 and hour < 17 else pace.get(store, 1),
            )
        )
        sums = defaultdict(int)
        for row in rows:
            row["sales"] = 25 * round(row["sales"] * (1.1 if day == DAY else 1) / 25)
            row |= {"refunds": row["sales"] / 25, "member_sales": row["sales"] * (0.6 if day == DAY else 0.5)}
            sums[row["hour"], row["channel"]] += row["sales"]
        chain.add(STORE_HOUR, rows)
        chain.add(
            CHANNEL_MINUTE,
            [
                {
                    "minute": f"{hour[:-2]}{minute:02}",
                    "channel": channel,
                    "sales": sales / 25,
                    "refunds": sales / 625,
                }
                for (hour, channel), sales in sums.items()
                for minute in range(25)
            ],
        )
    chain.now = chain.instant(f"{DAY} 20:24:40")
    return chain


@pytest.fixture(params=[("en_US", "day"), ("zh_CN", "day"), ("en_US", "week")], ids="-".join)
def wall(request, qtbot):
    locale, period = request.param
    looks = Appearance(language="en", locale=locale, motion=False)
    window = open_desk(
        qtbot, busy_chain(), page=None, is_wall=True, size=(3840, 1080), plan=WallPlan(), appearance=looks
    )
    window.board.query = Query(period=period)

    def turn(name):
        window.open_page(name)
        window.grab()
        return window.page(name)

    return turn


def test_every_page_adds_up_and_agrees_with_the_others(wall):
    page = wall("overview")
    shown = texts(page.total)
    total = number(max(page.total.written(), key=lambda each: each.pixels).shown)
    orders, average, refunds = numbers(next(each for each in shown if "×" in each).replace("− ", ""))
    assert orders * average - refunds == total
    change, against = after(shown, "▲")[:2]
    ours, theirs = numbers(against)
    assert ours / theirs - ONE == number(change)
    assert total / theirs - ONE != number(change)
    for each in (each for each in shown if "target" in each):
        share, target, *_due = numbers(each)
        assert total / target == share
    channels = {each[0]: number(each[1]) for each in lines(page.channels)}
    assert channels["Online"] + channels["Offline"] == total
    assert (channels["Stores"], channels["Tmall"]) == (channels["Offline"], channels["Online"])
    ranked = {each[1]: number(each[2]) for panel in page.rankings[:2] for each in lines(panel)[1:]}
    assert sum((ranked[f"Store {each}"] for each in range(30, 40)), NOTHING) == channels["Tmall"]
    members = number(lines(page.members)[0][1])

    page = wall("showpiece")
    assert number(texts(page.total)[1]) == total
    assert numbers(" ".join(texts(page.total)[2:])) == [number(change), ours, theirs]
    assert numbers(" ".join(texts(page.orders)).replace("− ", "")) == [orders, average, refunds]
    share, amount, paid = numbers(" ".join(texts(page.members)))
    assert (amount / paid, share, paid - refunds) == (share, members, total)
    assert {name: number(amount) for name, amount in lines(page.channels)[1:]} == {
        name: channels[name] for name in ("Stores", "Tmall")
    }
    leaders = {name: number(amount) for name, amount in lines(page.leaders)[1:]}
    assert len(leaders) > 8
    assert leaders == {name: ranked[name] for name in leaders}
    assert set(CITIES) < set(texts(page.map))
    assert sum(numbers(" ".join(texts(page.map))), NOTHING) == total

    for name in ("trends", "pace", "stores", "regions"):
        shown = texts(wall(name).tiles)
        assert numbers(" ".join(after(shown, "Net sales")[1:4])) == [total, number(change), ours, theirs]
        for label, whole in (("Orders", orders), ("Average paid", average)):
            figure, moved, now, then = numbers(" ".join(after(shown, label)[1:4]))
            assert (figure, now / then - ONE) == (whole, moved)
        moved, now, then = numbers(" ".join(after(shown, "Like for like")[1:3]))
        assert now / then - ONE == moved
        share, points, now, then = numbers(" ".join(after(shown, "Member sales")[1:4]))
        assert (share, now - then) == (members, points / Read(100, 100))
        if "Pace to target" in shown:
            pace, due = numbers(" ".join(after(shown, "Pace to target")[1:3]))
            assert total / due == pace

    regions = {each[1]: number(each[2]) for each in lines(wall("regions").table.list)}
    assert (sum(regions.values(), NOTHING), regions["Online"]) == (total, channels["Tmall"])

    compared = texts(wall("pace").comparisons)
    moves = [place for place, each in enumerate(compared) if re.fullmatch(r"[▲▼] [\d.]+%", each)]
    assert moves
    for place in moves:
        now, then = numbers(after(compared[place:], "¥")[0])[:2]
        assert now / then - ONE == number(compared[place])


def test_a_silent_store_comes_first_and_its_card_has_one_loss(qtbot):
    window = open_desk(qtbot, busy_chain(), size=(1920, 1080))
    page = window.page("stores")
    window.grab()
    first = lines(page.table.list)[0]
    assert ("Shop Aa" in first, first[-1]) == (True, "■ No sale since 17:00")
    card = {each[0]: number(each[1]) for each in lines(page.detail) if len(each) == 2 and "¥" in each[1]}
    sold, expected = (number(each) for each in first if "¥" in each)
    assert card["Short of expected so far"] == sold - expected == card["while silent"] + card["before that"]
    worth = re.search(r"¥[\d.]+K", " ".join(after(texts(page.detail), "At its peers")))[0]
    assert number(f"−{worth}") == card["while silent"]
    for place in (0, 1):
        line = page.table.list.rows.at(place).shape
        assert line[-1] < line[len(line) // 2] * 0.95


def test_retention_leaves_no_buyer_out(qtbot):
    members = with_details(Chain(weeks=0).trade().snapshot(), "live", "", 1).details["members"].result
    panel = RetentionPanel(None)
    qtbot.addWidget(panel)
    panel.resize(960, 600)
    panel.content, panel.look = (
        RetentionContent(members.cohorts, Formats(SHANGHAI)),
        Style(Appearance().tokens(is_wall=True), 1),
    )
    sizes = [int(each[1].replace(",", "")) for each in lines(panel)[2:]]
    assert (len(sizes) < 12, sum(sizes)) == (True, 45 * 123_456)
