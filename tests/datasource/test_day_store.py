from datetime import timedelta

from datasource.days.store import DayStore
from datasource.days.wanted import Wanted
from indicators.days.choice import Circumstances
from indicators.days.copies import DayCopy
from indicators.ledger.daybook import DayBook
from indicators.model.contract import RouteName
from indicators.model.dimensions import Dimensions
from tests.support.books import DAY, Books


def test_a_day_that_comes_in_during_an_update_is_still_awaited():
    decoding, days = Books().decoding, tuple(DAY - timedelta(each) for each in range(1, 9))

    class Racing:
        route, progress, problem, seen_through, looks = RouteName.FILE, 0, None, 0, 0

        @property
        def copies(self):
            self.looks += 1
            books = (
                DayBook(each, self.route, {}, {}, decoding.calendar.day_end(each))
                for each in days[: self.looks]
            )
            return {each.day: DayCopy.of(each, decoding.catalog) for each in books}

        def want(self, _wanted, _dimensions): ...

        def will_answer(self, _day):
            return True

    store, wanted = DayStore(decoding), Wanted(summed=days)
    store.update(wanted, {Racing(): wanted}, Circumstances(decoding.calendar, Dimensions()))
    assert store.awaited | store.days.keys() == set(days)
