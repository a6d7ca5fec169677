"""Judges the stores again and again, each time from where the last verdict on that day left them."""

from dataclasses import replace
from datetime import date

from indicators.anomalies.findings import Anomalies
from indicators.anomalies.judge import Case, Judge, unjudged
from indicators.engine.days import Days
from indicators.engine.trading import trading_of
from indicators.engine.usual import is_awaiting_usual_days
from indicators.model.business import Business
from indicators.model.dimensions import Scope
from indicators.snapshot.snapshot import Part, Status

_DAYS_OF_VERDICTS = 3


class Judging:
    def __init__(self, business: Business) -> None:
        self._judge, self._verdicts = Judge(business), dict[date, Anomalies]()

    def verdict(self, days: Days, scope: Scope, status: Status) -> Anomalies:
        """Of the whole chain, whatever the filters on stores and channels."""
        if scope.products or scope.hour is not None:
            return unjudged(days.chain, "narrowed")
        history = {day: book for day in days.history.books if (book := days.with_hours(day))}
        is_off, is_waiting = trading_of(days).is_off_so_far(days.book.day), is_awaiting_usual_days(days)
        case = Case(days.book, history, days.cut, days.chain, is_off=is_off)
        if status.is_rewound and not is_waiting:
            return self._judge.verdict(case)
        previous = self._verdicts.pop(days.book.day, None)
        if is_waiting and previous is None:
            return unjudged(days.chain, "loading")
        late = [each.channel.id for each in status.delays if each.is_overdue]
        verdict = self._judge.verdict(replace(case, late=late, previous=previous))
        if previous and (status.is_day_marked or Part.STORES in status.stale_parts):
            verdict = replace(verdict, flags=previous.flags, incidents=previous.incidents)
        if not verdict.unjudged or previous:
            recent = list(self._verdicts.items())[1 - _DAYS_OF_VERDICTS :]
            self._verdicts = dict([*recent, (days.book.day, replace(verdict, expected=None))])
        return verdict
