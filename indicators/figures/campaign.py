"""A campaign so far: its total against its target, and every day's hours."""

from dataclasses import replace
from datetime import date

from indicators.figures.comparison import growth
from indicators.figures.cut import Cut
from indicators.figures.figures import CampaignDay, CampaignProgress, Hour, Hours
from indicators.figures.history import Hindsight
from indicators.figures.roster import Roster
from indicators.figures.targets import progress
from indicators.model.business import Business
from indicators.model.calendar import SLOTS


def campaign_progress(
    amount: int | None, hindsight: Hindsight, roster: Roster, business: Business, *, is_over: bool
) -> CampaignProgress | None:
    """`amount` is that of the roster's day alone, and `is_over` says whether that day has ended."""
    campaign = business.campaign_on(roster.day)
    if campaign is None:
        return None
    earlier = campaign.days_before(roster.day)
    known = [hindsight.past_days[each] for each in earlier if each in hindsight.past_days]
    total = (
        amount + sum(each.amount for each in known)
        if amount is not None and len(known) == len(earlier)
        else None
    )
    due = _due(campaign.days, hindsight, roster, business, is_over=is_over)
    target = progress(hindsight.targets.of(campaign, roster.scope), total, due)
    days = (
        _days(earlier, amount, hindsight, roster, business)
        if hindsight.campaign and amount is not None and total is not None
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
    today: Hours, total: int, hindsight: Hindsight, roster: Roster, business: Business
) -> Hours | None:
    """None unless every earlier day has hours."""
    assert hindsight.campaign is not None
    days, elapsed = hindsight.campaign.days, list[Hour]()
    for number, day in enumerate(days[: days.index(roster.day) + 1]):
        panels = hindsight.panels.get(day)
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
    paired = [hindsight.panels.get(business.paired_day(day) or date.min) for day in days]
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
    earlier: list[date], amount: int, hindsight: Hindsight, roster: Roster, business: Business
) -> tuple[CampaignDay, ...]:
    days = []
    for day in earlier:
        own, theirs = hindsight.past_days[day], _paired_amount(day, hindsight, business)
        days.append(CampaignDay(day, own.amount, growth(own.amount, theirs) if own.is_closed else None))
    return (*days, CampaignDay(roster.day, amount, hindsight.change_on_paired_day))


def _paired_amount(day: date, hindsight: Hindsight, business: Business) -> int:
    panels = hindsight.panels.get(business.paired_day(day) or date.min)
    return headline.amount if panels and (headline := panels.headline()) else 0


def _due(
    days: list[date], hindsight: Hindsight, roster: Roster, business: Business, *, is_over: bool
) -> float | None:
    """Each day weighs as its own target does or, failing those, as its paired day did."""
    of_today = 1 if is_over else hindsight.outlook.share_done() if hindsight.outlook else None
    if of_today is None or hindsight.campaign is None or (is_over and roster.day == days[-1]):
        return None
    weights = [hindsight.targets.of(day, roster.scope) or 0 for day in days]
    if not all(weights):
        weights = [_paired_amount(day, hindsight, business) for day in days]
    place = days.index(roster.day)
    return (sum(weights[:place]) + weights[place] * of_today) / sum(weights) if min(weights) > 0 else None
