"""How old a page of details is, and what its figures rest on."""

from indicators.details.answers import Answer
from indicators.details.members import MONTH_DAYS, Members
from indicators.details.products import Products
from indicators.details.stock import Stock
from indicators.language import _, dotted
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import RouteName
from indicators.snapshot.caveats import Kind, are_whole_days, caveats_of_details
from indicators.snapshot.snapshot import Snapshot
from widgets.content.wording import Wording


def is_stale(answer: Answer, snapshot: Snapshot) -> bool:
    return any(each.kind is Kind.STALE for each in caveats_of_details(answer, snapshot))


def is_marked(answer: Answer, snapshot: Snapshot) -> bool:
    return any(each.is_warning for each in caveats_of_details(answer, snapshot))


def age_of(answer: Answer, snapshot: Snapshot, wording: Wording) -> str:
    """With every caveat."""
    caveats, amount = caveats_of_details(answer, snapshot), wording.formats.short_money(abs(answer.lacking))
    days = [day for each in caveats if each.doubt for day in each.days]
    if days and answer.ask.exchange:
        doubt = _("in doubt: they differ from the sales of {days}", days=wording.some_days(days))
    elif days == [answer.ask.last]:
        doubt = (
            _("in doubt: they are {amount} short of the day's sales", amount=amount)
            if answer.lacking > 0
            else _("in doubt: they are {amount} above the day's sales", amount=amount)
        )
    elif days:
        text = wording.some_days(days)
        doubt = _("in doubt: they differ by {amount} from the sales of {days}", amount=amount, days=text)
    old = (
        _("Earlier days as of {time}", time=wording.time(each.since or 0))
        for each in caveats
        if each.kind is Kind.OLD
    )
    return dotted(_age(answer, snapshot, wording), doubt if days else "", *old)


def _age(answer: Answer, snapshot: Snapshot, wording: Wording) -> str:
    if are_whole_days(answer, snapshot):
        return _("These are whole days")
    when = (
        _("These figures are of unknown age")
        if answer.as_of is None
        else _("These figures are as of {time}", time=wording.time(answer.as_of))
    )
    if isinstance(stock := answer.result, Stock):
        return dotted(when, _counted(stock, wording))
    return when


def _counted(stock: Stock, wording: Wording) -> str:
    if not stock.counted_at:
        return _("stock of unknown age")
    time = wording.time(stock.counted_at)
    if not stock.old_counts:
        return _("stock counted {time}", time=time)
    oldest, *others = sorted(stock.old_counts, key=stock.old_counts.__getitem__)
    places = (
        _("{channel} and {count} more", channel=oldest.name, count=len(others)) if others else oldest.name
    )
    return _("{places}: counted {time}, and left out of transfers", places=places, time=time)


def basis_of(answer: Answer, snapshot: Snapshot, wording: Wording) -> str:
    result, scope = answer.result, snapshot.scope
    since = result.since if isinstance(result, Products) else None
    is_cut = scope.hour is not None or (
        snapshot.status.is_rewound and snapshot.status.route is not RouteName.FILE
    )
    return dotted(
        _("not cut by the time of day") if is_cut else "",
        _("all products") if scope.products and not isinstance(result, Products) else "",
        _("records begin on {day}", day=wording.formats.day_of_month(since))
        if since and since > answer.ask.first
        else "",
        _compared(answer, snapshot, wording),
    )


def _compared(answer: Answer, snapshot: Snapshot, wording: Wording) -> str:
    ask, result = answer.ask, answer.result
    if (
        isinstance(result, Products)
        and ask.baseline
        and any(each.baseline is not None for each in result.brands)
    ):
        name = wording.baseline(ask.baseline)
        return (
            _("changes are on {baseline}, estimated to this time", baseline=name)
            if ask.is_open
            else _("changes are on {baseline}", baseline=name)
        )
    if isinstance(result, Products) and not answer.is_reading:
        return (
            _("the products of {baseline} are missing or in doubt", baseline=wording.baseline(ask.baseline))
            if ask.baseline
            else _("no earlier day to compare with")
        )
    if isinstance(result, Stock):
        scope = snapshot.scope
        return dotted(
            (_("all channels") if scope.has_channels else ""),
            (scope.region or _("All regions")) * bool(scope.wanted.keys() - {"region"}),
        )
    if isinstance(result, Members) and result.since > ask.last - MONTH_DAYS * 3 * ONE_DAY:
        return _("records begin on {day}", day=wording.formats.day_of_month(result.since))
    return ""
