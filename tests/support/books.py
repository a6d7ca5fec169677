"""Builds days and figures from plain rows, through the product's own decoder and ledger."""

import json
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from datasource.clock import ScriptedClock
from datasource.decode.rows import Decoding, RowDecoder
from indicators.details.answers import DetailQuery
from indicators.engine.days import Days, History
from indicators.engine.roster import Roster
from indicators.figures.needs import totals_needed
from indicators.ledger.day_totals import DayTotals
from indicators.ledger.daybook import Beat, DayBook
from indicators.ledger.ledger import Ledger
from indicators.model.business import Business
from indicators.model.calendar import Calendar
from indicators.model.contract import STORE_HOUR, RouteName
from indicators.model.dimensions import Dimensions, Scope
from indicators.model.period import days_from
from indicators.model.query import Query
from indicators.snapshot.delays import channel_delays
from indicators.snapshot.pacing import Pacer, Reading
from indicators.snapshot.snapshot import Snapshot, State, Status

SHANGHAI = Business(Calendar(ZoneInfo("Asia/Shanghai")), currency="CNY")
DAY = date(2026, 11, 11)


@dataclass
class Message:
    key: bytes | None
    value: bytes | None
    partition: int = 0
    offset: int = 0
    timestamp: int = 0
    timestamp_type: int = 1
    headers: tuple = ()


def details_ask(first, last, dimensions, *, shares=None):
    """With `shares`, the last day is open, and each channel had sold so much of its pair a week before."""
    books = Books(f"{last} 12:00" if shares else f"{last + timedelta(2)} 12:00", Business(), dimensions)
    rows = [
        {"hour": f"{day} {hour}:00:00", "store_id": "A", "channel": channel, "sales": 100 * part}
        for day in days_from(first - timedelta(7), last)
        for channel, share in (shares or {"x": 1}).items()
        for hour, part in (("09", share), ("15", 1 - share))
        if hour == "09" or day < last
    ]
    books.add(STORE_HOUR, rows)
    total = books.figures(last, period="range", first=first, baseline="previous").total
    baseline = total.baseline if shares else None
    query = replace(total.query, day=last)
    return DetailQuery(
        Scope(), first, last, bool(shares), baseline, dimensions=dimensions, days=total.days, query=query
    )


def message(value, **where):
    return Message(None, json.dumps(value).encode(), **where)


class Books:
    def __init__(self, now="2026-11-11 20:24:00", business=SHANGHAI, dimensions=None):
        self.business, self.dimensions = business, dimensions or Dimensions()
        self.now = self.instant(now)
        self.decoding = Decoding(business.calendar, ScriptedClock(lambda: self.now))
        self.ledger, self.pacer, self._chain = Ledger(), Pacer(business), None
        self._totals, self._past, self.worker = {}, {}, None

    def instant(self, text):
        moment = datetime.fromisoformat(text)
        return round(
            (moment if moment.tzinfo else moment.replace(tzinfo=self.business.calendar.zone)).timestamp()
            * 1000
        )

    def add(self, indicator, rows):
        indicator = indicator.with_sums(self.business.measures.summed)
        batch, faults = RowDecoder(indicator, self.decoding).decode(
            [[row.get(each.name) for each in indicator.fields] for row in rows]
        )
        assert not faults
        self.ledger.apply(batch)

    def book(self, day, through=None):
        beats = {"any": Beat(self.now)} | {
            channel: Beat(self.now, self.instant(at)) for channel, at in (through or {}).items()
        }
        return DayBook(day, RouteName.STREAM, self.ledger.indicator_days(day), beats, self.now)

    def snapshot(self, day=DAY, scope=None, through=None, state=State.LIVE, **chosen):
        """As one board would see it, so that what it remembers carries from call to call."""
        query, book = Query(scope or Scope(), **chosen), self.book(day, through)
        period = query.period_through(day, self.business)
        urgent, others = totals_needed(period, self.business, self.dimensions, day)
        days = [
            *self.business.history_for(day, whole_campaign=True),
            *(each.day for each in self.business.baselines_of(period)),
        ]
        for each in (*urgent, *others):
            held = self.ledger.indicator_days(each)
            if each not in self._totals or self._totals[each][0] != held:
                self._totals = self._totals | {each: (held, DayTotals.of(held))}
                self._past = {day: totals for day, (_held, totals) in self._totals.items()}
        history = History({each: self.book(each) for each in days}, self._past)
        delays = channel_delays(book, self.dimensions, self.business.calendar, 15)
        status = Status(state, self.now, RouteName.STREAM, self.now, delays=delays)
        if not (self._chain and self._chain.is_current(self.decoding.catalog, self.dimensions, day)):
            self._chain = Roster(self.decoding.catalog, self.dimensions, day)
        reading = Reading(Days(self.business, self._chain, book, history, day), query, status)
        other = replace(reading, query=replace(query, scope=query.beside))
        beside = query.beside and Pacer(self.business).figures(other)[0]
        figures, status = self.pacer.figures(reading, self.worker)
        return Snapshot(self.business, day, query, status, figures, beside=beside)

    def figures(self, *arguments, **named):
        self.pacer = Pacer(self.business)
        return self.snapshot(*arguments, **named).figures
