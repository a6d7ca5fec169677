"""A dimension kept in a file. A bad value in it is left for the dimension's own rules to skip and count."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from datasource.decode.dimension_rows import (
    CHANNEL_SPEC,
    PRODUCT_SPEC,
    STORE_SPEC,
    TARGET_SPEC,
    UNIT_COST,
    DimensionRows,
    DimensionSpec,
)
from datasource.files.tables import stated_currencies as stated
from datasource.files.tables.cells import Cells, Mapped
from datasource.files.tables.headers import Vocabulary
from datasource.files.tables.numbers import mixed_currencies, read_numbers, unit_in
from datasource.files.tables.opening import open_tables
from datasource.files.tables.options import FileOptions, Unclear
from datasource.files.tables.table import FileTable
from datasource.files.tables.times import DAY_SECONDS, read_times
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
_VOCABULARIES = {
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
        }
    ),
    CHANNEL_SPEC: Vocabulary(
        {
            "id": f"id; {CHANNELS}",
            "name": "name, channel name, 渠道名称",
            "channel_group": "channel group, group",
            "delay_seconds": "delay seconds",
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
            "period": "period, day, date, campaign, 日期, 活动",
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
_MONEY, _DAYS = ("amount", UNIT_COST), ("period", "opened_on", "closed_on", "launched_on")
_NUMBERS = (*_MONEY, "latitude", "longitude")
_IDS = ("id", "sku", "scope_id", "store", "phone", "period")


@dataclass(frozen=True)
class ShownCurrency:
    """That of the sales which targets are set against."""

    code: str | None = None
    # Sales in other currencies are left out, so targets in them are too.
    is_narrowed: bool = False
    remark: Callable[[str], None] = lambda _text: None


def read_dimension_file(
    path: Path, spec: DimensionSpec, options: FileOptions, shown: ShownCurrency | None = None
) -> DimensionRows:
    vocabulary = _VOCABULARIES[spec]
    sources = [_map(each, spec, options) for each in open_tables(path, options, vocabulary.is_known)]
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
    if spec is TARGET_SPEC and options.columns.get(stated.CURRENCY) != "":
        rows = _in_one_currency(cells, rows, options, shown or ShownCurrency())
    if UNIT_COST in fields and shown and (other := stated.other_than(shown.code, cells, UNIT_COST, rows)):
        shown.remark(in_another_currency(cells.column_name(UNIT_COST), other))
        fields.remove(UNIT_COST)
    columns = {name.removeprefix("="): _values(cells, name, rows, options) for name in fields}
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if spec is TARGET_SPEC:
        records = [_scoped(each) for each in records if each["amount"] is not None]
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
                    columns=sources[0].table.listed,
                )
            )
        raise Problem(_("{path} has differing rows for {key}: keep one of them.", path=path, key=key))
    return DimensionRows(f"file {path.name}", tuple(records))


def in_another_currency(column: str, currency: str) -> str:
    return _(
        "{column} is in {currency}, and the sales are not, so it gives no margin.",
        column=column,
        currency=currency,
    )


def _map(table: FileTable, spec: DimensionSpec, options: FileOptions) -> Mapped:
    vocabulary = _VOCABULARIES[spec]
    places = vocabulary.given(table, options.columns)
    for name in vocabulary.fields:
        if name not in options.columns:
            vocabulary.recognise(table, name, places)
    if missing := [name for name in spec.required if name not in places]:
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


def _in_one_currency(cells: Cells, rows: Mask, options: FileOptions, shown: ShownCurrency) -> Mask:
    """The rows of the targets that can be added up and set against the sales."""
    signs = stated.in_signs(cells, "amount")
    statements = [
        *stated.in_columns(cells, rows, options, "amount"),
        signs,
        stated.in_headers(cells, "amount", rows & cells.columns["amount"].where(r"\d")),
    ]
    keys, _said_by = stated.first_said(statements, cells.count)
    found = currencies_among(used := stated.texts_in(keys, rows & ~cells.columns["amount"].is_blank))
    if not found or (len(found) == 1 and may_be_one(found[0], shown.code or "")):
        return rows
    if shown.code and shown.is_narrowed:
        meanings = merged([*used, shown.code])
        own = meanings[shown.code]
        others = [each for each in found if meanings[each] != own]
        shown.remark(_("Targets in {currencies} are left out.", currencies=", ".join(others)))
        return rows & keys.rows_where(lambda each: meanings.get(each) == own)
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
    is_total: Mask = np.any(
        [each.where(r"^(?:grand ?|sub-?)?totals?:?$|^[合总小]\s?计[:：]?$") for each in keys], axis=0
    )
    return is_total | (cells.is_labelled_total & keys[0].is_blank)


def _values(cells: Cells, name: str, rows: Mask, options: FileOptions) -> list[Any]:
    column, where = cells.columns[name], cells.column_name(name)
    column = column.as_ids() if name in _IDS else column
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


def _scoped(record: dict[str, Any]) -> dict[str, Any]:
    """People give a target's store, region or channel a column of its own.

    The narrowest that is filled holds.
    """
    level = next((each for each in _LEVELS if record.get(each)), None)
    scope = {"scope": level, "scope_id": record[level]} if level and not record.get("scope") else {}
    return {name: record.get(name) for name in TARGET_SPEC.fields} | scope
