"""Decides which column of an order file is which."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from datasource.files.orders.profiles import Profile, profiles
from datasource.files.orders.row_words import is_flag, names_a_flag
from datasource.files.tables.cells import Mapped
from datasource.files.tables.dimension_file import (
    BRANDS,
    CATEGORIES,
    CHANNELS,
    PRODUCT_NAMES,
    REGIONS,
    SKUS,
    STORE_IDS,
    STORE_NAMES,
    STORES,
)
from datasource.files.tables.headers import Vocabulary
from datasource.files.tables.options import Choice, Unclear
from datasource.files.tables.table import FileTable, plain_name
from datasource.files.tables.times import has_date
from datasource.problem import Problem
from indicators.language import _

MONEY_FIELDS = ("amount", "quantity", "price", "discount", "discount_rate", "refund")
# No total rests on them, so two likely columns are no reason for a question: then neither is used.
_PRODUCT_FIELDS = ("sku", "product", "brand", "category")
# Nor are these, which are needed only for some rows.
_SPARE_FIELDS = ("created", "refund_time", "status", "type", "cancelled")
_CREATED = "created at, created, ordered at, order datetime, 下单时间, 创建时间, 订单创建时间"

ORDER_HEADERS = Vocabulary(
    {
        "time": "paid at, paid time, payment time, pay time, time paid, 付款时间, 支付时间, "
        "order paid time, 订单付款时间, 订单支付时间, 买家付款时间, 结账时间;"
        "time, timestamp, date time, order time, transaction time, sale time, sold at, 时间, "
        f"成交时间, 交易时间, 销售时间, 订单时间, 取引時間, 取引日時; {_CREATED}; uhrzeit, hora, heure",
        "date": "paid date, paid on, paid on date, payment date, date paid, 付款日期, 支付日期;"
        "date, order date, invoice date, transaction date, sale date, sales date, 日期, 销售日期, "
        "订单日期, 交易日期, 下单日期, 取引日; day, week, week starting, week start, week of, week ending;"
        "purchase date, created date, date created, datum, fecha; month, 月份",
        "created": f"{_CREATED}; order date, order time, 下单日期",
        "refund_time": "refunded at, refund time, refund date, date refunded, refunded on, 退款时间, "
        "refunded date, 退款成功时间, 退款完成时间, 退款日期",
        "store": f"{STORE_IDS}; {STORES}; {STORE_NAMES}; location; city, 城市; country, 收货地址, 省份",
        "store_name": f"{STORE_NAMES}; {STORES}",
        "region": REGIONS,
        "channel": CHANNELS,
        "order": "order id, order no, order number, 订单号, 订单编号, 订单ID, 主订单编号;"
        "order, invoice, invoice id, invoice no, invoice number, receipt, receipt id, "
        "receipt no, receipt number, 单号, 小票号, 单据号;"
        "transaction id, 流水号, 交易单号, 取引No",
        "orders": "orders, number of orders, no of orders, order count, total orders, transactions, "
        "transaction count, "
        "number of transactions, receipts, tickets, 订单数, 订单量, 订单笔数, 交易笔数, 成交笔数, 笔数, "
        "客单数",
        "amount": "amount, total, sales, paid, amount paid, paid amount, revenue, total amount, "
        "net amount, net sales, gross sales, "
        "sales amount, line total, line amount, order total, order amount, grand total, total price, "
        "金额, 总金额, 销售额, 销售金额, 订单金额, 实付金额, 实收金额, 支付金额, 成交金额, 应付金额, "
        "买家实际支付金额, 商品合計金額; subtotal, 小计; 订单实付金额, 合計, betrag, importe",
        "quantity": "quantity, qty, 数量, 销量, 销售数量, 购买数量; units",
        "price": "price, unit price, 单价, 商品单价, 售价",
        "discount": "discount, discount amount, 折扣, 折扣金额, 优惠金额",
        "discount_rate": "discount rate, discount percent, discount pct, 折扣率",
        "till": "till, till no, till id, register, register id, terminal, terminal id, "
        "收银机, 收银机号, 机号",
        "refund": "refund, refunds, refund amount, refunded, refunded amount, amount refunded, 退款, "
        "total refunded, 退款金额, 已退款金额, 订单已退款金额",
        "member": "member id, member no, member number, loyalty id, 会员号, 会员ID, 会员卡号, 会员编号; "
        "member, is member, 会员, 是否会员;"
        "customer type, 客户类型, 顾客类型; customer id",
        "status": "payment status, financial status, 支付状态; status, order status, 订单状态, "
        "交易状态, 状态",
        "type": "transaction type, sale type, 交易类型, 单据类型, 销售类型; type, 类型",
        "cancelled": "cancelled, canceled, is cancelled, voided, void, 是否取消, 是否作废; "
        "cancelled at, canceled at",
        "currency": "currency, currency code, 币种, 货币",
        "sku": SKUS,
        "product": PRODUCT_NAMES,
        "brand": BRANDS,
        "category": CATEGORIES,
    }
)


class MissingColumn(Problem):
    pass


def likely_columns(table: FileTable, given: Mapping[str, str]) -> dict[str, str]:
    """As far as they go, for a form in which the user chooses the rest."""
    found = {name: header for name, header in given.items() if header}
    for name in [each for each in ORDER_HEADERS.fields if each not in given]:
        taken = [place for place, header in enumerate(table.headers) if header in found.values()]
        is_settled = name in ("discount", "discount_rate", "refund") or (
            name in MONEY_FIELDS and given.keys() & MONEY_FIELDS
        )
        if not is_settled and len(places := ORDER_HEADERS.candidates(table, name, taken)) == 1:
            found[name] = table.headers[places[0]]
    return found


def is_known_header(header: str) -> bool:
    return ORDER_HEADERS.is_known(header) or (len(header) < 80 and plain_name(header) in _profiles_headers())


@cache
def _profiles_headers() -> frozenset[str]:
    return frozenset(plain_name(header) for each in profiles() for header in each.headers)


def with_profile(table: FileTable, given: Mapping[str, str], profile: Profile | None) -> Mapping[str, str]:
    """What the user maps stands. What a profile subtracts belongs to its own amount, and goes with that."""
    if profile is None:
        return given
    own, taken = profile.columns_in(table), set(map(plain_name, filter(None, given.values())))
    amount = given.get("amount", "" if given.keys() & {"quantity", "price"} else own.get("amount", ""))
    dropped = (
        () if plain_name(amount) == plain_name(own.get("amount", "")) else ("amount", "discount", "refund")
    )
    kept = {
        name: header
        for name, header in own.items()
        if name not in dropped and plain_name(header) not in taken
    }
    return dict.fromkeys(("status", "type", "cancelled"), "") | kept | dict(given)


def map_columns(table: FileTable, given: Mapping[str, str]) -> Mapped:
    """Each field's column: as given, else by its header where only one reading is possible."""
    places = ORDER_HEADERS.given(table, given)
    for name in ORDER_HEADERS.fields:
        is_needless = (name == "date" and has_own_dates(table, places.get("time"))) or (
            name == "orders" and "order" in places
        )
        if name not in (*given, *MONEY_FIELDS, *_PRODUCT_FIELDS, *_SPARE_FIELDS) and not is_needless:
            ORDER_HEADERS.recognise(table, name, places)
    about = {"file": table.name, "columns": table.listed}
    if "time" not in places and "date" not in places:
        text = _("{file} needs --map time=COLUMN to say when each line was paid; it has {columns}.", **about)
        raise MissingColumn(text + table.encoding_advice)
    if not any(name in given for name in MONEY_FIELDS):
        _recognise_money(table, places)
    if "amount" not in places and not {"quantity", "price"} <= places.keys():
        text = _("{file} needs --map amount=COLUMN, or both quantity and price; it has {columns}.", **about)
        raise MissingColumn(text + table.encoding_advice)
    for name in (*_PRODUCT_FIELDS, *_SPARE_FIELDS):
        if name not in given and len(found := ORDER_HEADERS.candidates(table, name, places.values())) == 1:
            places[name] = found[0]
    return Mapped(table, {name: places[name] for name in ORDER_HEADERS.fields if name in places})


def has_own_dates(table: FileTable, place: int | None) -> bool:
    times = [] if place is None else [each for each in table.sampled(place) if ":" in each]
    return bool(times) and all(has_date(each) and not each.startswith(("1899", "1900")) for each in times)


def money_columns(table: FileTable, name: str, taken: Collection[int]) -> list[str]:
    """Paid and Refunded may hold a yes or a no, and # Refunds is a count."""
    return [
        table.headers[place]
        for place in ORDER_HEADERS.candidates(table, name, taken)
        if not table.headers[place].startswith("#") and not _holds_yes_or_no(table, place, name)
    ]


def _holds_yes_or_no(table: FileTable, place: int, name: str) -> bool:
    values = set(filter(None, table.sampled(place)))
    if names_a_flag(table.headers[place]) and values and all(map(str.isalpha, values)):
        return True
    # A column of refunds may well begin with nothing but zeros.
    return name == "amount" and is_flag(table.headers[place], values)


def _recognise_money(table: FileTable, places: dict[str, int]) -> None:
    """Naming any money column stops this, so one question settles them all."""

    def headers(name: str) -> list[str]:
        return money_columns(table, name, places.values())

    readings = [Choice(each, columns={"amount": each}) for each in headers("amount")]
    if not readings:
        readings = [
            Choice(f"{quantity} × {price}", columns={"quantity": quantity, "price": price})
            for quantity in headers("quantity")
            for price in headers("price")
        ]
        rates = [each for each in headers("discount") if _holds_rates(table, each)] + headers("discount_rate")
        shares = [
            Choice(f"{each.label} × (1 − {rate})", columns={**each.columns, "discount_rate": rate})
            for each in readings
            for rate in rates
        ]
        readings = _less(readings, "discount", headers("discount")) + shares
    readings = _less(readings, "refund", headers("refund"))
    if len(readings) > 1:
        question = _(
            "{file} can be added up in more than one way: it has several amounts, "
            "or one that may already be net of another column. Which gives the money kept?",
            file=table.name,
        )
        raise Unclear(question, readings[:12])
    if readings:
        places |= ORDER_HEADERS.given(table, readings[0].columns)
        for name in ("quantity", "price"):
            if len(found := ORDER_HEADERS.candidates(table, name, places.values())) == 1:
                places.setdefault(name, found[0])


def _holds_rates(table: FileTable, header: str) -> bool:
    values = table.sampled(table.headers.index(header))
    return "%" in header or all(re.fullmatch(r"0?(?:[.,]\d+)?|.*%", each) for each in values)


def _less(readings: list[Choice], name: str, headers: list[str]) -> list[Choice]:
    """An amount may or may not be net of such a column already."""
    return [
        each
        for plain in readings
        for each in (
            plain,
            *(
                Choice(f"{plain.label} − {header}", columns={**plain.columns, name: header})
                for header in headers
            ),
        )
    ]
