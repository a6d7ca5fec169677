"""Decides which column of an order file is which."""

from collections.abc import Mapping

from datasource.problem import Problem
from datasource.sheet_file import SheetFile, find_column, plain_name

MONEY_FIELDS = ("amount", "quantity", "price", "refund")

HEADERS = {
    "time": (
        "time",
        "paid at",
        "paid time",
        "payment time",
        "order time",
        "timestamp",
        "date time",
        "付款时间",
        "支付时间",
        "成交时间",
        "订单付款时间",
        "时间",
    ),
    "date": ("date", "order date", "invoice date", "日期", "销售日期"),
    "store": ("store", "store id", "store name", "shop", "branch", "门店", "门店编号", "门店名称", "店铺"),
    "region": ("region", "大区", "区域"),
    "channel": ("channel", "sales channel", "渠道"),
    "order": (
        "order",
        "order id",
        "order no",
        "order number",
        "invoice",
        "invoice id",
        "invoice no",
        "receipt",
        "订单号",
        "订单编号",
        "订单ID",
    ),
    "amount": (
        "amount",
        "total",
        "sales",
        "paid",
        "amount paid",
        "revenue",
        "金额",
        "总金额",
        "销售额",
        "实付金额",
        "买家实际支付金额",
    ),
    "quantity": ("quantity", "qty", "数量", "销量"),
    "price": ("price", "unit price", "单价"),
    "refund": (
        "refund",
        "refunds",
        "refund amount",
        "refunded",
        "refunded amount",
        "amount refunded",
        "退款",
        "退款金额",
    ),
    "member": ("member", "member id", "会员", "会员号", "会员ID"),
    "sku": ("sku",),
    "brand": ("brand", "品牌"),
    "category": ("category", "品类"),
}


def map_columns(sheet: SheetFile, given: Mapping[str, str]) -> dict[str, str]:
    """Each field's column: as given, else by its header where only one reading is possible."""
    mapping = {field: _given_column(sheet, field, name) for field, name in given.items()}
    recognises_money = not any(field in given for field in MONEY_FIELDS)
    for field, headers in HEADERS.items():
        if field in mapping or (field in MONEY_FIELDS and not recognises_money):
            continue
        plain = {plain_name(header) for header in headers}
        found = [
            each for each in sheet.cells.columns if plain_name(each) in plain and each not in mapping.values()
        ]
        if len(found) > 1:
            choices = " or ".join(f"--map {field}={column}" for column in found)
            raise Problem(
                f"{sheet.path} has more than one column that could be the {field}: choose with {choices}."
            )
        if found:
            mapping[field] = found[0]
    _check(sheet, mapping, recognises_money)
    return mapping


def _given_column(sheet: SheetFile, field: str, name: str) -> str:
    if field not in HEADERS:
        raise Problem(f"--map has no field {field!r}; the fields are {', '.join(HEADERS)}.")
    if column := find_column(sheet, name):
        return column
    raise Problem(f"{sheet.path} has no column {name!r}; it has {', '.join(sheet.cells.columns)}.")


def _check(sheet: SheetFile, mapping: Mapping[str, str], recognises_money: bool) -> None:
    columns = ", ".join(sheet.cells.columns)
    if "time" not in mapping and "date" not in mapping:
        raise Problem(
            f"{sheet.path} needs --map time=COLUMN to say when each line was paid; it has {columns}."
        )
    if "amount" not in mapping and not {"quantity", "price"} <= mapping.keys():
        raise Problem(
            f"{sheet.path} needs --map amount=COLUMN, or both quantity and price; it has {columns}."
        )
    if recognises_money and "refund" in mapping:
        paid = (
            f"--map amount={mapping['amount']}"
            if "amount" in mapping
            else f"--map quantity={mapping['quantity']} --map price={mapping['price']}"
        )
        raise Problem(
            f"In {sheet.path} the amounts may already be net of {mapping['refund']!r}: if so give {paid}, "
            f"and if not add --map refund={mapping['refund']} too."
        )
