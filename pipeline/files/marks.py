"""Rows that a status, a type or a flag marks as something other than a sale."""

import numpy as np

from datasource.sheets.options import Choice, Unclear
from indicators.catalog import Ints, Mask
from indicators.language import _
from pipeline.files.rows import OrderRows

_NOT_PAID = (
    r"cancel|void|unpaid|not paid|pending|await|fail|declin|expired|draft"
    r"|取消|关闭|未付|待付|未支付|待支付|等待.*付款|作废|失败"
)
_REFUNDED = (
    r"^(?:(?:fully |sales? )?(?:refund|return)(?:ed|s)?|credit(?: note| memo)?"
    r"|(?:已|销售|全额)?退[货款单](?:成功|单)?)$"
)
_NO = r"^(?:0|false|no|n|否)$"
_FEW_LABELS = 8


def leave_out_unpaid(rows: OrderRows) -> None:
    for name in (each for each in ("status", "type", "cancelled") if each in rows):
        column = rows[name]
        unpaid = rows.kept & (
            ~column.is_blank & ~column.where(_NO) if name == "cancelled" else column.where(_NOT_PAID)
        )
        if not unpaid.any():
            continue
        header, found = rows.cells.header(name), _labels(rows, name, unpaid)
        if name not in rows.options.columns:
            raise Unclear(
                _(
                    "Column {column} marks some rows as {status}. Were they sold?",
                    column=rows.cells.column_name(name),
                    status=found,
                ),
                [
                    Choice(_("no, leave them out"), columns={name: header}),
                    Choice(_("yes, count them"), columns={name: ""}),
                ],
            )
        count = format(rows.leave_out(unpaid), ",")
        rows.remarks.append(
            _(
                "Rows left out as {status}: {count}.",
                status=header if name == "cancelled" else found,
                count=count,
            )
        )


def marked_refunds(rows: OrderRows, paid: Ints) -> Mask:
    """Rows that are called refunds and yet have a positive amount.

    `refund_rows` says what to do with them.
    """
    marked = np.zeros(len(paid), np.bool_)
    for name in (each for each in ("status", "type") if each in rows and "refund" not in rows):
        marked |= (own := rows[name].where(_REFUNDED) & rows.kept & (paid > 0))
        if own.any() and rows.options.refund_rows is None:
            raise Unclear(
                _(
                    "Column {column} marks some rows as {status}, "
                    "and their amounts are positive. What is such a row?",
                    column=rows.cells.column_name(name),
                    status=_labels(rows, name, own),
                ),
                [
                    Choice(_("money returned"), {"refund_rows": "returned"}),
                    Choice(_("a sale that was later refunded in full"), {"refund_rows": "undone"}),
                    Choice(_("money kept"), {"refund_rows": "kept"}),
                ],
            )
    return marked


def _labels(rows: OrderRows, name: str, among: Mask) -> str:
    return ", ".join(rows[name].among(among)[:_FEW_LABELS].to_pylist())
