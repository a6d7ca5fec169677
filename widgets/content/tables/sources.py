"""The Sources page's tables."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial, wraps
from statistics import multimode

from indicators.checks.agreement import Difference
from indicators.language import _
from indicators.model.contract import Link, RouteName
from indicators.model.doubts import Outcome
from indicators.snapshot.screens import Screen
from indicators.snapshot.sources import Sources, link_name
from themes.formats import Formats
from widgets.content.doubt_wording import copy_name, outcome_name
from widgets.content.screen_wording import state_name
from widgets.content.source_wording import SourceWording
from widgets.content.table import Column, Row, Table
from widgets.content.wording import Wording, route_name

_shown = partial(Column, is_exported=False)
_exported = partial(Column, need=0)


def _of_sources(make: Callable[[Sources, SourceWording], Table | None]) -> Callable[[Wording], Table | None]:
    @wraps(make)
    def table(wording: Wording) -> Table | None:
        sources = wording.snapshot.sources
        return make(sources, SourceWording(wording.snapshot, sources)) if sources else None

    return table


def _amounts(wording: SourceWording, *columns: Column) -> Sequence[Column]:
    """Copies are compared as they were sent, and a sum of several currencies is not shown."""
    return () if wording.has_mixed_sums else columns


@_of_sources
def routes(sources: Sources, wording: SourceWording) -> Table:
    titles = {"name": _("Name"), "state": _("State"), "time": _("Time"), "reason": _("Reason")}
    rows = [
        {
            "name": route_name(each.name),
            "state": wording.route_state(each)[0],
            "time": each.as_of and wording.timestamp(each.as_of),
            "reason": each.problem or " ".join(wording.why(doubt, each.name) for doubt in each.doubts),
        }
        for each in sources.routes
    ]
    return Table.of("routes", _("Routes"), [Column(*each) for each in titles.items()], rows)


@_of_sources
def job(sources: Sources, wording: SourceWording) -> Table | None:
    state, reason, _is_faulty = wording.job()
    rows = [{"state": state, "reason": reason}] if sources.job else []
    return Table.of(
        "job", _("Standby job"), [Column("state", _("State")), Column("reason", _("Reason"))], rows
    )


@_of_sources
def checks(sources: Sources, wording: SourceWording) -> Table:
    columns = [
        Column("subject", _("Name"), need=7, label=""),
        Column("name", _("Compared with")),
        *_amounts(
            wording, Column("ours", _("Its own"), "full", 4), Column("theirs", _("The witness"), "full", 6)
        ),
        Column("state", _("State")),
    ]
    rows: list[Row] = [
        {
            **vars(each),
            "subject": copy_name(each.subject),
            "name": copy_name(each.against),
            "state": outcome_name(each.outcome),
            "tone": "alarm" if each.outcome is Outcome.DIFFERS else None,
        }
        for each in sources.checks
    ]
    rows += [
        {"name": _("A sample of {witness}", witness=copy_name(each.against)), "state": _("agrees")}
        for each in sources.spot_checks
    ]
    return Table.of("checks", _("What was compared: paid sales"), columns, rows)


@_of_sources
def links(sources: Sources, wording: SourceWording) -> Table:
    columns = [
        Column("name", _("Name"), label=""),
        *_amounts(
            wording,
            Column("primary", _("Primary"), "full", 5),
            Column("standby", _("Standby"), "full", 5),
            _shown("so_far", _("So far"), "signed"),
            Column("settled", _("Settled"), "signed"),
        ),
        (Column if wording.has_mixed_sums else _exported)("state", _("State")),
    ]
    title = _("Primary beside standby")
    if (found := sources.comparison) is None:
        return Table.of("links", title, columns, [], if_empty=wording.why_no_comparison())

    def row(each: Difference) -> Row:
        state = outcome_name(Outcome.DIFFERS if each.settled else Outcome.AGREES)
        return {
            **vars(each),
            "so_far": each.so_far,
            "state": state,
            "tone": "alarm" if each.settled else None,
        }

    # What is wrong comes first.
    parts = sorted((*found.channels, *found.stores), key=lambda each: not each.settled)
    rows = [{**row(found.total), "state": wording.verdict(found), "is_strong": True}, *map(row, parts)]
    note = f"{'✓' if found.agrees else '■'} {wording.verdict(found)}"
    return Table.of("links", title, columns, rows, note=note, tone="calm" if found.agrees else "alarm")


@_of_sources
def delays(sources: Sources, wording: SourceWording) -> Table:
    columns = [
        Column("name", _("Name"), label=""),
        _shown("usual", _("Usual"), "count"),
        _shown("primary", _("Primary"), "count"),
        _shown("standby", _("Standby"), "count"),
        _exported("primary_through", _("Primary in through")),
        _exported("standby_through", _("Standby in through")),
    ]
    rows = [
        {
            "name": each.channel.name,
            "usual": wording.formats.age(each.channel.delay_seconds),
            "primary": wording.ago(each.primary_through),
            "standby": wording.ago(each.standby_through),
            "primary_through": each.primary_through and wording.timestamp(each.primary_through),
            "standby_through": each.standby_through and wording.timestamp(each.standby_through),
            "tone": "alarm" if each.is_overdue else None,
        }
        for each in sources.channels
    ]
    return Table.of("delays", _("Channels"), columns, rows, note=_("How far behind each channel is"))


@_of_sources
def switches(sources: Sources, wording: SourceWording) -> Table:
    titles = {"time": _("Time"), "who": _("Name"), "what": _("State"), "reason": _("Reason")}
    columns = [_shown("moment", ""), _shown("name", ""), *(_exported(*each) for each in titles.items())]
    rows = [
        {
            **vars(each),
            "moment": wording.moment(each.at),
            "name": " · ".join(filter(None, (each.what, each.who, wording.formats.free_text(each.reason)))),
            "time": wording.timestamp(each.at),
            "reason": wording.formats.free_text(each.reason),
        }
        for each in sources.log
    ]
    return Table.of("switches", _("Switches"), columns, rows)


@_of_sources
def rejected(sources: Sources, wording: SourceWording) -> Table:
    rows = [{"name": wording.formats.free_text(each)} for each in sources.samples]
    return Table.of("rejected", _("Rejected records"), [_shown("name", "")], rows)


@_of_sources
def screens(sources: Sources, wording: SourceWording) -> Table:
    return screen_table(sources.screens or (), wording.formats, wording.snapshot.day)


def screen_table(listed: Sequence[Screen], formats: Formats, today: date) -> Table:
    columns = [
        Column("name", _("Screen")),
        Column("state", _("State")),
        Column("route", _("Route"), need=8),
        Column("pinned", _("Own pin"), need=6),
        Column("total", _("Total"), "money", 5),
        Column("remark", _("View"), need=4),
        Column("seen", _("Last seen"), need=7),
        Column("version", _("Version"), need=3),
        Column("account", _("Account"), need=2),
    ]
    routes, links = (
        {each.value: route_name(each) for each in RouteName},
        {each.value: link_name(each) for each in Link},
    )
    usual = multimode(each.view for each in listed if not each.is_dark)[:1]
    rows = [
        {
            **vars(each),
            "state": state_name(each.state),
            "remark": _("other days or filter") if each.view not in ("", *usual) else "",
            "route": routes.get(each.route or ""),
            "pinned": links.get(each.pinned or ""),
            "seen": formats.time(each.seen_at, seconds=True, on=today),
            "tone": "alarm" if each.needs_a_look else None,
        }
        for each in listed
    ]
    note = _(
        "{well} of {count} are well", well=sum(not each.needs_a_look for each in listed), count=len(listed)
    )
    return Table.of("screens", _("Screens"), columns, rows, note=note)
