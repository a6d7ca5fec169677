"""Sets a feed's routes beside each other, and says which are worth loading as witnesses."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date

from datasource.connections.source import Source
from datasource.decode.rows import Decoding
from datasource.health import NEVER
from datasource.local.cache.board_cache import BoardCache
from datasource.sql.route import TableRoute
from indicators.checks.accounts import Limits, Moment
from indicators.checks.day import DayChecks
from indicators.checks.evidence import Evidence
from indicators.checks.fall_watch import Saved
from indicators.checks.samples import SpotChecks
from indicators.ledger.daybook import DayBook
from indicators.model.contract import Link, RouteName
from indicators.model.doubts import Checked, Verdict

_UNTRIED = Verdict()


class Witnesses:
    def __init__(self, source: Source, decoding: Decoding, memory: BoardCache) -> None:
        self._decoding, self._memory = decoding, memory
        self._limits = Limits(source.rules.stale_after, source.rules.max_lag, source.tolerance)
        self._days: dict[date, DayChecks] = {}
        self._spots = {name: SpotChecks(name, self._limits) for name in (RouteName.TABLES, RouteName.STANDBY)}
        # The route that each one's samples were last compared with.
        self._sampled_for: dict[RouteName, RouteName] = {}
        self._has_floor, self._floor_saved = False, NEVER
        # When they were last weighed.
        self.alive: Collection[RouteName] = ()

    def verdict(self, day: date, route: RouteName | None) -> Verdict:
        checks = self._days.get(day)
        return checks.verdicts.get(route, _UNTRIED) if checks and route else _UNTRIED

    def has_weighed(self, day: date, route: RouteName) -> bool:
        return day in self._days and route in self._days[day].verdicts

    def held(self, day: date, route: RouteName | None) -> DayBook | None:
        """The figures from before a fall, while they are shown in place of the route's own."""
        checks = self._days.get(day)
        return checks.watch.held(route) if checks and route else None

    def is_suspicious(self, witness: RouteName) -> bool:
        """Whether a sample of its rows lately differed."""
        return self._decoding.clock.elapsed() - self._spots[witness].suspected < self._limits.stale_after

    def review_samples(self, witness: TableRoute, book: DayBook | None, at: Moment) -> None:
        if book:
            self._spots[witness.name].review(book, witness.samples, witness.health.as_of or 0, at)
            self._sampled_for[witness.name] = book.route

    def weigh(self, days: Mapping[date, Iterable[DayBook]], known: Evidence) -> None:
        """`known` is as for today, without its books. Any day that is not given is forgotten."""
        self._days = {day: self._days.get(day) or self._begin(day) for day in days}
        self.alive = known.alive
        today, accepted = self._decoding.today(), known.acceptance
        # The sum that an acceptance names is today's.
        past = replace(
            known, yesterday=None, acceptance=accepted and replace(accepted, sales=0), is_today=False
        )
        for day, books in days.items():
            # Rows left from an earlier outage are no witness.
            heard = {
                each.route: each
                for each in books
                if not each.is_summary and (each.route.link is Link.PRIMARY or each.route in known.alive)
            }
            evidence = replace(known, spot_checks=self.spot_checks()) if day == today else past
            self._days[day].weigh(replace(evidence, books=heard))

    def spot_checks(self) -> Mapping[RouteName, Checked]:
        return {
            route: checked
            for witness, route in self._sampled_for.items()
            if (checked := self._spots[witness].checked)
        }

    def save_floor(self, book: DayBook) -> None:
        """Of the route on screen, so that the next run knows of a fall that new sales have since covered."""
        elapsed, checks = self._decoding.clock.elapsed(), self._days.get(book.day)
        if not checks or not (fall := checks.watch.falls.get(book.route)):
            return
        if fall.began and elapsed - self._floor_saved >= self._limits.stale_after and (floor := fall.floor):
            self._memory.keep_floor(floor)
            self._floor_saved, self._has_floor = elapsed, True
        elif (
            self._has_floor
            and not any(each.began for each in checks.watch.falls.values())
            and checks.watch.has_recalled(book.route)
        ):
            self._memory.keep_floor(replace(book, indicator_days={}))
            self._floor_saved, self._has_floor = NEVER, False

    def _begin(self, day: date) -> DayChecks:
        decoding, saved = self._decoding, None
        if day == decoding.today() and (book := self._memory.book(day)) and book.is_remembered:
            saved = Saved(book, self._memory.floor(day))
            self._has_floor = saved.floor is not None
        return DayChecks(day, decoding.catalog, decoding.calendar, self._limits, saved)
