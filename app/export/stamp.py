"""What every export says of itself, so that it can be trusted once it has left the screen."""

from collections.abc import Sequence
from datetime import date

from indicators.language import _, dotted
from indicators.model.contract import RouteName
from indicators.snapshot.snapshot import Snapshot, State
from widgets.content.detail_wording import age_of, basis_of, is_stale
from widgets.content.doubt_wording import DoubtWording
from widgets.content.wording import route_name


def stamp(
    snapshot: Snapshot, label: str = "", narrowed: Sequence[str] = (), page: str = ""
) -> dict[str, str]:
    wording = DoubtWording(snapshot)
    status = snapshot.status
    change = snapshot.figures.change if snapshot.figures else None
    period = snapshot.period
    state = {
        State.LIVE: "" if status.doubt else dotted(_("live"), _("checked") if status.checked else ""),
        State.STALE: _("stale"),
        State.CLOSED: _("closed"),
        State.LOADING: _("loading"),
    }
    found = {
        _("Period"): _days(period.first, period.day),
        _("As of"): wording.timestamp(status.as_of) if status.as_of else _("age unknown"),
        _("Route"): route_name(status.route) if status.route else "",
        _("Status"): dotted(
            label,
            wording.freshness()
            if status.route is RouteName.FILE or status.is_rewound
            else state[status.state],
            *wording.cautions(),
        ),
        _("Filter"): " · ".join([*wording.filters(), *narrowed]) or _("none"),
        _("Compared with"): _days(*change.baseline.days) if change else "",
        _("Currency"): snapshot.business.currency or "",
    }
    if answer := snapshot.itemised(page):
        found |= {
            _("Period"): _days(answer.ask.first, answer.ask.last),
            _("As of"): wording.timestamp(answer.as_of) if answer.as_of else _("age unknown"),
            _("Status"): dotted(
                label,
                (_("stale") if is_stale(answer, snapshot) else ""),
                age_of(answer, snapshot, wording),
                answer.problem or basis_of(answer, snapshot, wording),
                (_("reading…") if answer.is_reading else ""),
                *wording.cautions(),
            ),
            _("Compared with"): _days(*answer.ask.baseline.days) if answer.ask.baseline else "",
        }
    if page == "explore" and snapshot.query.baseline == "target":
        found[_("Compared with")] = _("target")
    return {name: text for name, text in found.items() if text}


def _days(*days: date) -> str:
    return " – ".join(dict.fromkeys(map(str, (min(days), max(days)))))


def as_line(stamped: dict[str, str]) -> str:
    return "   ".join(f"{name}: {text}" for name, text in stamped.items())
