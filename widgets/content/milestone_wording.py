"""What is said of milestones, and of the time that is left."""

from datetime import timedelta
from functools import cached_property

from indicators.figures.milestones import Milestone, Milestones, milestones
from indicators.language import _, dotted, ngettext
from indicators.model.calendar import MINUTES, ONE_DAY
from indicators.snapshot.snapshot import Snapshot
from widgets.content.wording import Wording

_ROUGH_MINUTES = 5


class MilestoneWording:
    def __init__(self, wording: Wording) -> None:
        self._wording, self._snapshot, self._formats = wording, wording.snapshot, wording.formats

    @cached_property
    def found(self) -> Milestones | None:
        figures = self._wording.figures
        return milestones(figures, in_quarters=self._snapshot.is_masked) if figures else None

    def figure(self, mark: Milestone) -> str:
        assert self.found
        share = self._formats.percent(mark.amount / (self.found.goal or 1))
        return self._formats.private(self._formats.round_money(mark.amount), share)

    def name(self, mark: Milestone) -> str:
        target = self._formats.private(_("Target {amount}", amount=self.figure(mark)), _("Target"))
        return target if mark.is_target else self.figure(mark)

    def when(self, mark: Milestone) -> str:
        """Empty if that is not known."""
        assert self.found
        precision, minute = self.found.precision, mark.minute
        if minute is None or (self._snapshot.status.is_marked and not mark.is_passed):
            return ""
        if precision == MINUTES:
            day = self._formats.day_of_month(self._snapshot.period.first + minute // MINUTES * ONE_DAY)
            return day if mark.is_passed else _("about {day}", day=day)
        if not mark.is_passed:
            rough = (minute + precision // 2) // _ROUGH_MINUTES * _ROUGH_MINUTES
            return _("at about {time}", time=self._time(rough + _ROUGH_MINUTES * (precision == 1)))
        if precision == 1 and minute < self.found.settled:
            return self._time(minute)
        return _(
            "by {time}", time=self._time(max(min(minute + precision, self.found.settled + 1), minute + 1))
        )

    def lead(self, mark: Milestone, *, is_named: bool = False) -> str:
        """On the baseline's time, for one that is passed."""
        assert self.found and self._wording.figures
        change = self._wording.figures.change
        if not (mark.is_passed and change and self.found.has_baseline) or mark.minute is None:
            return ""
        baseline = self._wording.baseline(change.baseline)
        if mark.their_minute is None:
            return _("more than all of {baseline}", baseline=baseline) if is_named else ""
        if not (minutes := mark.their_minute - mark.minute):
            return _("level with {baseline}", baseline=baseline) if is_named else _("level")
        span = _span(abs(minutes))
        if is_named and minutes > 0:
            return _("{span} sooner than {baseline}", span=span, baseline=baseline)
        if is_named:
            return _("{span} later than {baseline}", span=span, baseline=baseline)
        return _("{span} sooner", span=span) if minutes > 0 else _("{span} later", span=span)

    def remarks(self, mark: Milestone) -> tuple[str, ...]:
        """The fullest first, for the screen to take the first that fits."""
        when = self.when(mark)
        if mark.is_target and not mark.is_passed and not when:
            return (self._wording.heading_for(),)
        return dotted(when, self.lead(mark, is_named=True)), dotted(when, self.lead(mark)), when

    def _time(self, minute: int) -> str:
        period, clock = self._snapshot.period, self._wording.minute_of_day(minute % MINUTES)
        day = period.first + minute // MINUTES * ONE_DAY
        return clock if period.is_one_day else f"{self._formats.day_of_month(day)} {clock}"


def _span(minutes: int) -> str:
    if minutes >= MINUTES:
        return ngettext("{count} day", "{count} days", round(minutes / MINUTES))
    if minutes >= 120 or not minutes % 60:
        return _("{count} h", count=round(minutes / 60))
    return _("{count} min", count=minutes)


def countdown(snapshot: Snapshot) -> tuple[str, str] | None:
    """Its words and its figure: to the end of the campaign, the period, or the day's trading."""
    business, period, status = snapshot.business, snapshot.period, snapshot.status
    if not snapshot.is_today or status.is_rewound:
        return None
    calendar, campaign = business.calendar, business.campaign_on(snapshot.day)
    words, ends = _("Closes in"), calendar.day_end(period.last)
    if campaign and period.kind in ("day", "campaign"):
        ends = calendar.day_end(campaign.last_day)
    elif period.is_one_day:
        slot = (business.trading_hours[1] - calendar.cutoff_hour) % 24 or 24
        closing = calendar.instant(calendar.slot_start(snapshot.day, slot))
        words, ends = _("Day ends in"), closing if closing > status.now else ends
    left = timedelta(seconds=(ends - status.now) // 1000)
    if left.days > 1:
        return words, _span(left.days * MINUTES)
    seconds = int(left.total_seconds())
    return words, f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
