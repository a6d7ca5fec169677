"""Why a period differs from its baseline, in words."""

from indicators.figures.why import Driver, Why
from indicators.language import _, dotted, ngettext
from indicators.model.query import Narrowing
from widgets.content.wording import Wording

# With more, a filter by their ids would be unwieldy.
_MOST_LINKED = 500


def why_title(why: Why, wording: Wording) -> str:
    assert wording.figures and wording.figures.change
    words = {
        "amount": wording.formats.short_money(abs(why.change)),
        "baseline": wording.baseline(wording.figures.change.baseline),
    }
    if not why.change:
        return _("It is level with {baseline}", baseline=words["baseline"])
    return (
        _("Why it is {amount} behind {baseline}", **words)
        if why.change < 0
        else _("Why it is {amount} ahead of {baseline}", **words)
    )


def why_sentence(why: Why, wording: Wording) -> str:
    since = (
        _("Sales here have been weak since {day}.", day=wording.formats.day(why.weak_since))
        if why.weak_since
        else ""
    )
    amount = wording.formats.short_money(why.from_missing_days, signed=True)
    gaps = _("Days with no figures make {amount} of it.", amount=amount) if why.from_missing_days else ""
    return " ".join(filter(None, [gaps, since, _about_drivers(why, wording)]))


def _about_drivers(why: Why, wording: Wording) -> str:
    if not why.drivers:
        return _("All moved together: no place, store or channel stands out.")
    first, formats = why.drivers[0], wording.formats
    if first.dimension in ("opened", "closed"):
        return _(
            "The most telling part is {name}: {amount}.",
            name=driver_name(first, wording),
            amount=formats.short_money(first.amount, signed=True),
        )
    words = {"name": _own_name(first, wording), "amount": formats.rough_money(abs(first.unexpected))}
    is_fall = first.unexpected < 0
    sentences = [
        _("{name} is {amount} under the pace of the rest.", **words)
        if is_fall
        else _("{name} is {amount} over the pace of the rest.", **words)
    ]
    cause = {
        True: _("Fewer orders") if is_fall else _("More orders"),
        False: _("Smaller orders") if is_fall else _("Larger orders"),
        None: _("Lower sales") if is_fall else _("Higher sales"),
    }[first.is_by_order_count]
    if first.since:
        sentences.append(_("{cause} since {day}.", cause=cause, day=formats.day(first.since)))
    elif first.is_by_order_count is not None:
        sentences.append(_("{cause}, mostly.", cause=cause))
    if why.brand:
        sentences.append(_("Among brands, {name} stands out.", name=why.brand.name))
    return " ".join(sentences)


def causes(why: Why, wording: Wording) -> str:
    parts = {
        _("orders"): why.from_orders,
        _("order size"): why.from_order_size,
        _("refunds"): why.from_refunds,
    }
    if why.from_orders is None:
        parts = {_("paid sales"): why.change - why.from_refunds, **parts} if why.from_refunds else {}
    short = wording.formats.short_money
    spelled = [f"{name} {short(each, signed=True)}" for name, each in parts.items() if each]
    return _("From {parts}", parts=dotted(*spelled)) if spelled else ""


def driver_name(driver: Driver, wording: Wording) -> str:
    count = len(driver.stores)
    if driver.dimension == "opened":
        return ngettext("{count} new or reopened store", "{count} new or reopened stores", count)
    if driver.dimension == "closed":
        return ngettext("{count} closed store", "{count} closed stores", count)
    name = _own_name(driver, wording)
    if driver.dimension in ("store", "channel", "brand"):
        return name
    return ngettext("{name}, {count} store", "{name}, {count} stores", count, name=name)


def driver_link(driver: Driver) -> Narrowing | None:
    if driver.dimension in ("opened", "closed", "store"):
        return ("id", *driver.stores) if len(driver.stores) <= _MOST_LINKED else None
    return driver.dimension, driver.id


def _own_name(driver: Driver, wording: Wording) -> str:
    name = (
        driver.name
        if driver.dimension in ("store", "brand")
        else wording.value_name(driver.dimension, driver.id)
    )
    name = _("{name} channel", name=name) if driver.dimension == "channel" else name
    return _("The rest of {name}", name=name) if driver.is_remainder else name
