"""Chooses the currency that a query is shown in, and converts its days to it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from indicators.engine.days import Days, History
from indicators.engine.exchange import Exchange
from indicators.engine.grouping import grouping_of
from indicators.engine.roster import Roster
from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import DayBook
from indicators.model.business import Business
from indicators.model.doubts import Doubt, Reason
from indicators.model.period import Period
from indicators.model.query import Query


class Converting:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._plain: Exchange | None = None
        self._chosen: tuple[object, Exchange | None] = None, None
        self._histories: list[tuple[object, History]] = []

    def exchange(self, business: Business, chain: Roster, query: Query, period: Period) -> Exchange | None:
        basis = (chain, business.currency, query.scope, query.beside, query.local_currency)
        rated_on = _rated_on(business, query, period) if query.constant_currency else {}
        if (basis, rated_on) != self._chosen[0]:
            self._chosen = (basis, rated_on), self._choose(business, chain, query, rated_on)
        return self._chosen[1]

    def days(self, days: Days, exchange: Exchange) -> Days:
        return replace(
            days,
            book=exchange.book(days.book),
            history=self._history(days.history, exchange),
            in_full=days.in_full and self.days(days.in_full, exchange),
            exchange=exchange,
            unconverted=days,
        )

    def _choose(
        self, business: Business, chain: Roster, query: Query, rated_on: dict[date, date]
    ) -> Exchange:
        dimensions, reporting = chain.dimensions, business.currency or ""

        def days_in(day: date) -> Sequence[date]:
            return [day] if business.grain == "day" else business.fiscal.period(business.grain, day).days

        if not (self._plain and (self._plain.dimensions, self._plain.reporting) == (dimensions, reporting)):
            self._plain = Exchange(self._catalog, dimensions, reporting, reporting, None, days_in)
        shown_in = reporting
        if query.local_currency or not (reporting and dimensions.rates):
            scopes = (each.of_all_products() for each in (query.scope, query.beside) if each)
            sold_in = {
                own for each in scopes for own in self._plain.within(grouping_of(chain, each, ()).roster)
            }
            shown_in = sold_in.pop() if len(sold_in) == 1 else reporting
        for each in (self._plain, self._chosen[1]):
            if each and (each.dimensions, each.reporting, each.shown_in, each.rated_on) == (
                dimensions,
                reporting,
                shown_in,
                rated_on,
            ):
                return each
        return Exchange(self._catalog, dimensions, reporting, shown_in, rated_on, days_in)

    def _history(self, history: History, exchange: Exchange) -> History:
        basis = (exchange, history.books, history.totals, self._catalog.freeze())
        if (found := next((own for each, own in self._histories if each == basis), None)) is None:
            found = History(
                {day: exchange.book(each) for day, each in history.books.items()},
                {day: exchange.totals(day, each) for day, each in history.totals.items()},
            )
            # A view of some products has its own days as well as the chain's.
            self._histories = [(basis, found), *self._histories[:1]]
        return replace(found, is_loading=history.is_loading)


def without_rates(
    exchange: Exchange,
    roster: Roster,
    book: DayBook,
    history: History,
    dates: Iterable[date],
    business: Business,
) -> list[Doubt]:
    """One for each currency whose sales on some of those days are left out."""
    found = defaultdict[str, dict[date, int]](dict)
    for day in dates:
        own, totals = book if day == book.day else history.books.get(day), history.totals.get(day)
        rows = own.indicator_days if own else totals.sums if totals else {}
        for currency, amount in exchange.unconverted(day, rows, roster).items():
            found[currency][day] = amount
    return [
        Doubt(
            Reason.NO_RATE,
            business.calendar.day_start(min(own)),
            sum(own.values()),
            days=tuple(sorted(own)),
            currency=currency,
        )
        for currency, own in sorted(found.items())
    ]


def _rated_on(business: Business, query: Query, period: Period) -> dict[date, date]:
    """A baseline's day takes the rates of ours. Where two baselines share it, the chosen one stands."""
    ours, found = (*period.earlier, period.day), dict[date, date]()
    best_last = business.baselines_of(period)[::-1]
    for baseline in sorted(best_last, key=lambda each: each.kind == query.baseline):
        found |= dict.fromkeys((*baseline.days, *baseline.later), period.day)
        found |= {theirs: own for own, theirs in zip(ours, baseline.pairs, strict=False) if theirs}
    return {day: own for day, own in found.items() if not period.first <= day <= period.day}
