"""Words that say what kind of row one is, or what became of it. Any other is asked about, never assumed."""

import re
from collections.abc import Collection
from typing import Literal

# `paid` is a sale even with no time paid. `undone` is called a refund, whatever its sign.
Sense = Literal["paid", "sale", "refund", "undone", "neither"]
ColumnKind = Literal["status", "type", "flag", "text", "other"]


def _words(text: str) -> str:
    return "|".join(each.strip().replace(" ", "[ _-]?") for each in text.split(","))


# In order. Each must match the whole value.
_SENSES: dict[Sense, str] = {
    "undone": _words(
        "(fully |sales? |payment |order |customer )?(refund|return)(ed|s)?, credit( note| memo),"
        "(已|销售|全额|已全额)?退[货款单](成功|单)?, 返品, 返金, 환불, 반품, возврат,"
        "devoluci[oó]n, devolu[cç][aã]o, reembols(o|ad[oa]), rembours(ement|[eé]e?), retoure?, avoir, "
        "erstatt(ung|et),"
        "gutschrift, rimbors(o|ato), reso"
    ),
    "paid": _words(
        "(fully )?paid, (wc )?completed?, success(ful)?, succeeded, settled, captured, partially refunded,"
        "已(支付|付款|完成|结算|结账|收款|收钱), (交易|支付|付款|收款)?(成功|完成), 完了, 支払済み?, "
        "(결제|구매)?완료,"
        "pagad[oa], pag[oa], pagat[oa], pay[eé]e?, bezahlt, betaald, оплачено?, completad[oa], abgeschlossen"
    ),
    "sale": _words(
        "(cash |credit |retail |regular |normal |pos |online |store )?sales?, sold, order, invoice, "
        "receipt, payment,"
        "charge, income, (sales? |order )?(line|item), normal, regular, ok, valid, approved, accepted, "
        "confirmed,"
        "(wc )?processing, processed, (partially )?(shipped|fulfilled), unfulfilled, unshipped, "
        "dispatched, delivered,"
        "in transit, out for delivery, picked up, collected, received, ready( .*)?, done, finished, "
        "posted, invoiced,"
        "closed, active, (pending|awaiting) (shipment|fulfill?ment|pickup|delivery), "
        "shipped - (delivered to buyer|picked up),"
        "销售|销售单|零售|正常|正常销售|交易|消费|收款|收入, [已待](发货|收货|签收|评价), 买家已付款.*, "
        "卖家已发货.*, 配送中,"
        "会計, 売上, 판매, продажа, venta, venda, vente, vendita, verkauf, entregad[oa], enviad[oa], "
        "livr[eé]e?, versendet"
    ),
}
# Anywhere in the value. These are never taken for sales, nor left out unasked.
_NOT_PAID = re.compile(
    r"cancel|void|unpaid|not paid|pending|await|fail|declin|expired|draft"
    r"|取消|关闭|未付|待付|未支付|待支付|等待.*付款|作废|失败",
    re.IGNORECASE,
)
_NO_SALE = re.compile(
    r"reject|denied|on.hold|abandon|delet|quot(e|ation)|payout|withdraw|\bfees?\b|expense|memo"
    r"|anulad|annul|storn|rechaz|refus|pendiente|отмен|キャンセル|취소|支出|提现|不计收支",
    re.IGNORECASE,
)
# Whole values that mark a row, whatever its column is called.
_ALWAYS_MARKS = re.compile(
    _words(
        "cancell?ed, void(ed)?, unpaid, not paid, payout, withdrawal, 已取消, 作废, 已作废, 未付款, "
        "未支付, 支出, 提现,"
        "anulad[oa], cancelad[oa], annul[eé]e?, annullat[oa], storn(o|iert), отмен[её]н.?, "
        "キャンセル, 취소"
    ),
    re.IGNORECASE,
)
# Ways to pay or to buy, which some exports keep under a header such as Transaction type.
_MEANS = re.compile(
    _words(
        "cash, (credit |debit |gift )?card, credit, debit, (bank |wire )?transfer, che(que|ck), "
        "e? wallet, upi, paypal, visa,"
        "master card, amex, (apple|google|we chat|ali|mobile) pay(ment)?, contactless, cod, online, "
        "offline, in store, store,"
        "web, app, pos, phone, retail, wholesale, b2[bc], dine in, take (away|out), delivery, pick up,"
        "现金, 刷卡, 银行卡, 微信(支付)?, 支付宝, 线上, 线下, 堂食, 外卖, 批发, 扫码"
    ),
    re.IGNORECASE,
)
_YES, _NO = "1|true|yes|y|是", "0|false|no|n|否"

_STATUS = re.compile(
    r"status|\b(?:state|estado|statut|[eé]tat|stato|situa[cç][aã]o|outcome|result)\b"
    r"|статус|状态|狀態|状態|状況|ステータス|상태",
    re.IGNORECASE,
)
_TYPE = re.compile(r"\b(?:type|kind|tipo|typ|art)\b|type$|тип|类型|類型|種別|区分|유형|구분", re.IGNORECASE)
# With one of these, a type is that of the row itself.
_OF_THE_ROW = re.compile(
    r"transac|transak|txn|\b(?:line|row|record|event|entry|doc(?:ument)?)\b|operac|op[eé]ration|beleg|операц"
    r"|交易|业务|单据|取引|거래|收.?支",
    re.IGNORECASE,
)
_DIRECTION = re.compile(
    r"收.?支(?:类型|方向)?|direction|in.?out|dr.?cr|debit.?credit|balance impact"
    r"|vorgang(?:sart)?|buchungsart|belegart|op[eé]ration|operaci[oó]n|opera[cç][aã]o|movimiento|операция",
    re.IGNORECASE,
)
# A header with one of these describes the sale, and does not say whether there was one.
_ATTRIBUTE = re.compile(
    r"method|tender|card|customer|client|member|buyer|product|item|categor|brand|channel"
    r"|source|platform|store|shop"
    r"|branch|outlet|region|city|country|address|ship|fulfil|deliver|staff|employee"
    r"|cashier|user|gender|marital|tax"
    r"|name|descri|note|comment|reason|size|colou?r|currency|zone|device|discount|promo|payout"
    r"|\bpay(?:ment)?(?: type| mode)?$"
    r"|方式|渠道|平台|会员|客户|顾客|商品|品类|类别|分类|品牌|门店|店铺|地址|物流|发货|发票|评价|员|名称|备注|原因"
    r"|支付类型",
    re.IGNORECASE,
)
_TEXT = re.compile(
    r"description|details?|memo|narrative|title|verwendungszweck|concepto|libell[eé]|摘要", re.IGNORECASE
)
_NO_REFUND = re.compile(r"payout|withdraw|transfer|\bfees?\b|auszahlung|geb[uü]hr|提现|手续费", re.IGNORECASE)
_PAID_FLAG = re.compile(
    r"(?:is |was )?(?:paid|captured|bezahlt|pagad[oa])\??|是否(?:支付|付款|已付)", re.IGNORECASE
)
_REFUNDED_FLAG = re.compile(r"(?:is |was )?(?:refund(?:ed)?|return(?:ed)?)\??|是否退[款货]", re.IGNORECASE)
_VOID_FLAG = re.compile(
    r"cancel|void|delet|\btest\b|training|storn|anulad|annul|取消|作废|删除|测试|취소|отмен", re.IGNORECASE
)


def sense_of(value: str) -> Sense | None:
    return next(
        (sense for sense, words in _SENSES.items() if re.fullmatch(words, value, re.IGNORECASE)), None
    )


def sense_of_flag(value: str, header: str) -> Sense | None:
    """In a column such as Paid, or Cancelled, where anything but a no is a yes."""
    is_no = not value or bool(re.fullmatch(_NO, value, re.IGNORECASE))
    if _PAID_FLAG.fullmatch(_spaced(header)):
        return None if is_no else "paid"
    return "sale" if is_no else "undone" if _REFUNDED_FLAG.fullmatch(_spaced(header)) else None


def is_flag(header: str, values: Collection[str]) -> bool:
    are_yes_or_no = all(re.fullmatch(f"{_YES}|{_NO}", each, re.IGNORECASE) for each in values)
    return bool(values) and are_yes_or_no and names_a_flag(header)


def is_not_paid(value: str) -> bool:
    return bool(_NOT_PAID.search(value))


def is_suspect(value: str) -> bool:
    return is_not_paid(value) or bool(_NO_SALE.search(value))


def always_marks(value: str) -> bool:
    return bool(_ALWAYS_MARKS.fullmatch(value))


def is_no_refund(text: str) -> bool:
    """Of money that went out."""
    return bool(_NO_REFUND.search(text))


def is_means(value: str) -> bool:
    return bool(_MEANS.fullmatch(value))


def names_a_flag(header: str) -> bool:
    spaced = _spaced(header)
    return bool(_PAID_FLAG.fullmatch(spaced) or _REFUNDED_FLAG.fullmatch(spaced) or _VOID_FLAG.search(spaced))


def names_free_text(header: str) -> bool:
    return bool(_TEXT.fullmatch(_spaced(header)))


def kind_of_column(header: str) -> ColumnKind | None:
    """None for one that only describes a sale."""
    spaced = _spaced(header)
    if _ATTRIBUTE.search(spaced):
        return None
    if _STATUS.search(spaced):
        return "status"
    return "type" if _TYPE.search(spaced) or says_kind_of_row(header) else "other"


def says_kind_of_row(header: str) -> bool:
    spaced = _spaced(header)
    return bool(_DIRECTION.fullmatch(spaced) or (_TYPE.search(spaced) and _OF_THE_ROW.search(spaced)))


def may_be_a_place(header: str) -> bool:
    """State and Estado are also parts of a country."""
    spaced = _spaced(header).casefold()
    is_of_order = re.search("order|sale|pay|transac|venta|venda|pedido|orden|pago|factura", spaced)
    return bool(re.search(r"\b(?:state|estado)\b", spaced)) and not is_of_order


def _spaced(header: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", header).strip()
