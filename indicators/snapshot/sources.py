"""What support staff need to know about the routes, the standby job and the switch."""

from dataclasses import dataclass
from enum import StrEnum

from indicators.checks.agreement import LinkComparison
from indicators.language import _
from indicators.model.contract import Link, RouteName
from indicators.model.dimensions import Channel
from indicators.model.doubts import Acceptance, Check, Checked, Doubt, Outcome, Witness
from indicators.snapshot.screens import Screen

_JOB_SILENCE_MILLISECONDS = 30_000


@dataclass(frozen=True)
class Switch:
    """The fleet's `link_switch` row."""

    is_master: bool = True
    pinned: bool = False
    version: int = 0
    changed_by: str = ""
    reason: str = ""
    changed_at: int | None = None
    # Until then the standby is kept warm, for comparing.
    warm_until: int | None = None
    # The standby job found the primary wrong. It is kept here so that it outlives the job.
    is_disputed: bool = False
    # A site's own switch may have no column for a pin.
    can_pin: bool = True
    acceptance: Acceptance | None = None

    @property
    def link(self) -> Link:
        return Link.PRIMARY if self.is_master else Link.STANDBY

    @property
    def is_set_by_hand(self) -> bool:
        """It points to the standby, and with no column for a pin that can only be taken as an order."""
        return not (self.is_master or self.can_pin)


class JobState(StrEnum):
    COLD = "cold"
    STARTING = "starting"
    WARM = "warm"
    # It is stored as starting, with `is_faulty`, which boards of any release can read.
    FAULTY = "faulty"

    def as_told(self, *, is_faulty: bool) -> "JobState":
        return JobState.FAULTY if is_faulty and self is JobState.STARTING else self


@dataclass(frozen=True)
class JobStatus:
    state: JobState
    detail: str
    host: str
    seen_at: int
    # An order system cannot be read, or the links disagree.
    is_faulty: bool = False
    # Order lines that the scan left out as absurd.
    skipped_lines: int = 0

    def is_running(self, now: int) -> bool:
        return now - self.seen_at < _JOB_SILENCE_MILLISECONDS


@dataclass(frozen=True)
class LogEntry:
    at: int
    who: str
    what: str
    reason: str


@dataclass(frozen=True)
class RouteReport:
    name: RouteName
    is_shown: bool
    # None until it has been tried.
    is_reachable: bool | None
    is_alive: bool
    is_loaded: bool
    is_replaying: bool
    has_heartbeat: bool
    as_of: int | None
    lag_seconds: float | None
    rows_a_second: float
    rejected: int
    problem: str | None
    failback_in: float | None
    doubts: tuple[Doubt, ...] = ()
    checks: tuple[Check, ...] = ()

    @property
    def doubt(self) -> Doubt | None:
        return next((each for each in self.doubts if not each.is_minor), None)


@dataclass(frozen=True)
class ChannelReport:
    channel: Channel
    primary_through: int | None
    standby_through: int | None
    is_overdue: bool


@dataclass(frozen=True)
class Sources:
    routes: tuple[RouteReport, ...]
    channels: tuple[ChannelReport, ...]
    # False while the database cannot say how the switch and the job stand.
    is_informed: bool
    # None when there is no such table to read.
    switch: Switch | None
    job: JobStatus | None
    comparison: LinkComparison | None
    log: tuple[LogEntry, ...]
    samples: tuple[str, ...]
    # Routes that are not loaded, of which a sample of rows lately agreed with the one on screen.
    spot_checks: tuple[Checked, ...] = ()
    # Those that have reported in. None while that cannot be read.
    screens: tuple[Screen, ...] | None = None

    def route(self, name: RouteName) -> RouteReport | None:
        return next((each for each in self.routes if each.name is name), None)

    @property
    def checks(self) -> list[Check]:
        """Each pair once, those of the route on screen first."""
        pairs: dict[frozenset[Witness], Check] = {}
        for route in sorted(self.routes, key=lambda each: not each.is_shown):
            for each in sorted(route.checks, key=lambda each: each.outcome is not Outcome.DIFFERS):
                pairs.setdefault(frozenset((each.subject, each.against)), each)
        return list(pairs.values())

    @property
    def has_compared(self) -> bool:
        return self.comparison is not None and not (self.comparison.agrees and self.comparison.is_waiting)

    @property
    def is_primary_alive(self) -> bool:
        return any(each.is_alive for each in self.routes if each.name.link is Link.PRIMARY)

    def has_job(self, now: int) -> bool:
        return self.job is not None and self.job.is_running(now)

    def is_warming(self, now: int) -> bool:
        return self.switch is not None and (self.switch.warm_until or 0) > now

    def job_hands_back(self, now: int) -> bool:
        return self.has_job(now) and any(
            each.has_heartbeat for each in self.routes if each.name.link is Link.PRIMARY
        )

    def after(self, link: Link | None, now: int) -> Switch:
        """The switch once pinned to a link, or released.

        A running job still decides when the primary is right.
        """
        if link:
            return Switch(link is Link.PRIMARY, pinned=self.switch is None or self.switch.can_pin)
        return Switch(self.switch is None or self.switch.is_master or not self.job_hands_back(now))


def link_name(link: Link) -> str:
    return _("primary") if link is Link.PRIMARY else _("standby")


def position(is_master: bool, pinned: bool) -> str:
    link = link_name(Link.PRIMARY if is_master else Link.STANDBY)
    return _("pinned to {link}", link=link) if pinned else _("automatic, on {link}", link=link)
