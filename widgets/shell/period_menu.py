"""The menu that chooses the days, what they are compared with, and the measure."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, time
from functools import partial

from PySide6.QtWidgets import QWidget

from indicators.language import _, dotted
from indicators.model.calendar import ONE_DAY
from indicators.model.period import CALENDAR_KINDS, PeriodKind
from widgets.content.wording import Wording, period_name, switch_name
from widgets.kit.controls import Refusal
from widgets.kit.forms import FormDialog, date_field, date_of
from widgets.kit.live_menu import Entry, Submenu
from widgets.kit.page import Host
from widgets.shell.calendar_menu import CalendarMenu
from widgets.shell.day_dialog import ask_for_day
from widgets.shell.planning import Planning

_DAYS_LISTED, _FILE_DAYS_LISTED = 7, 31
_FINISHED: dict[PeriodKind, int] = {"week": 4, "month": 12, "quarter": 4, "year": 2}
_NOON = time(12)


class PeriodMenu:
    def __init__(self, parent: QWidget, host: Host) -> None:
        self._parent, self._host, self._file_days = parent, host, host.controls.file_days

    def entries(self) -> Iterable[Entry]:
        snapshot = self._host.latest()
        query, business, wording = snapshot.query, snapshot.business, Wording(snapshot)
        last = self._file_days[-1] if self._file_days else None
        yield self._host.choice(
            wording.formats.day(last, year=True) if last else _("Today"), query.over("day", last)
        )
        for kind in CALENDAR_KINDS:
            yield self._host.choice(period_name(kind), query.over(kind, last))
        if self._file_days and len(self._file_days) > 1:
            yield self._host.choice(_("All days"), query.over("range", last, self._file_days[0]))
        for campaign in (each for each in business.campaigns if each.first_day <= self._today):
            end = campaign.last_day if campaign.last_day < self._today else None
            days = wording.formats.days(campaign.first_day, campaign.last_day)
            name = (
                f"{campaign.name}, {days} {end.year}"
                if end
                else _("{campaign} so far", campaign=campaign.name)
            )
            yield self._host.choice(name, query.over("campaign", end or last))
        yield None
        yield Submenu(_("An earlier day"), self._days)
        yield Submenu(_("A finished period"), self._finished)
        if not self._host.is_wall:
            yield _("Any range…"), None, self._ask_for_range
            yield _("Rewind and replay"), query.is_rewound, self._rewind
        yield None
        shown = snapshot.figures.change.baseline if snapshot.figures and snapshot.figures.change else None
        for baseline in business.baselines_of(snapshot.period):
            choose = partial(self._host.go, replace(query, baseline=baseline.kind))
            yield _("Compare with {baseline}", baseline=wording.baseline(baseline)), baseline == shown, choose
        yield from self._switches()
        measures = [
            *(snapshot.figures.measured.shown if snapshot.figures else business.measures.declared),
            *filter(None, [business.measures.by_name.get(query.measure or "")]),
        ]
        if measures or query.measure:
            yield None
            titles: dict[str | None, str] = {
                None: wording.basis(),
                **{each.name: each.title for each in measures},
            }
            for key, title in titles.items():
                yield self._host.choice(_("Rank by {measure}", measure=title), replace(query, measure=key))
        yield None
        if (calendar := self._host.controls.calendar) and not self._host.is_wall:
            yield Submenu(_("Days off"), CalendarMenu(self._parent, self._host, calendar).entries)
        if self._host.controls.plans and not (self._host.is_wall or snapshot.is_masked):
            yield Submenu(
                _("Targets, campaigns and events"),
                Planning(self._parent, self._host, self._host.controls.plans).entries,
            )

    def _switches(self) -> Iterable[Entry]:
        snapshot = self._host.latest()
        query, days = snapshot.query, snapshot.figures.total.days if snapshot.figures else None
        if snapshot.period.kind != "campaign" and snapshot.business.grain == "day":
            is_dated = snapshot.period.year_by == "dates"
            other = replace(query, baseline="last_year", year_by="weekdays" if is_dated else "dates")
            yield _("Meet last year by dates, not weekdays"), is_dated, partial(self._host.go, other)
        offered = ["constant_currency", "local_currency"] * bool(days and days.exchange)
        for name in offered + ["local_time"] * bool(days and days.chain.dimensions.has_zones):
            is_on = getattr(query, name)
            yield (
                switch_name(name),
                is_on,
                partial(self._host.go, query.narrowed(name, *["on"] * (not is_on))),
            )

    @property
    def _today(self) -> date:
        snapshot = self._host.latest()
        return (
            self._file_days[-1] if self._file_days else snapshot.business.calendar.day_of(snapshot.status.now)
        )

    def _days(self) -> Iterable[Entry]:
        snapshot = self._host.latest()
        earlier = [self._today - number * ONE_DAY for number in range(1, _DAYS_LISTED + 1)]
        for day in earlier if self._file_days is None else self._file_days[-_FILE_DAYS_LISTED:-1][::-1]:
            text = Wording(snapshot).formats.day(day, year=self._file_days is not None)
            yield self._host.choice(text, snapshot.query.over("day", day))
        if not self._host.is_wall:
            yield (
                _("Another day…"),
                None,
                partial(
                    ask_for_day,
                    self._parent,
                    snapshot.day,
                    self._today,
                    lambda day: self._host.narrow(("day", str(day))),
                ),
            )

    def _finished(self) -> Iterable[Entry]:
        snapshot = self._host.latest()
        fiscal, formats = snapshot.business.fiscal, Wording(snapshot).formats
        for kind, count in _FINISHED.items():
            period = fiscal.period(kind, self._today)
            for _each in range(count):
                period = fiscal.period(kind, period.first - ONE_DAY)
                if not self._file_days or period.last >= self._file_days[0]:
                    text = dotted(period.name, formats.days(period.first, period.last))
                    yield self._host.choice(text, snapshot.query.over(kind, period.last))
            yield None

    def _ask_for_range(self) -> None:
        period = self._host.latest().period
        first, last = (date_field(each, self._today) for each in (period.first, period.day))

        async def show() -> Refusal | None:
            if date_of(first) > date_of(last):
                return Refusal(_("The first day is after the last."))
            end = None if date_of(last) == self._today and not self._file_days else date_of(last)
            self._host.go(self._host.latest().query.over("range", end, date_of(first)))
            return None

        FormDialog(self._parent, _("Show a range"), {_("First day"): first, _("Last day"): last}, show).open()

    def _rewind(self) -> None:
        snapshot = self._host.latest()
        start = (
            time(snapshot.business.calendar.wall(snapshot.status.now).hour) if snapshot.is_today else _NOON
        )
        self._host.go(replace(snapshot.query, at=None if snapshot.query.is_rewound else start, speed=0))
