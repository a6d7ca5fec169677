"""A campaign so far: its total against its target, and every day's hours."""

from dataclasses import replace
from datetime import date

from indicators.figures.comparison import growth
from indicators.figures.cut import Cut
from indicators.figures.figures import CampaignDay, CampaignProgress, Hour, Hours
from indicators.figures.history import FromHistory
from indicators.figures.roster import Roster
from indicators.figures.targets import progress
from indicators.model.business import Business
from indicators.model.calendar import SLOTS


def campaign_progress(
    amount: int | None, from_history: FromHistory, roster: Roster, business: Business, *, is_over: bool
) -> CampaignProgress | None:
    """`amount` is that of the roster's day alone, and `is_over` says whether that day has ended."""
    campaign = business.campaign_on(roster.day)
    if campaign is None:
        return None
    earlier = campaign.days_before(roster.day)
    known = [from_history.past_days[each] for each in earlier if each in from_history.past_days]
    total = (
        amount + sum(each.amount for each in known)
        if amount is not None and len(known) == len(earlier)
        else None
    )
    due = _due(campaign.days, from_history, roster, business, is_over=is_over)
    target = progress(from_history.targets.of(campaign, roster.scope), total, due)
    days = (
        _days(earlier, amount, from_history, roster, business)
        if from_history.campaign and amount is not None and total is not None
        else ()
    )
    return CampaignProgress(
        campaign.name,
        len(earlier) + 1,
        campaign.length,
        total,
        all(each.is_closed for each in known),
        target,
        days,
    )


def campaign_hours(
    today: Hours, total: int, from_history: FromHistory, roster: Roster, business: Business
) -> Hours | None:
    """None unless every earlier day has hours."""
    assert from_history.campaign is not None
    days, elapsed = from_history.campaign.days, list[Hour]()
    for number, day in enumerate(days[: days.index(roster.day) + 1]):
        panels = from_history.panels.get(day)
        hours = (
            today
            if day == roster.day
            else panels.hours(0, Cut.of(panels.book, roster, business.calendar), None, None)
            if panels
            else None
        )
        if hours is None:
            return None
        elapsed += [replace(hour, slot=hour.slot + number * SLOTS) for hour in hours.elapsed]
    paired = [from_history.panels.get(business.paired_day(day) or date.min) for day in days]
    theirs = [each.hourly_amounts() if each else () for each in paired]
    return Hours(
        tuple(elapsed),
        today.baseline if all(theirs) else None,
        tuple(amount for each in theirs for amount in each) if all(theirs) else (),
        total - sum(hour.amount for hour in elapsed),
        tuple(days),
        today.passed + days.index(roster.day) * SLOTS,
    )


def _days(
    earlier: list[date], amount: int, from_history: FromHistory, roster: Roster, business: Business
) -> tuple[CampaignDay, ...]:
    days = []
    for day in earlier:
        own, theirs = from_history.past_days[day], _paired_amount(day, from_history, business)
        days.append(CampaignDay(day, own.amount, growth(own.amount, theirs) if own.is_closed else None))
    return (*days, CampaignDay(roster.day, amount, from_history.change_on_paired_day))


def _paired_amount(day: date, from_history: FromHistory, business: Business) -> int:
    panels = from_history.panels.get(business.paired_day(day) or date.min)
    return headline.amount if panels and (headline := panels.headline()) else 0


def _due(
    days: list[date], from_history: FromHistory, roster: Roster, business: Business, *, is_over: bool
) -> float | None:
    """Each day weighs as its own target does or, failing those, as its paired day did."""
    of_today = 1 if is_over else from_history.outlook.share_done() if from_history.outlook else None
    if of_today is None or from_history.campaign is None or (is_over and roster.day == days[-1]):
        return None
    weights = [from_history.targets.of(day, roster.scope) or 0 for day in days]
    if not all(weights):
        weights = [_paired_amount(day, from_history, business) for day in days]
    place = days.index(roster.day)
    return (sum(weights[:place]) + weights[place] * of_today) / sum(weights) if min(weights) > 0 else None
