"""Why a period differs from its baseline, in words."""

from indicators.figures.why import Driver, Why
from indicators.language import _, dotted, ngettext
from indicators.model.query import Narrowing
from widgets.content.wording import Wording

# With more, a filter by their ids would be unwieldy.
_MOST_LINKED = 500
_APART = ("opened", "closed", "refit")
# It would be spelled as 0%.
_LEVEL = 0.005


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
    first, formats = why.in_order[0], wording.formats
    others = formats.short_money(abs(why.others))
    lead = _("The rest of the chain rose {amount}.", amount=others)
    lead = lead if why.others > 0 else _("The rest of the chain fell {amount}.", amount=others)
    sentences = [lead] * why.is_from_the_rest
    if first.dimension in _APART:
        name, amount = driver_name(first, wording), formats.short_money(first.amount, signed=True)
        return " ".join(
            [*sentences, _("The most telling part is {name}: {amount}.", name=name, amount=amount)]
        )
    is_fall = first.unexpected < 0
    sentences.append(_beside_the_rest(first, wording))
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


def _beside_the_rest(driver: Driver, wording: Wording) -> str:
    formats = wording.formats
    words = {"name": _own_name(driver, wording), "amount": formats.short_money(abs(driver.amount))}
    own = _("{name} fell {amount}", **words) if driver.amount < 0 else _("{name} rose {amount}", **words)
    if driver.before <= 0:
        return _("{moved}.", moved=own)
    rest = (driver.amount - driver.unexpected) / driver.before
    words = {"moved": own, "share": formats.percent(abs(rest))}
    if abs(rest) < _LEVEL:
        return _("{moved} while most others held level.", moved=own)
    return (
        _("{moved} while most others grew {share}.", **words)
        if rest > 0
        else _("{moved} while most others fell {share}.", **words)
    )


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
    if driver.dimension == "refit":
        return ngettext("{count} store with a refit", "{count} stores with a refit", count)
    name = _own_name(driver, wording)
    if driver.dimension in ("store", "channel", "brand"):
        return name
    return ngettext("{name}, {count} store", "{name}, {count} stores", count, name=name)


def driver_link(driver: Driver) -> Narrowing | None:
    if driver.dimension in (*_APART, "store"):
        link: tuple[str, *tuple[str, ...]] = ("id", *driver.stores)
        return link if len(driver.stores) <= _MOST_LINKED else None
    return driver.dimension, driver.id


def _own_name(driver: Driver, wording: Wording) -> str:
    name = (
        driver.name
        if driver.dimension in ("store", "brand")
        else wording.value_name(driver.dimension, driver.id)
    )
    name = _("{name} channel", name=name) if driver.dimension == "channel" else name
    return _("The rest of {name}", name=name) if driver.is_remainder else name
