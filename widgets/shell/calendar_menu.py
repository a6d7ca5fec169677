"""Shows the days off of the stores in view, and lets people add to them or correct them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from indicators.engine.days_off import Off
from indicators.figures.days_off import DaysShut, days_shut
from indicators.language import _, dotted, ngettext
from indicators.model.dimensions import OPEN, Closure
from widgets.content.wording import Wording
from widgets.kit.controls import CalendarControls, Refusal
from widgets.kit.forms import LONGEST_NAME, FormDialog, date_field, date_of, plain_label
from widgets.kit.live_menu import Entry
from widgets.kit.page import Host

_MOST_LISTED, _MOST_NAMED = 30, 12


class CalendarMenu:
    def __init__(self, parent: QWidget, host: Host, calendar: CalendarControls) -> None:
        self._parent, self._host, self._calendar = parent, host, calendar

    def entries(self) -> Iterable[Entry]:
        snapshot = self._host.latest()
        yield _("Add days off…"), None, self._ask_for_days
        yield None
        if (figures := snapshot.figures) is None:
            return
        for each in days_shut(figures.total)[:_MOST_LISTED]:
            yield self._describe(each), None, partial(self._ask_to_correct, each)
        corrections = defaultdict[tuple[date, date], list[Closure]](list)
        for closure in filter(self._calendar.is_own, figures.roster.dimensions.closures):
            if closure.is_open and any(map(closure.has, figures.period.days)):
                corrections[closure.first_day, closure.last_day].append(closure)
        for days, own in corrections.items():
            text = dotted(Wording(snapshot).formats.days(*days), _("open after all"))
            yield text, None, partial(self._ask, _("Take back this correction"), text, [], own)

    def _describe(self, shut: DaysShut) -> str:
        formats = Wording(self._host.latest()).formats
        days = formats.days(shut.days[0], shut.days[-1])
        count = ngettext("{count} store", "{count} stores", len(shut.stores))
        return dotted(
            formats.weekday(shut.days[0]) if shut.reason is Off.WEEKDAY else days,
            _("refit") if shut.reason is Off.REFIT or shut.name == "refit" else shut.name,
            shut.stores[0].name if len(shut.stores) == 1 else count,
            "" if shut.is_given else _("learnt from sales"),
        )

    def _ask_for_days(self) -> None:
        snapshot = self._host.latest()
        wanted = snapshot.scope.wanted if not snapshot.scope.store else {"id": [snapshot.scope.store]}
        if len(wanted) > 1:
            self._host.tell(_("Days off are for the chain, or for the stores of one filter."))
            return
        places = [(name, each) for name, values in wanted.items() for each in values] or [("chain", "")]
        first, last, reason = (
            date_field(snapshot.day),
            date_field(snapshot.day),
            QLineEdit(maxLength=LONGEST_NAME),
        )

        async def add() -> Refusal | None:
            if date_of(first) > date_of(last):
                return Refusal(_("The first day is after the last."))
            days = date_of(first), date_of(last)
            return await self._calendar.change(
                [Closure(*days, *each, reason.text().strip()) for each in places], []
            )

        about = plain_label(dotted(*Wording(snapshot).places() or [_("The whole chain")]))
        fields = {_("For"): about, _("First day"): first, _("Last day"): last, _("Reason"): reason}
        FormDialog(self._parent, _("Add days off"), fields, add, self._calendar.for_whom).open()

    def _ask_to_correct(self, shut: DaysShut) -> None:
        figures = self._host.latest().figures
        assert figures is not None
        is_run = (shut.days[-1] - shut.days[0]).days < len(shut.days)
        runs = [(shut.days[0], shut.days[-1])] if is_run else [(each, each) for each in shut.days]
        opened = [Closure(*days, "id", each.id, OPEN) for days in runs for each in shut.stores]
        given = [
            each
            for each in figures.roster.dimensions.closures
            if shut.reason is Off.CLOSURE
            and each.reason == shut.name
            and each.has(shut.days[0])
            and sum(map(each.covers, figures.roster.stores)) == len(shut.stores)
            and self._calendar.is_own(each)
        ]
        names = ", ".join(each.name for each in shut.stores[:_MOST_NAMED]) + "…" * (
            len(shut.stores) > _MOST_NAMED
        )
        self._ask(
            _("Count these as trading days"),
            f"{self._describe(shut)}\n{names}",
            [] if given else opened,
            given,
        )

    def _ask(self, title: str, about: str, added: Sequence[Closure], removed: Sequence[Closure]) -> None:
        change = partial(self._calendar.change, added, removed)
        FormDialog(
            self._parent, title, {_("For"): plain_label(about)}, change, self._calendar.for_whom
        ).open()
