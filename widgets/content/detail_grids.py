"""Products, stock and members as tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from indicators.details.answers import Result
from indicators.details.members import RETENTION_DAYS, Buyers, Members
from indicators.details.products import Products, Seller
from indicators.details.stock import IDLE_DAYS, KINDS, Stock
from indicators.language import _, ngettext
from widgets.content.grids import Grid, Heading, spell
from widgets.content.wording import Wording


def grids_of(result: Result, wording: Wording) -> dict[str, Grid]:
    if isinstance(result, Products):
        grids = _products(result, wording)
    else:
        grids = _stock(result, wording) if isinstance(result, Stock) else _members(result, wording)
    return {each.key: each for each in grids}


def _sellers(sellers: Sequence[Seller], whole: int, unnamed: str) -> list[dict[str, Any]]:
    """Equal amounts share a rank."""
    ranks: dict[int, int] = {}
    return [
        {
            "rank": ranks.setdefault(each.amount, place),
            "id": each.id,
            "name": each.name or unnamed,
            "amount": each.amount,
            "share": each.amount / whole if whole > 0 else None,
            "change": each.change,
            "units": each.units,
            "discount_depth": each.discount_depth,
            "refund_rate": each.refund_rate,
        }
        for place, each in enumerate(sellers, 1)
    ]


def _products(products: Products, wording: Wording) -> Iterator[Grid]:
    rank, amount, change = (
        Heading("rank", "#", "count"),
        Heading("amount", wording.basis(), "money"),
        Heading("change", _("Change"), "change", 8),
    )
    share, no_brand = Heading("share", _("Share"), "share", 3), _("No brand")
    depth = Heading("discount_depth", _("Discount"), "share", 5)
    refunds = Heading("refund_rate", _("Refunded"), "share", 4)
    if any(each.id for each in products.brands):
        yield Grid(
            "brands",
            _("Brands"),
            [rank, Heading("name", _("Brand")), amount, share, change, depth, refunds],
            _sellers(products.brands, products.amount, no_brand),
        )
        ranked = [
            {"market": each.name, "market_id": each.id, "is_platform": each.is_platform} | row
            for each in products.markets
            for row in _sellers(each.brands, each.amount, no_brand)
        ]
        headings = [
            Heading("market", _("Platform or region")),
            rank,
            Heading("name", _("Brand")),
            amount,
            share,
            change,
        ]
        yield Grid("markets", _("Brands by platform and region"), headings, ranked)
    if any(each.id for each in products.categories):
        yield Grid(
            "categories",
            _("Categories"),
            [rank, Heading("name", _("Category")), amount, share, change],
            _sellers(products.categories, products.amount, _("No category")),
        )
    headings = [
        rank,
        Heading("id", _("SKU"), need=1),
        Heading("name", _("Product")),
        amount,
        Heading("units", _("Units"), "units", 4),
        change,
    ]
    yield Grid("top", _("Top products"), headings, _sellers(products.top, products.amount, ""))
    headings = [
        Heading("sku", _("SKU"), need=0),
        Heading("name", _("Product")),
        Heading("launched_on", _("Launched"), "day", 0),
        Heading("since", _("Since"), "day", 6),
        amount,
        Heading("share", _("Share"), "share", 3),
        Heading("regions", _("In regions"), "count", 5),
    ]
    yield Grid(
        "launches",
        _("New launches"),
        headings if products.has_regions else headings[:-1],
        [vars(each) for each in products.launches],
    )


def _stock(stock: Stock, wording: Wording) -> Iterator[Grid]:
    def state(places: int, hours: float | None) -> str:
        if hours is None:
            return ""
        when = _("Out now") if hours == 0 else _("Out in {time}", time=spell(hours, "hours", wording.formats))
        return f"▼ {when} · " + ngettext("{count} place", "{count} places", places)

    sku = Heading("sku", _("SKU"), need=1)
    product = Heading("name", _("Product"))
    names = {each.sku: each.name for each in stock.lines}
    kinds = dict(zip(KINDS, (_("In stores"), _("Regional"), _("E-commerce")), strict=True))
    headings = [
        sku,
        product,
        *(
            Heading(kind, title, "units", 4)
            for kind, title in kinds.items()
            if any(each.on_hand[KINDS.index(kind)] for each in stock.lines)
        ),
        Heading("rate", _("An hour"), "units", 5),
        Heading("cover_hours", _("Cover"), "hours", 7),
        Heading("sell_through", _("Sold through"), "share", 3),
        Heading("at_risk", _("At risk"), "money", 6),
        Heading("state", _("State"), need=8),
    ]
    rows = [
        {
            "sku": each.sku,
            "name": each.name,
            **dict(zip(KINDS, each.on_hand, strict=True)),
            "rate": round(each.rate),
            "cover_hours": each.cover,
            "sell_through": each.sell_through,
            "at_risk": each.at_risk or None,
            "state": state(each.short_places, each.first_out),
        }
        for each in stock.lines
    ]
    totals = [
        Heading("short_products", _("Products running out"), "count"),
        Heading("at_risk", _("Sales at risk"), "money"),
        Heading("saved", _("Transfers would save"), "money"),
        Heading("on_hand", _("On hand"), "units"),
        Heading("idle_products", _("Not moving"), "count"),
    ]
    yield Grid("totals", _("Total"), totals, [vars(stock) | {"saved": stock.saved}])
    yield Grid("stock", _("Stock against sales"), headings, rows)
    headings = [
        sku,
        product,
        Heading("from_id", _("From (id)"), need=0),
        Heading("from", _("From")),
        Heading("to_id", _("To (id)"), need=0),
        Heading("to", _("To")),
        Heading("units", _("Units"), "units"),
        Heading("saved", _("Saves"), "money", 5),
    ]
    rows = [
        {
            "sku": each.sku,
            "name": names.get(each.sku, each.sku),
            "from_id": each.donor.id,
            "from": each.donor.name,
            "to_id": each.receiver.id,
            "to": each.receiver.name,
            "units": each.units,
            "saved": each.saved,
        }
        for each in stock.transfers
    ]
    yield Grid("transfers", _("Suggested transfers"), headings, rows)
    yield Grid(
        "idle",
        _("No sale in {count} days", count=IDLE_DAYS),
        [sku, product, Heading("on_hand", _("On hand"), "units")],
        [vars(each) for each in stock.idle],
    )


def _buyers(groups: Mapping[str | None, Buyers]) -> list[dict[str, Any]]:
    return [
        {
            "name": name or _("Not known"),
            "buyers": each.count,
            "new": each.new,
            "returning": each.count - each.new,
            "amount": each.amount,
            "spend": each.spend,
        }
        for name, each in groups.items()
    ]


def _members(members: Members, wording: Wording) -> Iterator[Grid]:
    counts = [
        Heading("buyers", _("Buyers"), "count"),
        Heading("new", _("New"), "count", 3),
        Heading("returning", _("Returning"), "count", 0),
        Heading("amount", wording.basis(), "money", 0),
        Heading("spend", _("Each"), "money", 4),
    ]
    actives = [
        Heading("weekly", _("Buyers in 7 days"), "count"),
        Heading("monthly", _("Buyers in 30 days"), "count"),
    ]
    yield Grid(
        "buyers",
        _("Buyers"),
        [*counts, *actives],
        [_buyers({None: members.buyers})[0] | {"weekly": members.weekly, "monthly": members.monthly}],
    )
    if any(members.by_tier):
        yield Grid("tiers", _("By tier"), [Heading("name", _("Tier")), *counts], _buyers(members.by_tier))
    if any(members.by_source):
        yield Grid(
            "sources", _("Brought by"), [Heading("name", _("Channel")), *counts], _buyers(members.by_source)
        )
    yield Grid(
        "daily",
        _("Buyers by day"),
        [Heading("day", _("Day"), "day"), counts[0]],
        [{"day": day, "buyers": count} for day, count in members.daily],
    )
    later = [Heading(f"day_{each}", _("Day {number}", number=each), "share") for each in RETENTION_DAYS]
    rows = [
        {"day": each.day, "size": each.size}
        | {
            heading.key: None if count is None else count / each.size
            for heading, count in zip(later, each.returned, strict=True)
        }
        for each in members.cohorts
    ]
    yield Grid(
        "retention",
        _("Retention"),
        [Heading("day", _("First bought"), "day"), Heading("size", _("Buyers"), "count"), *later],
        rows,
    )
