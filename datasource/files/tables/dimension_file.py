"""A dimension kept in a file. A bad value in it is left for the dimension's own rules to skip and count."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from datasource.decode.dimension_rows import (
    CHANNEL_SPEC,
    CLOSURE_SPEC,
    PRODUCT_SPEC,
    RATE_SPEC,
    STORE_SPEC,
    TARGET_SPEC,
    UNIT_COST,
    DimensionRows,
    DimensionSpec,
)
from datasource.decode.store_calendar import CALENDAR_COLUMNS
from datasource.files.tables import stated_currencies as stated
from datasource.files.tables.cells import Cells, Mapped
from datasource.files.tables.column import TextColumn
from datasource.files.tables.headers import Vocabulary
from datasource.files.tables.numbers import mixed_currencies, read_numbers, unit_in
from datasource.files.tables.opening import open_tables
from datasource.files.tables.options import FileOptions, Unclear
from datasource.files.tables.table import FileTable
from datasource.files.tables.times import DAY_SECONDS, order_shown, read_times
from datasource.files.tables.wide import lengthened, month_columns, month_named
from datasource.problem import Problem
from indicators.arrays import Mask
from indicators.language import _
from indicators.model.currencies import currencies_among, may_be_one, merged
from indicators.model.dimensions import attribute_name

STORE_IDS = (
    "store id, store code, store no, store nbr, store number, shop id, shop code, branch id, branch code, "
    "门店编号, 门店编码, 门店代码, 门店ID, 店铺编号, 店铺编码, 店铺ID, 店号"
)
STORE_NAMES = "store name, shop name, branch name, 门店名称, 店铺名称, 店名"
STORES = "store, shop, branch, outlet, 门店, 店铺"
REGIONS = "region, 大区, 区域, 所属区域, 所属大区; area, 地区"
CHANNELS = "channel, channel id, sales channel, 渠道, 销售渠道; platform, 平台"

SKUS = (
    "sku, sku id, sku code, lineitem sku, SKU编码; product id, product code, stock code, "
    "item code, item id, item no, "
    "商品编码, 商品编号, 商品ID, 货号; barcode, 条码, 商品条码"
)
PRODUCT_NAMES = "product name, item name, lineitem name, 商品名称, 品名; product, item, 商品; description"
BRANDS = "brand, brand name, 品牌, 品牌名称"
CATEGORIES = "category, product category, 品类, 类目, 商品类别, 商品分类; product line, 分类, 类别"
UNIT_COSTS = "unit cost, cost price, cost per item, cost per unit, 单位成本, 成本价, 成本单价, 进价"
_LEVELS = ("store", "region", "channel")
VOCABULARIES = {
    STORE_SPEC: Vocabulary(
        {
            "id": f"id, {STORE_IDS}; code, 编号, 编码; {STORES}; name, {STORE_NAMES}",
            "name": f"name, {STORE_NAMES}, 名称; {STORES}",
            "region": REGIONS,
            "city": "city, town, 城市",
            "latitude": "latitude, lat, 纬度",
            "longitude": "longitude, lon, lng, long, 经度",
            "opens_at": "opens at, opens, opening time, 开门时间, 营业开始时间",
            "closes_at": "closes at, closes, closing time, 关门时间, 营业结束时间",
            "opened_on": "opened on, opened, opening date, open date, 开业日期, 开店日期",
            "closed_on": "closed on, closing date, close date, 闭店日期, 关店日期",
            "manager": "manager, store manager, 店长",
            "phone": "phone, telephone, tel, 电话, 联系电话; mobile, 手机",
            "refit_from": "refit from, refit start, refit starts, refit start date, 装修开始, 装修开始日期",
            "refit_to": "refit to, refit end, refit ends, refit end date, 装修结束, 装修结束日期",
            # Under any other header, these are found among the list's other columns.
            **{each: each for each in ("currency", *CALENDAR_COLUMNS)},
        }
    ),
    CHANNEL_SPEC: Vocabulary(
        {
            "id": f"id; {CHANNELS}",
            "name": "name, channel name, 渠道名称",
            "channel_group": "channel group, group",
            "delay_seconds": "delay seconds",
            "currency": "currency, currency code, 币种",
        }
    ),
    RATE_SPEC: Vocabulary(
        {
            "day": "day, date, effective date, valid from, start date, time period, as of, 日期, 生效日期;"
            "month, period, period end, month end, 月份",
            "currency": "from currency, from, source currency, pair, currency pair;"
            "currency code, code, iso code; currency, ccy, 币种, 货币; quote currency, target currency",
            "other": "to currency, to, target currency, currency denom, base currency, base, "
            "reporting currency, 本位币",
            "rate": "rate, exchange rate, fx rate, exchange, obs value, 汇率, 中间价;"
            "average rate, avg rate; closing rate, value",
            "units": "units, per, factor, 单位",
        }
    ),
    CLOSURE_SPEC: Vocabulary(
        {
            "first_day": "first day, from, start, start date, 开始日期; day, date, 日期",
            "last_day": "last day, to, end, end date, until, 结束日期",
            "scope": "scope",
            "scope_id": "scope id",
            "reason": "reason, holiday, note, 原因",
            "store": f"{STORE_IDS}; {STORES}",
            "region": REGIONS,
            "country": "country, 国家",
        }
    ),
    PRODUCT_SPEC: Vocabulary(
        {
            "sku": f"{SKUS}; id, code, 编号, 编码; name, {PRODUCT_NAMES}",
            "name": f"name, 名称, {PRODUCT_NAMES}",
            "brand": BRANDS,
            "category": CATEGORIES,
            "launched_on": "launched on, launched, launch date, 上市日期, 上架日期",
            UNIT_COST: f"{UNIT_COSTS}; cost, 成本",
        }
    ),
    TARGET_SPEC: Vocabulary(
        {
            "period": "period, day, date, campaign, 日期, 活动; month, 月份",
            "scope": "scope, level",
            "scope_id": "scope id",
            "amount": "target, sales target, target amount, goal, budget, 目标, 销售目标, 目标金额, "
            "目标销售额; amount, 金额",
            "store": f"{STORE_IDS}; {STORES}; {STORE_NAMES}",
            "region": REGIONS,
            "channel": CHANNELS,
            stated.CURRENCY: stated.CURRENCY,
        }
    ),
}
_MONEY = ("amount", UNIT_COST, "rate", "units")
_DAYS = (
    "period",
    "opened_on",
    "closed_on",
    "launched_on",
    "refit_from",
    "refit_to",
    "day",
    "first_day",
    "last_day",
)
_NUMBERS = (*_MONEY, "latitude", "longitude")
_IDS = ("id", "sku", "scope_id", "store", "phone", "period")


@dataclass(frozen=True)
class ShownCurrency:
    """That of the sales which targets are set against."""

    code: str | None = None
    # Sales in other currencies are left out, so targets in them are too.
    is_narrowed: bool = False
    remark: Callable[[str], None] = lambda _text: None
    has_rates: bool = False


def read_dimension_file(
    path: Path, spec: DimensionSpec, options: FileOptions, shown: ShownCurrency | None = None
) -> DimensionRows:
    tables = open_tables(path, options, VOCABULARIES[spec].is_known)
    if spec is TARGET_SPEC:
        tables = [
            lengthened(each, own, "period", "target") if (own := month_columns(each)) else each
            for each in tables
        ]
    return DimensionRows(f"file {path.name}", tuple(read_tables(tables, spec, options, shown)))


def read_tables(
    tables: Sequence[FileTable], spec: DimensionSpec, options: FileOptions, shown: ShownCurrency | None = None
) -> list[dict[str, Any]]:
    path, sources = tables[0].path, [_map(each, spec, options) for each in tables]
    if any(each.places.keys() != sources[0].places.keys() for each in sources):
        raise Problem(_("The sheets of {path} have different columns.", path=path))
    fields = list(sources[0].places)
    if spec is TARGET_SPEC:
        sources = [
            Mapped(each.table, {**each.places, **stated.possible_columns(each, options)}) for each in sources
        ]
    cells = Cells(sources, _MONEY, lambda _share: None)
    if cells.overlong:
        raise Problem(_("{row} has more cells than the header.", row=cells.place(min(cells.overlong))))
    rows = ~(cells.is_empty() | cells.is_header() | _is_total(cells, spec))
    currencies = None
    if spec is TARGET_SPEC and options.columns.get(stated.CURRENCY) != "":
        rows, currencies = _in_one_currency(cells, rows, options, shown or ShownCurrency())
    if UNIT_COST in fields and shown and (other := stated.other_than(shown.code, cells, UNIT_COST, rows)):
        shown.remark(in_another_currency(cells.column_name(UNIT_COST), other))
        fields.remove(UNIT_COST)
    order = options.date_order or order_shown([cells.columns[each] for each in fields if each in _DAYS])
    options = replace(options, date_order=order)
    columns = {name.removeprefix("="): _values(cells, name, rows, options) for name in fields}
    if currencies:
        columns[stated.CURRENCY] = [currencies.at(each) for each in np.flatnonzero(rows)]
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if spec is TARGET_SPEC:
        kept = (*spec.fields, *[stated.CURRENCY] * bool(currencies))
        records = [_scoped(each, kept, _LEVELS) for each in records if each["amount"] is not None]
    elif spec is CLOSURE_SPEC:
        records = [_scoped(each, spec.fields, ("store", "region", "country")) for each in records]
    if spec is not CLOSURE_SPEC:
        _refuse_repeats(records, spec, cells)
    return records


def _refuse_repeats(records: Sequence[dict[str, Any]], spec: DimensionSpec, cells: Cells) -> None:
    path = cells.sources[0].table.path
    keys = Counter(
        tuple(each.get(name) for name in ("id", "sku", "period", "scope", "scope_id"))
        for each in map(dict, {tuple(each.items()) for each in records})
    )
    if twice := [key for key, count in keys.items() if count > 1 and any(key)]:
        key = " ".join(str(part) for part in twice[0] if part)
        if spec is TARGET_SPEC and not cells.columns.keys() & {"scope_id", *_LEVELS}:
            raise Problem(
                _(
                    "{path} has several targets for {key}, and no column says whose each is. "
                    "Call that column Store, Region or Channel; it has {columns}.",
                    path=path,
                    key=key,
                    columns=cells.sources[0].table.listed,
                )
            )
        raise Problem(_("{path} has differing rows for {key}: keep one of them.", path=path, key=key))


def in_another_currency(column: str, currency: str) -> str:
    return _(
        "{column} is in {currency}, and the sales are not, so it gives no margin.",
        column=column,
        currency=currency,
    )


def _map(table: FileTable, spec: DimensionSpec, options: FileOptions) -> Mapped:
    vocabulary = VOCABULARIES[spec]
    places = vocabulary.given(table, options.columns)
    for name in vocabulary.fields:
        if name not in options.columns:
            vocabulary.recognise(table, name, places)
    if missing := [name for name in spec.required if name not in (*places, "day")]:
        text = _(
            "{file} has no column called {name}; it has {columns}.",
            file=table.name,
            name=missing[0],
            columns=table.listed,
        )
        raise Problem(text + table.encoding_advice)
    for place, name in enumerate(
        map(attribute_name, table.headers if spec in (STORE_SPEC, PRODUCT_SPEC) else ())
    ):
        if name and place not in places.values() and name not in spec.fields:
            # Apart from the names that have rules of their own here.
            places.setdefault(f"={name}", place)
    return Mapped(table, places)


def _in_one_currency(
    cells: Cells, rows: Mask, options: FileOptions, shown: ShownCurrency
) -> tuple[Mask, TextColumn | None]:
    """The rows of the targets that can be used, with their currencies if those must be converted."""
    signs = stated.in_signs(cells, "amount")
    statements = [
        *stated.in_columns(cells, rows, options, "amount"),
        signs,
        stated.in_headers(cells, "amount", rows & cells.columns["amount"].where(r"\d")),
    ]
    keys, _said_by = stated.first_said(statements, cells.count)
    found = currencies_among(used := stated.texts_in(keys, rows & ~cells.columns["amount"].is_blank))
    if not found or (len(found) == 1 and may_be_one(found[0], shown.code or "")):
        return rows, None
    if shown.has_rates:
        return rows, keys
    if shown.code and shown.is_narrowed:
        meanings = merged([*used, shown.code])
        own = meanings[shown.code]
        others = [each for each in found if meanings[each] != own]
        shown.remark(_("Targets in {currencies} are left out.", currencies=", ".join(others)))
        return rows & keys.rows_where(lambda each: meanings.get(each) == own), None
    where = stated.where_stated([each for each in statements if any(stated.texts_in(each.keys, rows))])
    text = (
        mixed_currencies(where, found)
        if len(found) > 1
        else _(
            "Column {column} gives targets in {one}, but the sales are in {other}.",
            column=where,
            one=found[0],
            other=shown.code,
        )
    )
    text += " " + _("Keep only the targets in the board's currency.")
    if len(currencies_among(stated.texts_in(signs.keys, rows))) > 1:
        raise Problem(text)
    # The answer is about the targets, and says nothing of later orders.
    raise Unclear(text, [replace(stated.all_in_one(), is_lasting=False)])


def _is_total(cells: Cells, spec: DimensionSpec) -> Mask:
    """A store may be named Total, but then its id is something else."""
    keys = [
        column
        for name, column in cells.columns.items()
        if name in ("id", "sku", "period", "scope", "scope_id", *_LEVELS[: 3 * (spec is TARGET_SPEC)])
    ]
    keys = keys or list(cells.columns.values())[:1]
    is_total: Mask = np.any(
        [each.where(r"^(?:grand ?|sub-?)?totals?:?$|^[合总小]\s?计[:：]?$") for each in keys], axis=0
    )
    return is_total | (cells.is_labelled_total & keys[0].is_blank)


def _values(cells: Cells, name: str, rows: Mask, options: FileOptions) -> list[Any]:
    column, where = cells.columns[name], cells.column_name(name)
    column = column.as_ids() if name in _IDS else column
    if name in ("period", "day"):
        # A rate holds from the first of its month.
        column = column.respelt(
            lambda each: f"{own}{'-01' * (name == 'day')}" if (own := month_named(each)) else each
        )
    texts = [
        None if is_blank else column.at(row)
        for row, is_blank in zip(np.flatnonzero(rows), column.is_blank[rows], strict=True)
    ]
    if name not in _IDS:
        # Two spellings of one accent must not make two regions or brands that look alike.
        texts = [each and unicodedata.normalize("NFC", each) for each in texts]
    read: list[Any] = [None] * len(texts)
    if name in _NUMBERS:
        # No coordinate has thousands, so either mark is a decimal one.
        column = column if name in _MONEY else column.rewritten((",", "."))
        numbers = read_numbers(
            column,
            rows,
            where,
            options.decimal if name in _MONEY else ".",
            favours_point=cells.favours_point,
            may_mix=name == "amount",
        )
        unit = unit_in(cells, name)
        read = [each and Decimal(each) * unit for each in numbers.take(column.codes[rows]).to_pylist()]
    elif name in _DAYS:
        # A month, a quarter or a year is a period's name, and not its first day.
        is_named = column.where(r"^\d{4}(?:-(?:\d\d|Q\d|W\d\d))?$") & (name == "period")
        days = np.where(is_named, -1, read_times(column, rows & ~is_named, where, options.date_order).day)[
            rows
        ].tolist()
        read = [
            date(1970, 1, 1) + timedelta(days=each // DAY_SECONDS) if each >= 0 else None for each in days
        ]
    return [text if value is None else value for text, value in zip(texts, read, strict=True)]


def _scoped(record: dict[str, Any], fields: Sequence[str], levels: Sequence[str]) -> dict[str, Any]:
    """People give a target's store, region or channel a column of its own.

    The narrowest that is filled holds.
    """
    level = next((each for each in levels if record.get(each)), None)
    scope = {"scope": level, "scope_id": record[level]} if level and not record.get("scope") else {}
    return {name: record.get(name) for name in fields} | scope
