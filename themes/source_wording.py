"""The sentences about routes, the standby job and the switch, for the Sources page and the `switch`
command.
"""

from indicators.agreement import LinkComparison
from indicators.contract import Link, RouteName
from indicators.snapshot import Snapshot
from indicators.sources import JobState, RouteReport, Sources, Switch, position
from themes.formats import DASH
from themes.wording import ROUTES, Wording


class SourceWording(Wording):
    def __init__(self, snapshot: Snapshot, sources: Sources) -> None:
        super().__init__(snapshot)
        self._sources, self._now = sources, snapshot.status.now

    def ago(self, instant: int | None) -> str:
        return DASH if instant is None else self.formats.age(max(self._now - instant, 0) / 1000)

    def route_state(self, route: RouteReport) -> tuple[str, bool]:
        """A word for it, and whether that is a fault."""
        if route.is_reachable is None:
            return "Connecting", False
        if route.is_alive:
            return ("Fresh", False) if not route.problem else ("Failing", True)
        if not route.is_reachable or route.problem:
            return "Misconfigured" if route.is_reachable else "Unreachable", True
        if route.name is RouteName.STANDBY and not route.is_shown:
            return "Starting" if self._status.is_standby_starting else "Cold", False
        return "Replaying" if route.is_replaying else "Stale", True

    def job(self) -> tuple[str, str, bool]:
        """Its state, what it says, and whether that is a fault."""
        job, switch = self._sources.job, self._sources.switch
        if not self._sources.is_informed:
            return "Unknown", "Its state is kept in the database, which has not answered.", False
        if job is None:
            return "Not running", "Without `salesdeck standby`, nothing here fills the standby.", True
        if not job.is_running(self._now):
            return "Not running", f"It was last seen on {job.host}, {self.ago(job.seen_at)} ago.", True
        until = switch.warm_until if switch and self._sources.is_warming(self._now) else None
        detail = job.detail + (f" Warm until {self.time(until)}." if until else "")
        return f"{job.state.capitalize()} · {job.host}", detail, job.is_faulty

    def outlook(self) -> str:
        """Whether and when this screen will switch back."""
        sources, pin = self._sources, self._status.pin
        shown = next((route for route in sources.routes if route.is_shown), None)
        if pin:
            who = "this screen's pin" if pin.by == "screen" else "the pin on all screens"
            return f"It will not switch by itself until {who} is released."
        if shown is None:
            return "No route is ready yet."
        if shown.name.link is Link.PRIMARY and sources.switch and not sources.switch.is_master:
            return "This screen is on the primary only because the standby is not fresh."
        better = sources.routes[: sources.routes.index(shown)]
        if not better:
            return f"This screen is on its best route, {ROUTES[shown.name]}."
        if shown.name is RouteName.STANDBY and sources.switch and not sources.switch.is_master:
            if sources.job_hands_back(self._now):
                return "Screens switch back when the standby job finds the primary fresh and in agreement."
            return "Screens stay on the standby until someone sets the switch to automatic or primary."
        waits = [(route.failback_in, route.name) for route in better if route.failback_in is not None]
        if not waits:
            return (
                "This screen switches back once "
                f"{' or '.join(ROUTES[each.name] for each in better)} is fresh and steady."
            )
        return (
            f"This screen switches back to {ROUTES[min(waits)[1]]} in {min(waits)[0]:.0f} s, "
            "if that stays fresh."
        )

    def verdict(self, comparison: LinkComparison) -> str:
        if comparison.disputed_hours:
            first, *more = comparison.disputed_hours
            return f"They disagree at {first:02}:00" + (
                f" and {len(more)} more hour{'s' * (len(more) > 1)}" if more else ""
            )
        if comparison.shortfall:
            return f"The primary lacks {self.formats.short_money(comparison.shortfall)} in open hours"
        return "They agree" if self._sources.is_primary_alive else "They agreed until the primary went stale"

    def why_no_comparison(self) -> str:
        standby = self._sources.route(RouteName.STANDBY)
        if standby is None:
            return "This source has no standby."
        if not standby.is_reachable:
            return "The standby cannot be reached."
        if standby.is_alive:
            return "Waiting until both links have loaded today."
        if self._status.is_standby_starting:
            return "The standby is making its first pass over the orders."
        return (
            "The standby is cold. Warm and compare, or `salesdeck switch warm`, starts it without switching."
        )

    def preview(self, current: Switch, target: Switch) -> list[str]:
        """What an order to every screen would do."""
        why = f" ({current.changed_by}: {current.reason.rstrip('.')})" if current.changed_by else ""
        lines = [
            f"Now: {position(current.is_master, current.pinned)}{why}.",
            f"After: {position(target.is_master, target.pinned)}, "
            "on every screen that has no pin of its own.",
            self._standby_prospect(target) if target.link is Link.STANDBY else self._primary_prospect(target),
        ]
        comparison, route = self._sources.comparison, self._status.route
        if comparison:
            step = comparison.total.so_far * (1 if target.link is Link.STANDBY else -1)
            moves = (
                f" The total will move by about {self.formats.short_money(step, signed=True)}."
                if step and route and route.link is not target.link
                else ""
            )
            lines.append(f"{self.verdict(comparison).replace('They', 'The links')}.{moves}")
        else:
            lines.append("The links have not been compared.")
        return lines

    def _standby_prospect(self, target: Switch) -> str:
        standby, job = self._sources.route(RouteName.STANDBY), self._sources.job
        if not target.pinned:
            return "The standby job will hand back once the primary is fresh and agrees."
        if standby and standby.is_alive:
            return "The standby is fresh, so screens will move at once."
        if job and self._sources.has_job(self._now):
            doing = (
                "starting"
                if job.state is JobState.STARTING
                else "cold, and this starts its scan of the orders"
            )
            return f"The standby is {doing}. Screens will move when it is ready."
        return (
            "The standby is cold and no standby job is running, so screens will stay on the primary for now."
        )

    def _primary_prospect(self, target: Switch) -> str:
        primary = [route for route in self._sources.routes if route.name.link is Link.PRIMARY]
        stops = " Any scan by the standby job stops at once." if target.pinned else ""
        if self._sources.is_primary_alive:
            return f"The primary is fresh.{stops}"
        newest = max((route.as_of or 0 for route in primary), default=0)
        since = f" since {self.time(newest)}" if newest else ""
        return f"The primary has been stale{since}" + (
            f", so screens will show old figures.{stops}" if target.pinned else "."
        )
