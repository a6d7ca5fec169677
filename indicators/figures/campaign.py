"""A campaign so far: its total against its target, and every day's hours."""

from dataclasses import replace
from datetime import date

from indicators.figures.cut import Cut
from indicators.figures.figures import CampaignProgress, Hour, Hours
from indicators.figures.history import FromHistory
from indicators.figures.targets import TargetProgress, progress
from indicators.model.calendar import SLOTS


def campaign_progress(
    amount: int | None, known: FromHistory, in_view: TargetProgress | None
) -> CampaignProgress | None:
    """`amount` is that of the last day alone, and `in_view` the progress of the period on screen."""
    if (campaign := known.business.period("campaign", known.period.day)) is None:
        return None
    earlier = [known.past.amount(each) for each in campaign.earlier]
    total = None if amount is None or None in earlier else amount + sum(filter(None, earlier))
    is_in_view = known.period.kind == "campaign"
    return CampaignProgress(
        campaign.name,
        len(earlier) + 1,
        len(campaign.days),
        total,
        not known.past.unclosed(campaign.earlier),
        in_view if is_in_view else progress(known.targets.of(campaign, known.roster.scope), total, None),
        known.change_on_paired_day,
    )


def campaign_hours(today: Hours, total: int, known: FromHistory) -> Hours | None:
    """None unless every earlier day has hours."""
    business, period, elapsed = known.business, known.period, list[Hour]()
    for number, day in enumerate((*period.earlier, period.day)):
        panels, hours = known.panels.get(day), today if day == period.day else None
        if panels:
            hours = panels.hours(0, Cut.of(panels.book, known.roster, business.calendar), None, None)
        if hours is None:
            return None
        elapsed += [replace(hour, slot=hour.slot + number * SLOTS) for hour in hours.elapsed]
    paired = [known.panels.get(business.paired_day(day) or date.min) for day in period.days]
    theirs = [each.hourly_amounts() if each else () for each in paired]
    return Hours(
        tuple(elapsed),
        today.baseline if all(theirs) else None,
        tuple(amount for each in theirs for amount in each) if all(theirs) else (),
        total - sum(hour.amount for hour in elapsed),
        tuple(period.days),
        today.passed + len(period.earlier) * SLOTS,
    )
