"""The fleet's screens, in words."""

from collections.abc import Sequence

from indicators.language import _, ngettext
from indicators.model.contract import Link
from indicators.snapshot.screens import Screen, stragglers
from indicators.snapshot.sources import link_name

_MOST_NAMED = 8


def state_name(state: str) -> str:
    return {
        "silent": _("Silent"),
        "stale": _("Not live"),
        "doubt": _("In doubt"),
        "outlier": _("Unlike the others"),
        "loading": _("Loading"),
        "off": _("Turned off"),
        "live": _("Live"),
        "closed": _("An earlier day"),
    }.get(state, state)


def read_back(screens: Sequence[Screen], link: Link) -> str:
    count, others = stragglers(screens, link)
    if not count:
        return ""
    text = ngettext(
        "{on} of {count} screen on the {link}.",
        "{on} of {count} screens on the {link}.",
        count,
        on=count - len(others),
        link=link_name(link),
    )
    names = [f"{each.name} ({_why(each)})" for each in others[:_MOST_NAMED]] + ["…"] * (
        len(others) > _MOST_NAMED
    )
    return f"{text} " + _("Not on it: {names}.", names=", ".join(names)) if others else text


def _why(screen: Screen) -> str:
    return _("its own pin") if screen.pinned and not screen.is_dark else state_name(screen.state).lower()
