"""Snapshots that are hard to lay out, in every state that a screen can be in."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from indicators.anomalies.follow_up import CatchUp, DeskState
from indicators.checks.agreement import compare_links
from indicators.details.answers import Answer, DetailQuery
from indicators.engine.roster import Roster
from indicators.figures.pivot import Pivot
from indicators.model.business import Campaign, Event
from indicators.model.contract import CHANNEL_MINUTE, HEARTBEAT, STORE_HOUR, Link, RouteName
from indicators.model.dimensions import Store, TargetKey
from indicators.model.doubts import Check, Checked, Doubt, Outcome, Reason, Witness
from indicators.model.query import Layout
from indicators.snapshot.snapshot import ChannelDelay, Pin, State, Step
from indicators.snapshot.sources import (
    ChannelReport,
    JobState,
    JobStatus,
    LogEntry,
    RouteReport,
    Sources,
    Switch,
)
from tests.support.books import DAY, SHANGHAI, Books
from tests.support.chains import CHANNELS, Chain
from tests.support.detail_scenes import with_details
from themes.locales import current_language
from widgets.kit.controls import Controls, DeskControls, DetailControls, ViewControls
from widgets.shell.window import BoardWindow

LONG_NAME = "Grand 🎉 <b>Flagship</b> & Outlet 上海南京西路 Riverside Plaza 🛍 East"
LARGEST = 9_999_999_999
CAMPAIGN = Campaign("Double 11", DAY - timedelta(days=2), DAY, DAY.replace(year=2025, day=9))
STREAM, TABLES = (Witness(each, STORE_HOUR) for each in (RouteName.STREAM, RouteName.TABLES))
MINUTES, CONTROL = (Witness(RouteName.STREAM, each) for each in (CHANNEL_MINUTE, HEARTBEAT))


# What Explore shows in each scene: wide tables, and each kind of chart. Any other has the usual table.
LAYOUTS = {
    "live": Layout(("region", "store"), "hour", ("net", "orders")),
    "stale": Layout(("region",), None, ("net", "refunds", "average_paid", "member_share")),
    "standby": Layout(("store",), is_chart=True),
    "campaign": Layout(("day",), "region", is_chart=True),
    "in doubt": Layout(("store",), "channel", top=5, is_chart=True),
    "stalled": Layout(("hour",), is_chart=True),
    "pinned": Layout(("store",), "hour", ("refunds",), top=10),
}


@cache
def large_chain():
    """It has sold ¥9,999,999,999, and its first store has a long name and no sale since 15:00."""
    stores = [
        Store(
            str(each),
            LONG_NAME if each in (0, 1) else f"Store {each}",
            ("East", "North", "South")[each % 3],
            city="Suzhou",
            latitude=25 + each % 11,
            longitude=105 + each % 17,
            manager="Duty manager",
            phone="ext. 5001",
        )
        for each in range(60)
    ]
    business = replace(
        SHANGHAI,
        name="Double 11",
        campaigns=(CAMPAIGN,),
        events=(Event("Coupon drop", datetime(2026, 11, 11, 19)),),
    )
    targets = {TargetKey(DAY): 12 * 10**13, TargetKey("Double 11"): 36 * 10**13}
    targets |= {TargetKey(DAY, "store", str(each)): 17 * 10**11 for each in range(70)}
    chain = Chain(weeks=0, business=business, stores=stores, targets=targets)

    def add(day, hours, pace=lambda store, hour: 1):
        rows = [row | {"sales": round(row["sales"] * 17_500)} for row in chain.rows(day, hours, pace)]
        rows = [
            row | {"refunds": 0, "member_sales": row["sales"] // 2, "new_member_sales": row["sales"] // 9}
            for row in rows
        ]
        if day == DAY:
            scale = LARGEST / sum(row["sales"] for row in rows)
            rows = [row | {"sales": int(row["sales"] * scale)} for row in rows]
            rows[-1]["sales"] += LARGEST - sum(row["sales"] for row in rows)
        chain.add(STORE_HOUR, rows)
        minutes = [(hour, minute) for hour in hours for minute in range(60)]
        chain.add(
            CHANNEL_MINUTE,
            [
                {"minute": f"{day} {hour}:{minute:02}", "channel": "store", "sales": 15e6 + minute * 5e4}
                for hour, minute in minutes
            ],
        )

    for day in (
        business.history_for(DAY, whole_campaign=True)[:12]
        + CAMPAIGN.days[:2]
        + [business.paired_day(each) for each in CAMPAIGN.days]
    ):
        add(day, range(10, 22))
    add(DAY, range(10, 20), lambda store, hour: {0: hour < 15, 1: 3, 4: 0.3, 7: 0.25}.get(store, 1))
    return chain


def with_sources(books, snapshot):
    now, roster = books.now, Roster(books.decoding.catalog, books.dimensions, DAY)
    routes = tuple(
        RouteReport(
            name,
            name is snapshot.status.route,
            True,
            True,
            True,
            False,
            True,
            now - 1000,
            0.4,
            30_000,
            12,
            None,
            None,
        )
        for name in (RouteName.STREAM, RouteName.TABLES, RouteName.STANDBY)
    )
    paid, doubts = books.book(DAY).paid, snapshot.status.doubts
    checks = [Check(STREAM, each, Outcome.AGREES, paid, paid) for each in (TABLES, MINUTES)]
    checks += [Check(STREAM, each.witness, Outcome.DIFFERS, paid, paid - each.amount) for each in doubts]
    sources = Sources(
        (replace(routes[0], doubts=doubts, checks=tuple(checks)), *routes[1:]),
        tuple(ChannelReport(each, now - 20_000, now - 300_000, False) for each in CHANNELS.values()),
        True,
        Switch(),
        JobStatus(JobState.WARM, "", "host-1", now),
        compare_links(books.book(DAY), books.book(DAY), roster, books.business.calendar, 0),
        (LogEntry(now, "", "", LONG_NAME),),
        (f"{LONG_NAME} 123456",),
    )
    return replace(snapshot, sources=sources)


def with_pivot(snapshot, layout):
    snapshot = replace(snapshot, query=replace(snapshot.query, layout=layout))
    ask = DetailQuery(snapshot.scope, snapshot.period.first, snapshot.day)
    answer = Answer(ask, Pivot(snapshot.figures.total.days, snapshot.explored))
    return replace(snapshot, details={**snapshot.details, "explore": answer})


@cache
def scene(name, _language):
    """The comparison of links holds words, so each language has its own."""
    books = large_chain()
    if name in ("negative", "one store", "empty"):
        books = Books()
        rows = (
            [("A", 5, LARGEST), (LONG_NAME, 9, 1)]
            if name == "negative"
            else [("A", 1234, 0)] * (name != "empty")
        )
        books.add(
            STORE_HOUR,
            [
                {
                    "hour": f"{DAY} {hour}:00",
                    "store_id": store,
                    "channel": "c",
                    "sales": sales,
                    "refunds": refunds // 9,
                    "orders": 3,
                }
                for store, sales, refunds in rows
                for hour in range(10, 19)
            ],
        )
    snapshot, now = books.snapshot(period="campaign" if name == "campaign" else "day"), books.now
    nothing = {"state": State.LOADING, "route": None, "as_of": None}
    changes = {
        "loading": nothing | {"progress": 0.4},
        "offline": {
            "state": State.STALE,
            "is_remembered": True,
            "as_of": now - 3 * 3_600_000,
            "problems": ("127.0.0.1:3306",),
        },
        "unreachable": nothing | {"problems": ("127.0.0.1:9092", "127.0.0.1:3306")},
        "live": {"checked": Checked(TABLES, now)},
        "in doubt": {"doubts": (Doubt(Reason.OVER, now - 60_000, 1234 * 10**9, CONTROL),)},
        "stalled": {
            "state": State.STALE,
            "as_of": now - 240_000,
            "doubts": (Doubt(Reason.STALLED, now - 240_000, 10**12, MINUTES, makes_stale=True),),
        },
        "stale": {"state": State.STALE, "as_of": now - 240_000, "rejected": 1234},
        "standby": {
            "route": RouteName.STANDBY,
            "step": Step(now, Link.STANDBY, -(10**11)),
            "delays": (ChannelDelay(CHANNELS["tmall"], now - 3_600_000, True),),
        },
        "pinned": {"state": State.STALE, "as_of": now - 240_000, "pin": Pin(Link.STANDBY, "fleet")},
    }.get(name, {})
    snapshot = replace(snapshot, status=replace(snapshot.status, has_standby=True, **changes))
    if name == "standby":
        missed = CatchUp(now - 3_600_000, now, 10**13, frozenset("04"), frozenset("2"), frozenset())
        snapshot = replace(snapshot, desk=DeskState(frozenset("1"), catch_up=missed))
    snapshot = with_details(with_sources(books, snapshot), name, LONG_NAME, LARGEST)
    snapshot = with_pivot(snapshot, LAYOUTS.get(name, Layout()))
    return replace(snapshot, figures=None) if name in ("loading", "unreachable") else snapshot


SCENES = (
    "live",
    "campaign",
    "negative",
    "one store",
    "empty",
    "loading",
    "unreachable",
    "offline",
    "stale",
    "in doubt",
    "stalled",
    "standby",
    "pinned",
)
SIZES = {
    "laptop": (1366, 768),
    "1080p": (1920, 1080),
    "4K": (3840, 2160),
    "32:9": (3840, 1080),
    "portrait": (1080, 1920),
}


class Stand:
    """A window that can be set to any scene, page and size."""

    def __init__(self, appearance, plan):
        self.scene, self._page = "live", "overview"
        appearance.activate()
        desk = DeskControls(*[lambda *_: None] * 6)
        controls = Controls(
            self._snapshot,
            lambda query: None,
            lambda link: None,
            self._show_page,
            desk=desk,
            details=DetailControls(lambda page: None, lambda page: None, None),
            views=ViewControls(dict, *[lambda *_: None] * 3),
            export=lambda *_: None,
        )
        self.window = BoardWindow(controls, appearance, plan, is_still=True)
        self.window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.window.show()

    def set(self, scene, page, size):
        self.scene = scene
        self.window.resize(*size)
        self.window.open_page(page)
        QApplication.sendPostedEvents()
        self.window.refresh()
        return self.window

    def _show_page(self, page):
        self._page = page

    def _snapshot(self):
        snapshot = scene(self.scene, current_language())
        return snapshot if self._page == "sources" else replace(snapshot, sources=None)
