"""Products, stock and members."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import TypeVar

from indicators.details.members import RETENTION_DAYS, Buyers, Members
from indicators.details.products import Products, Seller
from indicators.details.stock import IDLE_DAYS, KINDS, Stock
from indicators.language import _
from widgets.content.table import Column, Row, Table, spell
from widgets.content.wording import Wording

Found = TypeVar("Found")
Maker = Callable[[Wording], Table | None]
_BAR = Column("bar", "", "shape", 7, is_exported=False)


def _of(kind: type[Found]) -> Callable[[Callable[[Found, Wording], Table | None]], Maker]:
    def decorate(make: Callable[[Found, Wording], Table | None]) -> Maker:
        @wraps(make)
        def table(wording: Wording) -> Table | None:
            found = wording.snapshot.detail(kind)
            return None if found is None else make(found, wording)

        return table

    return decorate


def _sellers(sellers: Sequence[Seller], whole: int, unnamed: str, attribute: str = "brand") -> list[Row]:
    """Equal amounts share a rank."""
    ranks, best = dict[int, int](), max([1, *(each.amount for each in sellers)])
    return [
        {
            **vars(each),
            "rank": ranks.setdefault(each.amount, place),
            "name": each.name or unnamed,
            "share": each.amount / whole if whole > 0 else None,
            "bar": round(each.amount / best, 3),
            "narrow": each.id and (attribute, each.id),
        }
        for place, each in enumerate(sellers, 1)
    ]


def _seller_columns(name: str, products: Products, wording: Wording) -> list[Column]:
    return [
        Column("rank", "#", "count"),
        Column("name", name),
        _BAR,
        Column("amount", wording.basis(), "money", is_strong=True),
        Column("share", _("Share"), "share", 3),
        Column("change", _("Change"), "change", 8),
        Column("margin", _("Margin"), "share", 6 * any(each.margin is not None for each in products.brands)),
    ]


@_of(Products)
def brands(products: Products, wording: Wording) -> Table | None:
    columns = [
        *_seller_columns(_("Brand"), products, wording),
        Column("discount_depth", _("Discount"), "share", 5),
        Column("refund_rate", _("Refunded"), "share", 4),
    ]
    rows = _sellers(products.brands, products.amount, _("No brand"))
    return Table.of("brands", _("Brands"), columns, rows) if any(each["id"] for each in rows) else None


@_of(Products)
def brands_by_market(products: Products, wording: Wording) -> Table | None:
    columns = [Column("market", _("Platform or region")), *_seller_columns(_("Brand"), products, wording)]
    rows = [
        {"market": each.name, **row}
        for each in products.markets
        for row in _sellers(each.brands, each.amount, _("No brand"))
    ]
    has_brands = any(each.id for each in products.brands)
    return Table.of("markets", _("Brands by platform and region"), columns, rows) if has_brands else None


@_of(Products)
def leading_brands(products: Products, wording: Wording) -> Table | None:
    """On screen a market is one row. Its whole ranking is a click away, and in the export."""
    titles = {"name": _("Where"), "first": _("First"), "second": _("Second"), "third": _("Third")}
    columns = [
        Column(*each, need=need, is_exported=False)
        for each, need in zip(titles.items(), (9, 9, 6, 3), strict=True)
    ]
    rows = [
        dict(zip(titles, (each.name, *(brand.name for brand in each.brands if brand.id)), strict=False))
        | {"narrow": ("channel" if each.is_platform else "region", each.id)}
        for each in products.markets
    ]
    is_telling = len(rows) > 1 and any(each.id for each in products.brands)
    return Table.of("leading", _("Leading brands"), columns, rows) if is_telling else None


@_of(Products)
def categories(products: Products, wording: Wording) -> Table | None:
    rows = _sellers(products.categories, products.amount, _("No category"), "category")
    table = Table.of("categories", _("Categories"), _seller_columns(_("Category"), products, wording), rows)
    return table if any(each["id"] for each in rows) else None


@_of(Products)
def top_products(products: Products, wording: Wording) -> Table:
    rank, name, bar, amount, _share, change, margin = _seller_columns(_("Product"), products, wording)
    columns = [
        rank,
        Column("id", _("SKU"), need=1),
        name,
        bar,
        amount,
        Column("units", _("Units"), "units", 4),
        change,
        margin,
    ]
    return Table.of("top", _("Top products"), columns, _sellers(products.top, products.amount, "", "sku"))


@_of(Products)
def launches(products: Products, wording: Wording) -> Table:
    columns = [
        Column("sku", _("SKU"), need=0),
        Column("name", _("Product")),
        Column("launched_on", _("Launched"), "day", 0),
        Column("since", _("Since"), "day", 6),
        Column("amount", _("Sold since"), "money", is_strong=True),
        Column("share", _("Share"), "share", 3),
        *([Column("regions", _("In regions"), "count", 5)] if products.has_regions else []),
    ]
    return Table.of("launches", _("New launches"), columns, [vars(each) for each in products.launches])


def _product_columns() -> list[Column]:
    return [Column("sku", _("SKU"), need=1), Column("name", _("Product"))]


@_of(Stock)
def stock_totals(stock: Stock, wording: Wording) -> Table:
    columns = [
        Column("short_products", _("Products running out"), "count"),
        Column("at_risk", _("Sales at risk"), "money"),
        Column("saved", _("Transfers would save"), "money"),
        Column("on_hand", _("On hand"), "units"),
        Column("idle_products", _("Not moving"), "count"),
    ]
    return Table.of("totals", _("Total"), columns, [vars(stock) | {"saved": stock.saved}])


@_of(Stock)
def stock_lines(stock: Stock, wording: Wording) -> Table:
    def state(hours: float | None) -> str:
        if hours is None:
            return ""
        return (
            "▼ " + _("Out now")
            if hours == 0
            else _("Out in {time}", time=spell(hours, "hours", wording.formats))
        )

    def where(first: str, count: int) -> str:
        return f"{first} +{count - 1}" if count > 1 else first

    most = max([1, *(each.at_risk for each in stock.lines)])
    titles = (_("In stores"), _("Regional"), _("E-commerce"))
    columns = [
        *_product_columns(),
        *(
            Column(kind, titles[place], "units", 4)
            for place, kind in enumerate(KINDS)
            if any(each.on_hand[place] for each in stock.lines)
        ),
        Column("rate", _("An hour"), "units", 5),
        Column("cover_hours", _("Cover"), "hours", 6),
        Column("sell_through", _("Sold through"), "share", 3),
        Column("at_risk", _("At risk"), "money", 7, is_strong=True),
        *([_BAR] if most > 1 else []),
        Column("state", _("State"), need=8),
        Column("where", _("Place"), need=8),
    ]
    rows = [
        {
            **vars(each),
            **dict(zip(KINDS, each.on_hand, strict=True)),
            "rate": round(each.rate),
            "cover_hours": each.cover,
            "sell_through": each.sell_through,
            "at_risk": each.at_risk or None,
            "bar": round(each.at_risk / most, 3),
            "state": state(each.first_out),
            "where": where(each.first_place, each.short_places),
            "tone": "warning" if each.first_out == 0 else None,
        }
        for each in stock.lines
    ]
    return Table.of("stock", _("Stock against sales"), columns, rows)


@_of(Stock)
def transfers(stock: Stock, wording: Wording) -> Table:
    names = {each.sku: each.name for each in stock.lines}
    columns = [
        *_product_columns(),
        Column("from_id", _("From (id)"), need=0),
        Column("from", _("From")),
        Column("to_id", _("To (id)"), need=0),
        Column("to", _("To")),
        Column("units", _("Units"), "units"),
        Column("saved", _("Saves"), "money", 5, is_strong=True),
    ]
    rows = [
        {
            **vars(each),
            "name": names.get(each.sku, each.sku),
            "from_id": each.donor.id,
            "from": each.donor.name,
            "to_id": each.receiver.id,
            "to": each.receiver.name,
        }
        for each in stock.transfers
    ]
    return Table.of("transfers", _("Suggested transfers"), columns, rows)


@_of(Stock)
def idle(stock: Stock, wording: Wording) -> Table:
    columns = [*_product_columns(), Column("on_hand", _("On hand"), "units")]
    title = _("No sale in {count} days", count=IDLE_DAYS)
    return Table.of("idle", title, columns, [vars(each) for each in stock.idle])


def _buyer_rows(groups: Mapping[str | None, Buyers]) -> list[Row]:
    most = max([1, *(each.count for each in groups.values())])
    return [
        {
            **vars(each),
            "name": name or _("Not known"),
            "bar": round(each.count / most, 3),
            "buyers": each.count,
            "returning": each.count - each.new,
            "spend": each.spend,
        }
        for name, each in groups.items()
    ]


def _buyer_columns(wording: Wording) -> list[Column]:
    return [
        Column("buyers", _("Buyers"), "count", is_strong=True),
        Column("new", _("New"), "count", 3),
        Column("returning", _("Returning"), "count", 0),
        Column("amount", wording.basis(), "money", 0),
        Column("spend", _("Each"), "money", 4),
    ]


@_of(Members)
def buyers(members: Members, wording: Wording) -> Table:
    columns = [
        *_buyer_columns(wording),
        Column("weekly", _("Buyers in 7 days"), "count"),
        Column("monthly", _("Buyers in 30 days"), "count"),
    ]
    row = {**_buyer_rows({None: members.buyers})[0], "weekly": members.weekly, "monthly": members.monthly}
    return Table.of("buyers", _("Buyers"), columns, [row])


@_of(Members)
def tiers(members: Members, wording: Wording) -> Table | None:
    columns = [Column("name", _("Tier")), _BAR, *_buyer_columns(wording)]
    table = Table.of("tiers", _("By tier"), columns, _buyer_rows(members.by_tier))
    return table if any(members.by_tier) else None


@_of(Members)
def recruiters(members: Members, wording: Wording) -> Table | None:
    columns = [Column("name", _("Channel")), _BAR, *_buyer_columns(wording)]
    table = Table.of("sources", _("Joined through"), columns, _buyer_rows(members.by_source))
    return table if any(members.by_source) else None


@_of(Members)
def daily_buyers(members: Members, wording: Wording) -> Table:
    columns = [Column("day", _("Day"), "day"), Column("buyers", _("Buyers"), "count")]
    rows = [{"day": day, "buyers": count} for day, count in members.daily]
    return Table.of("daily", _("Buyers by day"), columns, rows)


@_of(Members)
def retention(members: Members, wording: Wording) -> Table:
    later = [Column(f"day_{each}", _("Day {number}", number=each), "share") for each in RETENTION_DAYS]
    columns = [Column("day", _("First bought"), "day"), Column("size", _("Buyers"), "count"), *later]
    rows = [
        vars(each)
        | {
            column.key: count / each.size
            for column, count in zip(later, each.returned, strict=True)
            if count is not None
        }
        for each in members.cohorts
    ]
    return Table.of("retention", _("Retention"), columns, rows)
