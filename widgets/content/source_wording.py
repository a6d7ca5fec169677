"""The sentences about routes, the standby job and the switch, for the Sources page and the `switch`
command.
"""

from indicators.checks.agreement import LinkComparison
from indicators.language import _, dotted, ngettext
from indicators.model.contract import Link, RouteName
from indicators.model.doubts import Reason
from indicators.snapshot.snapshot import Snapshot
from indicators.snapshot.sources import JobState, RouteReport, Sources, Switch, position
from themes.formats import DASH
from widgets.content.doubt_wording import DoubtWording
from widgets.content.wording import route_name


class SourceWording(DoubtWording):
    def __init__(self, snapshot: Snapshot, sources: Sources) -> None:
        super().__init__(snapshot)
        self._sources, self._now = sources, snapshot.status.now
        self.has_mixed_sums = snapshot.status.has_several_currencies

    def ago(self, instant: int | None) -> str:
        return DASH if instant is None else self.formats.age(max(self._now - instant, 0) / 1000)

    def route_state(self, route: RouteReport) -> tuple[str, bool]:
        """A word for it, and whether that is a fault."""
        if route.is_reachable is None:
            return _("Connecting"), False
        if route.is_alive and (doubt := route.doubt):
            return _("Stalled") if doubt.reason is Reason.STALLED else _("In doubt"), True
        if route.is_alive:
            return (_("Fresh"), False) if not route.problem else (_("Failing"), True)
        if not route.is_reachable or route.problem:
            return _("Misconfigured") if route.is_reachable else _("Unreachable"), True
        if route.name is RouteName.STANDBY and not route.is_shown:
            return _("Starting") if self._status.is_standby_starting else _("Cold"), False
        return _("Replaying") if route.is_replaying else _("Stale"), True

    def job(self) -> tuple[str, str, bool]:
        """Its state, what it says, and whether that is a fault."""
        job, switch = self._sources.job, self._sources.switch
        if not self._sources.is_informed:
            return _("Unknown"), _("Its state is kept in the database, which has not answered."), False
        if job is None:
            return _("Not running"), _("Without `salesdeck standby`, nothing here fills the standby."), True
        if not job.is_running(self._now):
            return (
                _("Not running"),
                _("It was last seen on {host}, {seen_at} ago.", host=job.host, seen_at=self.ago(job.seen_at)),
                True,
            )
        until = switch.warm_until if switch and self._sources.is_warming(self._now) else None
        detail = self.formats.free_text(job.detail) + (
            " " + _("Warm until {time}.", time=self.time(until)) if until else ""
        )
        return (
            dotted(
                {
                    JobState.COLD: _("Cold"),
                    JobState.STARTING: _("Starting"),
                    JobState.WARM: _("Warm"),
                    JobState.FAULTY: _("Faulty"),
                }[job.state],
                job.host,
            ),
            detail,
            job.is_faulty,
        )

    def outlook(self) -> str:
        """Whether and when this screen will switch back."""
        sources, pin = self._sources, self._status.pin
        shown = next((route for route in sources.routes if route.is_shown), None)
        if pin:
            if pin.by == "screen":
                return _("It will not switch by itself until this screen's pin is released.")
            return _("It will not switch by itself until the pin on all screens is released.")
        if shown is None:
            return _("No route is ready yet.")
        if shown.name.link is Link.PRIMARY and sources.switch and not sources.switch.is_master:
            return _(
                "This screen is on the primary only because the standby is not fresh, or is short of it."
            )
        better = sources.routes[: sources.routes.index(shown)]
        if not better:
            return _("This screen is on its best route, {name}.", name=route_name(shown.name))
        if shown.name is RouteName.STANDBY and sources.switch and not sources.switch.is_master:
            if sources.job_hands_back(self._now):
                return _("Screens switch back when the standby job finds the primary fresh and in agreement.")
            return _("Screens stay on the standby until someone sets the switch to automatic or primary.")
        waits = [
            (route.failback_in, route.name)
            for route in better
            if route.failback_in is not None and not route.doubt
        ]
        if not waits:
            routes = _(" or ").join(route_name(each.name) for each in better)
            return _("This screen switches back once {routes} is fresh and steady.", routes=routes)
        seconds, route = min(waits)
        return _(
            "This screen switches back to {route} in {seconds} s, if that stays fresh.",
            route=route_name(route),
            seconds=round(seconds),
        )

    def verdict(self, comparison: LinkComparison) -> str:
        if comparison.disputed_hours:
            first, *more = comparison.disputed_hours
            text = _("The links disagree at {hour:02}:00", hour=first)
            return (
                ngettext(
                    "{text} and {count} more hour", "{text} and {count} more hours", len(more), text=text
                )
                if more
                else text
            )
        if comparison.shortfall:
            return _("The primary lacks {shortfall} in open hours", shortfall=self._gap(comparison.shortfall))
        if comparison.excess > 0:
            return _("The standby lacks {amount}", amount=self._gap(comparison.excess))
        if comparison.is_waiting:
            return _("Comparing the open hours…")
        return (
            _("The links agree")
            if self._sources.is_primary_alive
            else _("The links agreed until the primary went stale")
        )

    def _gap(self, amount: int) -> str:
        return _("some sales") if self.has_mixed_sums else self.formats.short_money(amount)

    def why_no_comparison(self) -> str:
        standby = self._sources.route(RouteName.STANDBY)
        if standby is None:
            return _("This source has no standby.")
        if not standby.is_reachable:
            return _("The standby cannot be reached.")
        if standby.is_alive:
            return _("Waiting until both links have loaded today.")
        if self._status.is_standby_starting:
            return _("The standby is making its first pass over the orders.")
        return _(
            "The standby is cold. Warm and compare, or `salesdeck switch warm`, starts it without switching."
        )

    def preview(self, current: Switch, target: Switch) -> list[str]:
        """What an order to every screen would do."""
        why = f" ({current.changed_by}: {current.reason.rstrip('.')})" if current.changed_by else ""
        lines = [
            _("Now: {pinned}{why}.", pinned=position(current.is_master, current.pinned), why=why),
            _(
                "After: {pinned}, on every screen that has no pin of its own.",
                pinned=position(target.is_master, target.pinned),
            ),
            self._standby_prospect(target) if target.link is Link.STANDBY else self._primary_prospect(target),
        ]
        if not current.can_pin:
            lines.append(
                _("This switch cannot hold a pin, so screens will still leave a link that goes stale.")
            )
        comparison, route = self._sources.comparison, self._status.route
        if comparison:
            step = comparison.total.so_far * (1 if target.link is Link.STANDBY else -1)
            moves = (
                _(" The total will move by about {step}.", step=self.formats.short_money(step, signed=True))
                if step and route and route.link is not target.link and not self.has_mixed_sums
                else ""
            )
            lines.append(_("{sentence}.", sentence=self.verdict(comparison)) + moves)
        else:
            lines.append(_("The links have not been compared."))
        return lines

    def _standby_prospect(self, target: Switch) -> str:
        standby, job = self._sources.route(RouteName.STANDBY), self._sources.job
        if not target.pinned and self._sources.job_hands_back(self._now):
            return _("The standby job will hand back once the primary is fresh and agrees.")
        if standby and standby.is_alive:
            return _("The standby is fresh, so screens will move at once.")
        if job and self._sources.has_job(self._now):
            if job.state is JobState.FAULTY:
                return _("The standby job is faulty, so screens will stay on the primary for now.")
            if job.state is JobState.STARTING:
                return _("The standby is starting. Screens will move when it is ready.")
            return _(
                "The standby is cold, and this starts its scan of the orders. "
                "Screens will move when it is ready."
            )
        return _(
            "The standby is cold and no standby job is running, so screens will stay on the primary for now."
        )

    def _primary_prospect(self, target: Switch) -> str:
        primary = [route for route in self._sources.routes if route.name.link is Link.PRIMARY]
        stops = _(" Any scan by the standby job stops at once.") if target.pinned else ""
        if self._sources.is_primary_alive:
            return _("The primary is fresh.") + stops
        newest = max((route.as_of or 0 for route in primary), default=0)
        text = (
            _("The primary has been stale since {time}.", time=self.time(newest))
            if newest
            else _("The primary is stale.")
        )
        return text + (_(" Screens will show old figures.") + stops if target.pinned else "")
