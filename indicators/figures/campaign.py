"""A campaign so far, whichever period is in view."""

from dataclasses import dataclass, replace

from indicators.engine.days import Days
from indicators.engine.summary import summarise
from indicators.figures.progress import TargetProgress, known, progress
from indicators.model.query import Query


@dataclass(frozen=True)
class CampaignProgress:
    """`amount` is None until every earlier day of the campaign is loaded."""

    name: str
    day_number: int
    length: int
    amount: int | None
    is_complete: bool
    target: TargetProgress | None
    # Only in a view of the whole campaign: its last day on the paired one, cut alike.
    change_on_paired_day: float | None


def campaign_progress(days: Days, query: Query, *, has_begun: bool) -> CampaignProgress | None:
    """`has_begun` says that its last day has a total, if only of zero."""
    if (campaign := days.business.period("campaign", days.book.day)) is None:
        return None
    total, is_in_view = (
        summarise(days, replace(query, period="campaign", shift=0)),
        query.period == "campaign",
    )
    is_known = has_begun and (bool(total.sales) or not campaign.earlier)
    is_paired = is_in_view and days.business.paired_day(campaign.day)
    return CampaignProgress(
        campaign.name,
        len(campaign.earlier) + 1,
        len(campaign.days),
        total.sales.amounts.item() if is_known else None,
        not days.unclosed(campaign.earlier),
        progress(total, has_pace=is_in_view) if is_known else None,
        known(summarise(days, replace(query, period="day", baseline="campaign")).change[0])
        if is_paired
        else None,
    )
