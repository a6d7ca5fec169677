"""The days of one brand, category or product, so that every page can be narrowed to it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import repeat

import numpy as np
import sqlalchemy as sa

from datasource.days.made import MadeDays
from datasource.days.store import DayStore
from datasource.days.wanted import Wanted
from datasource.decode.rows import RowDecoder
from datasource.details.loader import DetailLoader
from datasource.details.product_rows import add_up, fields_of
from datasource.details.reading import Details
from datasource.details.tables import Cancel
from datasource.feed.feed import Feed
from datasource.problem import Problem
from indicators.days.choice import Circumstances
from indicators.days.itemised import Itemised, Sold
from indicators.details.answers import DetailQuery
from indicators.engine.product_rows import Request
from indicators.engine.roster import Roster
from indicators.language import _
from indicators.ledger.daybook import AllProducts, Beat, DayBook, places_of
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.ledger.ledger import IndicatorDays, Ledger
from indicators.model.contract import BRAND_DAY, SALES, SKU_DAY, Indicator, RouteName
from indicators.model.dimensions import OF_PRODUCT, Scope
from indicators.model.doubts import Doubt, Reason

# A restated day's details are written a little after its sales.
_LATE_SECONDS = 120


class ProductDays:
    def __init__(self, loader: DetailLoader, feed: Feed) -> None:
        self._loader, self._feed = loader, feed
        self._held: tuple[Scope, MadeDays, DayStore] | None = None
        # By day: the chain's own totals, with when they last changed.
        self._chains: dict[date, tuple[object, float]] = {}
        # The version of the products' rows that each day was made from, where their source keeps one.
        self._versions: dict[date, object] = {}
        self._wanted, self._places = Wanted(), places_of(Scope(), feed.dimensions)

    @property
    def problem(self) -> Problem | None:
        return self._held[1].problem if self._held else None

    def days_of(self, scope: Scope, wanted: Wanted) -> DayStore:
        """Of the whole chain, so that other filters need only checking."""
        feed, decoding = self._feed, self._feed.decoding
        products = Scope(
            where=tuple((name, each) for name, values in scope.products.items() for each in values)
        )
        if self._held is None or self._held[0] != products:
            if self._held:
                self._held[2].close()
            made = MadeDays(RouteName.TABLES, partial(self._read, products), decoding, self._is_open)
            self._held = products, made, DayStore(decoding)
        (_products, made, store), self._wanted = self._held, wanted
        self._places = places_of(scope, feed.dimensions)
        for day in wanted.in_view & made.copies.keys():
            if (sums := made.copies[day].book.itemised) and sums.places != self._places:
                made.make_again(day)
        for day in wanted.in_view & feed.store.days.keys():
            key = feed.store.days[day].totals.key
            if self._chains.setdefault(day, (key, float("-inf")))[0] != key:
                self._chains[day] = key, decoding.clock.elapsed()
                made.make_again(day)
        store.update(wanted, {made: wanted}, Circumstances(decoding.calendar, feed.dimensions))
        return store

    def doubt(self, book: DayBook, whole: DayBook | None = None, part: Roster | None = None) -> Doubt | None:
        day, sums, calendar = book.day, book.itemised, self._feed.decoding.calendar
        if sums is None or self._feed.recorded:
            return None
        doubt = Itemised({day: sums.paid}).doubt(day, self._sold(day, whole), calendar)
        if doubt is None and part and places_of(part.scope, part.dimensions) == sums.places:
            doubt = Itemised({day: sums.in_places}).doubt(day, self._sold(day, whole, part), calendar)
        return doubt and replace(doubt, reason=Reason.UNITEMISED, days=())

    def _sold(self, day: date, whole: DayBook | None = None, part: Roster | None = None) -> Sold | None:
        stored, calendar = self._feed.store.days.get(day), self._feed.decoding.calendar
        if stored:
            return Sold.on_closed_day(stored, SALES, calendar, part)
        return Sold.of(whole, SALES, calendar, part, is_whole=True) if whole else None

    def _is_open(self, book: DayBook) -> bool:
        _key, changed_at = self._chains.get(book.day, (None, float("-inf")))
        is_recent = self._feed.clock.elapsed() - changed_at < _LATE_SECONDS
        # Each reading of the day on screen also looks for changes to the others.
        is_watched = book.day == self._wanted.hours[0] and self._versions.get(book.day) is not None
        return is_watched or is_recent or not self._feed.is_closed(book) or self.doubt(book) is not None

    def _read(self, scope: Scope, days: Iterable[tuple[date, bool]]) -> Iterator[DayBook]:
        feed, today = self._feed, self._feed.decoding.today()
        ask = DetailQuery(
            scope,
            today,
            today,
            is_on_standby=feed.policy.shown is RouteName.STANDBY,
            standby_days=feed.store.days_from(RouteName.STANDBY),
            dimensions=feed.dimensions,
            sold={(SALES, day): each for day in self._wanted.in_view if (each := self._sold(day))},
        )
        with self._loader.read("products", ask, Cancel()) as details:
            details.require(
                indicator := details.of_products if scope.products.keys() == {"brand"} else SKU_DAY
            )
            _check_names(details, indicator, scope)
            as_of, first = details.as_of(indicator) or 0, details.first_day(indicator) or date.max
            beats = dict.fromkeys(feed.dimensions.channels, Beat(as_of))
            for day, _has_hours in days:
                if feed.dimensions is not ask.dimensions:
                    # The next reading goes by the new store list.
                    return
                paid = details.itemised(indicator, [day]).paid if first <= day else {}
                found = self._day(details, indicator, day) if paid else {}
                self._versions[day] = details.over(indicator, [day]).version
                sums = self._all_products(details, indicator, day, paid.get(day, 0))
                yield DayBook(day, RouteName.TABLES, found, beats, as_of, has_times=False, itemised=sums)
            self._notice_changes(details, indicator)

    def _all_products(self, details: Details, indicator: Indicator, day: date, paid: int) -> AllProducts:
        places, days = self._places[0], [day] * bool(paid)
        if day not in self._wanted.in_view:
            return AllProducts(paid)
        in_places = details.paid_within(indicator, days, places).get(day, 0) if places.fields else paid
        is_by_list = indicator is SKU_DAY and "sku" not in details.ask.scope.products
        unlisted = details.paid_within(indicator, days * is_by_list, places, only_unlisted=True)
        return AllProducts(paid, places_of(places, details.ask.dimensions), in_places, unlisted.get(day, 0))

    def _notice_changes(self, details: Details, indicator: Indicator) -> None:
        days = [day for day in self._wanted.days if self._versions.get(day) is not None]
        details.over(indicator, days)
        details.compare_in_turn()
        for day in days:
            if self._held and details.over(indicator, [day]).version != self._versions[day]:
                self._held[1].make_again(day)

    def _day(self, details: Details, indicator: Indicator, day: date) -> IndicatorDays:
        own = replace(BRAND_DAY, values=indicator.with_sums(self._feed.business.measures.summed).values)
        request = Request(((day,),), ("id", "channel"), tuple(fields_of(details)), details.ask.scope)
        (facts,) = add_up(details, False, request)
        ids = ([labels[each] for each in codes.tolist()] for labels, codes in facts.keys.values())
        unknown = np.full(len(facts.group), None)
        sums = (
            np.where(facts.lacking.get(each, False), unknown, facts.sums.get(each, unknown))
            for each in own.values
        )
        decoder, ledger = RowDecoder(own, self._feed.decoding, scaled=True), Ledger()
        ledger.apply(decoder.decode(list(zip(repeat(day), *ids, repeat("*"), *sums)))[0])
        # A day on which it did not sell is a zero, where one on which nothing did is unknown.
        nothing = HourBlock(np.zeros((len(own.values), 1), np.int64), np.zeros(1, np.uint32))
        return ledger.indicator_days(day) or {own: IndicatorDay(own, {0: nothing})}


def _check_names(details: Details, indicator: Indicator, scope: Scope) -> None:
    tables = details.everywhere()
    for name, value in scope.where:
        is_listed = indicator is SKU_DAY and name != "sku"
        column = tables.listing(name)[1] if is_listed else tables.rows(indicator).c[name]
        if not tables.all(sa.select(column).where(column == value).limit(1)):
            short = name.removeprefix(OF_PRODUCT)
            raise Problem(_("No product's {name} is {value!r}.", name=short, value=value))
