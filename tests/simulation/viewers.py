"""People who open a board, ask it about any days, and close it again. They share one cache."""

from dataclasses import replace
from datetime import date, time, timedelta
from typing import NamedTuple

from indicators.model.dimensions import Scope
from indicators.model.query import Query
from indicators.snapshot.caveats import Kind, caveats_of, caveats_of_details
from indicators.snapshot.snapshot import State
from tests.simulation.actors import Screen
from tests.simulation.figures import Audit, start_of
from tests.simulation.printing import unprinted
from tests.simulation.shape import BRANDS, CHANNELS, DAY, REGIONS, RULES, STEP
from tests.simulation.versions import Part
from tests.simulation.world import day_of

_FIRST_DAY = date(2026, 11, 11)
# The time that a board has to hear the witnesses of days that it has just been asked about.
_LOADING = 2 * RULES.stale_after * 1000
_ROWS_EVERY, _BRANDS_READ_EVERY = 5, 15_000


class Visit(NamedTuple):
    begins: int
    query: Query
    restarts: bool
    page: str | None = None


def visits_dealt(rng, shape):
    first = STEP * rng.choice([0, 0, rng.randrange(10)])
    visits = [Visit(first, _query_dealt(rng, shape), True)]
    for begins in (first + STEP * rng.randrange(5, 30), first + STEP * rng.randrange(40, 55)):
        query = rng.choice([visits[-1].query, _query_dealt(rng, shape)])
        visits.append(Visit(begins, query, rng.random() < 0.4))
    return [_of_details(rng, each) for each in visits] if shape.has_products else visits


def _of_details(rng, visit):
    query = replace(visit.query, at=None)
    branded = visit._replace(query=query.narrowed("brand", rng.choice(["Acme", "Bolt"])))
    one_store = replace(query, scope=Scope(where=(("id", rng.choice(list(REGIONS))),)))
    pages = [visit._replace(query=query, page=each) for each in ("products", "products", "members", "stock")]
    return rng.choice([visit, branded, branded, *pages, visit._replace(query=one_store, page="store")])


def _query_dealt(rng, shape):
    """Only what that feed can answer."""
    has_hours = "store_hour" in shape.indicators
    period = rng.choice(["day", "day", "week", "month", "range", "range"])
    day = rng.choice([None, _FIRST_DAY - timedelta(rng.choice([1, 1, 2, 7, rng.randint(1, 14)]))])
    region = rng.choice([None, None, rng.choice(list(REGIONS.values()))])
    channel = rng.choice([None, None, rng.choice(CHANNELS)]) if has_hours or not region else None
    is_rewound = has_hours and rng.random() < 0.2
    return Query(
        Scope(region, channel),
        day,
        period,
        rng.choice([None, "previous", "last_week", "yesterday"]),
        first=(day or _FIRST_DAY) - timedelta(rng.randint(1, 9)) if period == "range" else None,
        at=time(rng.choice([3, 10, 14, 19, 23]), rng.choice([0, 0, 30])) if is_rewound else None,
    )


class Viewer:
    def __init__(self, world, versions, disk, visits):
        self._world, self._versions, self._disk, self._visits = world, versions, disk, visits
        self.screen = self.snapshot = self._asked_at = self._answer = None
        self._steps, self._printed = 0, None

    def __str__(self):
        query, status, figures = self.snapshot.query, self.snapshot.status, self.snapshot.figures
        parts = [
            query.period,
            query.first,
            self.snapshot.day,
            query.at,
            query.scope.region,
            query.scope.channel,
            *(value for _name, value in query.scope.where),
            self._page,
        ]
        amount = figures and figures.headline and figures.headline.amount // 10_000
        caveats = [f"{each.about} {each.kind} {' '.join(map(str, each.days))}" for each in self._all_caveats]
        asked = " ".join(map(str, filter(None, parts)))
        return f"{asked}: {amount} from {status.route}, {status.state} {caveats}"

    async def arrive(self, second, loop):
        for visit in (each for each in self._visits if each.begins == second):
            if visit.restarts:
                if self.screen:
                    await self.screen.running.aclose()
                self.screen = await Screen(self._world, loop, self._disk).start()
            self._page = visit.page
            if visit.restarts or visit.query != self.screen.board.query:
                self.screen.board.query, self._asked_at = visit.query, self._world.now()

    def step(self):
        if self.screen:
            self.screen.step()
            snapshot = self.screen.board.snapshot()
            details = self.screen.details.answers(snapshot, [self._page] if self._page else [])
            self.snapshot, self._answer = replace(snapshot, details=details), details.get(self._page)
            self._caveats, self._steps = caveats_of(self.snapshot), self._steps + 1
            self._page_caveats = caveats_of_details(self._answer, self.snapshot) if self._answer else []

    @property
    def _is_loading(self):
        return self._world.now() - self._asked_at < _LOADING

    def wrong_figure(self):
        if not self.snapshot:
            return None
        wrong = self._wrong(lambda caveat: True, self._steps % _ROWS_EVERY == 0, is_loading=self._is_loading)
        return wrong or self._unprinted() or (not self._is_loading and self._wrong_claim())

    def _wrong(self, counts, with_rows=True, **options):
        sales, page = ([*filter(counts, each)] for each in (self._caveats, self._all_caveats))
        if wrong := Audit(self.snapshot, sales, self._versions, **options).wrong_figure(with_rows=with_rows):
            return wrong
        if self._page == "stock":
            return self._answer and self._answer.result and self._wrong_stock(self._answer.result)
        return Audit(self.snapshot, page, self._versions, **options).wrong_details(self._page, self._answer)

    def _wrong_stock(self, stock):
        counts, region = self._world.products.sink.counts, self.snapshot.scope.region
        listed = self._answer.ask.dimensions.stores
        own = [
            each
            for store, each in counts.items()
            if not region or (store in listed and REGIONS[store] == region)
        ]
        units, oldest = (
            len(BRANDS) * sum(each[0] for each in own),
            min((each[1] for each in own), default=None),
        )
        if (stock.on_hand, stock.counted_at) != (units * 10_000, oldest):
            return f"stock is {stock.on_hand} as of {stock.counted_at}, for {units} as of {oldest}"
        places = {place.id for each in stock.transfers for place in (each.donor, each.receiver)}
        old = [each for each in places if counts[each][1] < self._world.now() - 2 * DAY]
        return old and f"a transfer is advised on the old count of {old}"

    def _unprinted(self):
        said = self._page, [(each.kind, each.about, each.days) for each in self._all_caveats]
        if said == self._printed:
            return None
        self._printed = said
        return unprinted(self.snapshot, self._page, self._caveats, self._page_caveats)

    def _wrong_claim(self):
        """What passes for no fault at all."""
        world, status, today = self._world, self.snapshot.status, day_of(self._world.now())
        for each in self._caveats:
            lost = [day for day in each.days if str(day) < today and self._versions.true(str(day)).rows]
            if each.kind is Kind.NO_FIGURES and lost and not (self._is_true(each) or status.doubt):
                return f"{lost[0]} passes for a day with no trade"
        has_begun = world.shape.has_heartbeat or today != day_of(world.midnight()) or world.has_written_today
        if status.state is State.LIVE and not (has_begun or status.doubt):
            return "tables that have only past days pass for live"
        return None

    @property
    def _all_caveats(self):
        return self._caveats + self._page_caveats

    def false_caveat(self):
        """Of a system with no fault."""
        false = [each for each in self._all_caveats if not self._is_true(each)] if self.snapshot else []
        return f"a healthy system raised {false}" if false else None

    def unrecovered(self, needs_support):
        """With nothing left to notice, the figures are exact."""
        figures, shape = self.snapshot.figures, self._world.shape
        if self._page == "members" and self._steps % _ROWS_EVERY == 0:
            self.screen.details.read_again(self._page)
        # With no heartbeat, a day that has had no sale yet shows no sign of life.
        is_idle = not shape.has_heartbeat and not self._world.true_paid()
        if not (figures and figures.headline) and not is_idle and not self._has_nothing_yet():
            return f"there is no total {self.snapshot.status.problems}"
        left = [
            each
            for each in self._all_caveats
            if not (self._is_true(each) or (each.doubt and needs_support(each.doubt)))
            if not (each.kind is Kind.STALE and not shape.has_heartbeat)
        ]
        if left:
            return f"{left} is still said"
        if self._page and not (self._answer and self._answer.result and not self._answer.problem):
            return f"that page has {self._answer and self._answer.problem}"
        return self._wrong(lambda caveat: caveat.doubt, notice=0)

    def _has_nothing_yet(self):
        at, sold = self.snapshot.query.at, self._versions.true(str(self.snapshot.day))
        return not any(sold.total(Part.of(self.snapshot.scope)._replace(brand=None), at.hour if at else 24))

    def _is_true(self, caveat):
        world, shape = self._world, self._world.shape
        if caveat.kind is Kind.NO_FIGURES:
            return not any(self._versions.true(str(each)).rows for each in caveat.days) or (
                caveat.days == (self.snapshot.day,) and self._has_nothing_yet()
            )
        if caveat.kind is Kind.PROVISIONAL:
            behind = (shape.web_delay + shape.table_lag + RULES.stale_after) * 1000
            behind += DAY * world.is_web_a_day_late + _BRANDS_READ_EVERY * bool(self.snapshot.scope.products)
            return self._is_loading or all(
                world.now() < start_of(each) + DAY + behind for each in caveat.days
            )
        if caveat.kind in (Kind.PARTIAL, Kind.DELAYED):
            return self._is_loading or (
                caveat.channel.id == "web" and (shape.web_delay or world.is_web_a_day_late)
            )
        if caveat.kind is Kind.OLD_COUNT:
            return caveat.since < world.now() - 2 * DAY
        if caveat.kind in (Kind.STALE, Kind.OLD):
            # Midnight brings new baselines into view, which say their age until they are compared.
            is_new_day = world.now() % DAY < _LOADING
            return self._is_loading or (caveat.kind is Kind.OLD and is_new_day)
        return caveat.kind is Kind.ESTIMATED and bool(self.snapshot.query.at)
