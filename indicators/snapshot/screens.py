"""What each screen says that it shows, and which of them need a look."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from indicators.model.contract import Link, RouteName

REPORT_SECONDS = 5
SILENT_MILLISECONDS = 20_000
# One that has been away for longer is taken to be retired.
LISTED_MILLISECONDS = 7 * 86_400_000
# Screens report at different moments, so their totals differ a little.
_OUTLIER, _LEAST_PEERS = 0.02, 3
# The gravest first. The first and the fourth are never reported: they are found.
STATES = ("silent", "stale", "doubt", "outlier", "loading", "off", "live", "closed")


@dataclass(frozen=True)
class Screen:
    name: str
    version: str
    is_wall: bool
    state: str
    route: str | None = None
    # The link of its own pin.
    pinned: str | None = None
    total: int | None = None
    # The same for screens that show the same days and filter.
    view: str = ""
    seen_at: int = 0
    account: str = ""

    @property
    def is_dark(self) -> bool:
        return self.state in ("silent", "off")

    @property
    def needs_a_look(self) -> bool:
        return self.state in STATES[:4] or (self.is_wall and self.is_dark)

    def is_on(self, link: Link) -> bool:
        return not self.is_dark and self.route in [each for each in RouteName if each.link is link]


def judged(screens: Sequence[Screen], now: int) -> tuple[Screen, ...]:
    """Those that need a look come first."""
    heard = [
        replace(each, state="silent")
        if now - each.seen_at > SILENT_MILLISECONDS and each.state != "off"
        else each
        for each in screens
    ]
    totals = defaultdict[str, list[int]](list)
    for each in heard:
        totals[each.view] += [each.total] if each.state == "live" and each.total is not None else []
    usual = {view: median(own) for view, own in totals.items() if len(own) >= _LEAST_PEERS}

    def is_outlier(screen: Screen) -> bool:
        middle = usual.get(screen.view) if screen.state == "live" else None
        return middle is not None and abs((screen.total or 0) - middle) > _OUTLIER * abs(middle)

    found = [replace(each, state="outlier") if is_outlier(each) else each for each in heard]
    order = {state: place for place, state in enumerate(STATES)}
    return tuple(sorted(found, key=lambda each: (not each.needs_a_look, order.get(each.state, 0), each.name)))


def stragglers(screens: Sequence[Screen], link: Link) -> tuple[int, list[Screen]]:
    """How many ought to be on that link, and those that are not. One on a finished day follows no switch."""
    meant = [each for each in screens if each.state not in ("off", "closed")]
    return len(meant), [each for each in meant if not each.is_on(link)]
