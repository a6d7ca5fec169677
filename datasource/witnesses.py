"""Sets a feed's routes beside each other, and says which are worth loading as witnesses."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

from datasource.cache.memory import Memory
from datasource.rows import Decoding
from datasource.source import Source
from datasource.sql.route import TableRoute
from indicators.checks.accounts import Limits, Moment
from indicators.checks.day import DayChecks, Evidence
from indicators.checks.samples import SpotChecks
from indicators.contract import RouteName
from indicators.daybook import DayBook
from indicators.doubts import Checked, Verdict

_UNTRIED = Verdict()


class Witnesses:
    def __init__(self, source: Source, decoding: Decoding, memory: Memory) -> None:
        self._decoding, self._memory = decoding, memory
        self._limits = Limits(source.rules.stale_after, source.rules.max_lag, source.tolerance)
        self._days: dict[date, DayChecks] = {}
        self._spots = {name: SpotChecks(name, self._limits) for name in (RouteName.TABLES, RouteName.STANDBY)}
        # The route that each one's samples were last compared with.
        self._sampled_for: dict[RouteName, RouteName] = {}

    def verdict(self, day: date, route: RouteName | None) -> Verdict:
        checks = self._days.get(day)
        return checks.verdicts.get(route, _UNTRIED) if checks and route else _UNTRIED

    def held(self, day: date, route: RouteName | None) -> DayBook | None:
        """The figures from before a fall, while they are shown in place of the route's own."""
        checks = self._days.get(day)
        return checks.held(route) if checks and route else None

    def is_suspicious(self, witness: RouteName) -> bool:
        """Whether a sample of its rows lately differed."""
        return self._decoding.clock.elapsed() - self._spots[witness].suspected < self._limits.stale_after

    def review_samples(self, witness: TableRoute, book: DayBook | None, at: Moment) -> None:
        if book:
            self._spots[witness.name].review(book, witness.samples, witness.health.as_of or 0, at)
            self._sampled_for[witness.name] = book.route

    def weigh(self, day: date, evidence: Evidence) -> None:
        decoding, is_today = self._decoding, day == self._decoding.today()
        if day not in self._days:
            saved = self._memory.book(day) if is_today else None
            self._days[day] = DayChecks(
                day,
                decoding.catalog,
                decoding.calendar,
                self._limits,
                saved if saved and saved.is_remembered else None,
            )
        if is_today:
            evidence = replace(evidence, spot_checks=self.spot_checks())
        elif evidence.acceptance:
            # The sum that it names is today's.
            evidence = replace(evidence, acceptance=replace(evidence.acceptance, sales=0))
        self._days[day].weigh(evidence, holds_falls=is_today)

    def forget_all_but(self, days: Collection[date]) -> None:
        for day in self._days.keys() - days:
            del self._days[day]

    def spot_checks(self) -> Mapping[RouteName, Checked]:
        return {
            route: checked
            for witness, route in self._sampled_for.items()
            if (checked := self._spots[witness].checked)
        }
