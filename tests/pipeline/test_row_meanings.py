"""What the rows of an export that no profile knows are taken for."""

from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from datasource.decode.rejects import Rejects
from datasource.files.orders.lines import wall_of
from datasource.files.orders.order_file import read_order_files
from datasource.files.tables.options import FileOptions, Unclear, Unsorted
from datasource.problem import Problem
from indicators.model.money import to_decimal


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "orders.csv"

    def read(header, *rows, **options):
        """A row that starts with @ is given a time."""
        timed = [each.replace("@", "2026-03-14 10:00,") for each in rows]
        path.write_text("\n".join([header, *timed]), encoding="utf-8")
        return read_order_files([path], FileOptions(**options), Rejects())

    return read


def total(orders):
    return to_decimal(orders.lines.amount.sum())


def booked(orders):
    lines = orders.lines
    return sorted(
        (f"{wall_of(at):%d %H:%M}", to_decimal(each))
        for at, each in zip(lines.paid_at, lines.amount, strict=True)
    )


def by_product(orders):
    sums = Counter()
    for sku, amount in zip(orders.lines.sku, orders.lines.amount, strict=True):
        sums[str(orders.lines.sku_ids[sku])] += to_decimal(amount)
    return sums


def left_out(orders):
    return {each.reason: (each.rows, to_decimal(each.amount)) for each in orders.rows.left_out}


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Status", ["1,10,paid", "2,20,on-hold"]),
        ("Status", ["1,10,Ödendi", "2,20,İptal"]),
        ("Status", ["1,10,3", "2,20,9"]),
        ("Statut de la commande", ["1,10,Payée", "2,20,Litige"]),
        ("Estado de la venta", ["1,10,Cobrada", "2,20,Apartada"]),
        ("Transaction Type", ["1,10,Sale", "2,20,Transfer"]),
        ("Record Type", ["1,10,A", "2,20,B"]),
        ("收/支", ["1,10,收入", "2,20,支出"]),
        ("Col7", ["1,10,fine", "2,20,Cancelled"]),
        ("Laji", ["1,10,Myynti", "2,20,Myynti", "3,-25,Tilitys", "4,-5,Tilitys"]),
        ("Laji", ["1,10,Myynti", "2,20,Myynti", ",25,Talletus"]),
        ("Laji", ["1,10,Kuitti", "1,4,Rivi", "1,6,Rivi", "2,20,Kuitti", "2,20,Rivi"]),
        ("Paid", ["1,10,yes", "2,20,no"]),
        ("Captured", ["1,10,true", "2,20,false"]),
        ("is_test", ["1,10,0", "2,20,1"]),
        ("取消区分", ["1,10,0", "2,20,1"]),
        ("Vorgang", ["1,10,Beleg", "2,200,Anfangsbestand"]),
        ("reporting_category", ["1,10,charge", "2,-20,payout"]),
    ],
)
def test_a_value_that_may_be_no_sale_is_asked_about_with_its_rows_and_money(read, header, rows):
    timed = [f"@{each}" for each in rows]
    with pytest.raises(Unsorted) as asked:
        read(f"time,order,amount,{header}", *timed)
    expected = {}
    for _order, amount, value in (each.split(",") for each in rows):
        count, money = expected.get(value, (0, 0))
        expected[value] = count + 1, money + int(amount)
    assert asked.value.header == header
    assert {each.value: (each.rows, to_decimal(each.amount)) for each in asked.value.kinds} == expected
    first = rows[0].split(",")[2]
    answered = read(f"time,order,amount,{header}", *timed, only=((header, first),))
    assert total(answered) == expected[first][1]


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Payment method", "Cash Card Voucher"),
        ("Payment Type", "Cash Twint Klarna"),
        ("Transaction Type", "Cash Card Online"),
        ("Category", "Fees Toys Food"),
        ("Type", "Toys Food Books"),
        ("Order Type", "Takeaway Delivery Catering"),
        ("State", "CA NY TX"),
        ("Zahlart", "Bar EC Gutschein"),
        ("支付方式", "微信 现金 储值"),
        ("Fulfillment Status", "fulfilled unfulfilled partial"),
        ("Status", "Shipped Delivered Completed"),
        ("Weather", "sun rain fog"),
    ],
)
def test_a_column_that_only_describes_a_sale_is_no_question(read, header, values):
    rows = [f"@{number},{-5 if number == 7 else 10},{values.split()[number % 3]}" for number in range(12)]
    assert total(read(f"time,order,amount,{header}", *rows)) == 105


@pytest.mark.parametrize(
    ("header", "paid", "other"), [("status", "Paid", "Cancelled"), ("cancelled", "No", "Yes")]
)
def test_mapping_the_column_or_saying_that_there_is_none_is_an_answer(read, header, paid, other):
    rows = (f"time,amount,{header}", f"@5,{paid}", f"@7,{other}")
    with pytest.raises(Unsorted):
        read(*rows)
    assert [total(read(*rows, columns={header: each})) for each in (header, "")] == [5, 12]


def test_a_statement_whose_description_tells_of_a_payout_is_asked_about(read):
    rows = ("time,description,amount", "@Card sale 1,50", "@Card sale 2,30", "@Mug back,-5")
    assert total(read(*rows)) == 75
    with pytest.raises(Unsorted, match="--skip 'description=Payout to bank'"):
        read(*rows, "@Payout to bank,-60")
    assert total(read(*rows, "@Payout to bank,-60", skip=(("description", "Payout to bank"),))) == 75


def test_a_status_that_is_called_a_refund_may_mark_the_sale_itself(read):
    rows, refund = ("time,amount,Status", "@100,paid", "@40,Zurück"), (("Status", "Zurück"),)
    with pytest.raises(Unclear, match="--refund-rows"):
        read(*rows, refund=refund)
    assert [total(read(*rows, refund=refund, refund_rows=each)) for each in ("undone", "returned")] == [
        100,
        60,
    ]
    rows = ("time,amount,refunded amount,Status", "@100,20,paid", "@40,40,Zurück")
    assert total(read(*rows, refund=refund, columns={"amount": "amount", "refund": "refunded amount"})) == 80
    unused = read(*rows[:2], columns={"amount": "amount"})
    assert "--map 'refund=refunded amount'" in unused.remarks[0]


def test_a_header_that_says_utc_makes_its_times_instants(read):
    rows = ("Created date (UTC),amount", "2026-03-14 02:00:00,1")
    with pytest.raises(Unclear, match="--time-zone"):
        read(*rows)
    assert booked(read(*rows, time_zone="America/Los_Angeles")) == [("13 19:00", 1)]


def test_a_mistyped_answer_is_refused_or_asked_again(read):
    rows = ("time,amount,Status", "@10,Cobrada", "@20,Anulada")
    with pytest.raises(Problem, match="never holds 'Cobarda'"):
        read(*rows, only=(("Status", "Cobarda"),))
    with pytest.raises(Unsorted):
        read(*rows, skip=(("Status", "Anluada"),))
    with pytest.raises(Problem, match="has no column 'Estado'"):
        read(*rows, skip=(("Estado", "Anulada"),))


def test_a_file_in_which_nothing_counts_says_why(read):
    with pytest.raises(Problem, match=r"unpaid, having no time \(2 rows, 30.00\)"):
        read("time,amount", ",10", ",20")


def test_footers_are_neither_rejected_nor_unpaid(read):
    orders = read("time,store,amount", "@A,10", "@B,20", ",Total,30", "", ",Exported by the till,")
    assert left_out(orders) == {"total": (1, 30), "note": (1, 0)}


def test_a_row_that_its_status_calls_paid_needs_no_time_paid(read):
    orders = read(
        "paid at,created at,amount,status",
        "2026-03-14 10:00,2026-03-14 09:00,10,paid",
        ",2026-03-14 11:00,20,paid",
        ",2026-03-14 12:00,40,pending",
    )
    assert booked(orders) == [("14 10:00", 10), ("14 11:00", 20)]
    assert left_out(orders) == {"unpaid": (1, 40)}


def test_a_refund_is_booked_once_at_its_own_time(read):
    header, money = "paid at,order,amount,refund,refunded at", {"amount": "amount", "refund": "refund"}
    sale = "2026-03-13 10:00,1,100,30,2026-03-14 09:00"
    expected = [("13 10:00", 100), ("14 09:00", -30)]
    assert booked(read(header, sale, columns=money)) == expected
    assert booked(read(header, sale, "2026-03-14 09:00,1,-30,,", columns=money)) == expected


def test_an_orders_own_row_does_not_double_its_lines(read):
    orders = read("time,order,sku,amount", "@1,,30", "@1,A,10", "@1,B,20", "@2,,5", "@2,A,5")
    assert (by_product(orders), left_out(orders)) == ({"A": 15, "B": 20}, {"order_total": (2, 35)})


def test_a_total_on_the_first_line_is_shared_and_shipping_goes_to_no_product(read):
    rows = ["@1,A,1,10,55", ",1,B,2,20,", "@2,A,1,10,27", ",2,B,1,20,"]
    orders = read("time,order,sku,quantity,price,amount", *rows)
    assert by_product(orders) == {"A": 19, "B": 58, "(no product)": 5}
    assert (orders.rows.counted, orders.rows.left_out) == (4, [])


def test_instants_are_put_in_the_zone_and_asked_about_only_where_they_would_move(read):
    mixed = ("time,amount", "2026-03-13T23:30:00Z,1", "2026-03-14T07:30:00+08:00,2")
    with pytest.raises(Unclear, match="--time-zone"):
        read(*mixed)
    assert booked(read(*mixed, time_zone="Asia/Shanghai")) == [("14 07:30", 1), ("14 07:30", 2)]
    own = ("time,amount", "2026-03-28 23:30:00 +0100,1", "2026-03-29 23:30:00 +0200,2")
    assert booked(read(*own)) == [("28 23:30", 1), ("29 23:30", 2)]
    assert booked(read("time,amount", "2026-03-13 23:30,1", time_zone="Asia/Shanghai")) == [("13 23:30", 1)]
    with pytest.raises(Problem, match="not a time zone"):
        read(*mixed, time_zone="Peking")


def test_instants_in_parquet_are_not_taken_for_the_wall_clock(tmp_path):
    path = tmp_path / "orders.parquet"
    pd.DataFrame({"time": [datetime(2026, 3, 13, 23, 30, tzinfo=UTC)], "amount": [1]}).to_parquet(path)
    with pytest.raises(Unclear, match="--time-zone"):
        read_order_files([path], FileOptions(), Rejects())
    assert booked(read_order_files([path], FileOptions(time_zone="Asia/Shanghai"), Rejects())) == [
        ("14 07:30", 1)
    ]


@pytest.mark.parametrize(
    ("encoding", "header"), [("cp932", "日時,売上"), ("cp949", "일시,금액"), ("cp1251", "Дата,Сумма")]
)
def test_a_refusal_of_garbled_headers_names_the_encoding_option(tmp_path, encoding, header):
    (path := tmp_path / "orders.csv").write_bytes(f"{header}\n2026-03-14 10:00,5\n".encode(encoding))
    with pytest.raises(Problem, match="--encoding"):
        read_order_files([path], FileOptions(), Rejects())
    options = FileOptions(dict(zip(("time", "amount"), header.split(","), strict=True)), encoding=encoding)
    assert total(read_order_files([path], options, Rejects())) == 5


def test_a_refusal_of_unreadable_amounts_names_the_encoding_option(tmp_path):
    (path := tmp_path / "orders.csv").write_bytes("time,amount\n2026-03-14 10:00,5 дин.\n".encode("cp1251"))
    with pytest.raises(Problem, match="--encoding"):
        read_order_files([path], FileOptions(), Rejects())


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        (
            "订单编号,买家应付货款,买家实际支付金额,订单状态,订单创建时间,订单付款时间",
            ["1,50,45,交易成功,2026-03-14 09:00,2026-03-14 09:05", "2,70,0,交易关闭,2026-03-14 09:00,"],
            ("Tmall", 45),
        ),
        (
            "订单号,商品ID,订购数量,下单时间,京东价,结算金额,订单状态,付款确认时间",
            [
                "1,A,1,2026-03-14 09:00,10,28,完成,2026-03-14 09:05",
                "1,B,1,2026-03-14 09:00,20,28,完成,2026-03-14 09:05",
                "2,A,1,2026-03-14 09:00,10,10,(删除)等待出库,2026-03-14 09:05",
            ],
            ("JD", 28),
        ),
        (
            "主订单编号,子订单编号,选购商品,订单应付金额,支付完成时间,订单状态,售后状态",
            [
                "1,11,茶,30,2026-03-14 09:00,已完成,-",
                "1,12,杯,30,2026-03-14 09:00,已完成,-",
                "2,21,茶,9,,已关闭,-",
            ],
            ("Douyin", 60),
        ),
        (
            "交易时间,微信订单号,交易状态,货币种类,应结订单金额,退款金额,订单金额,申请退款金额",
            [
                "`2026-03-14 09:00:00,`1,`SUCCESS,`CNY,`50.00,`0.00,`50.00,`0.00",
                "`2026-03-14 10:00:00,`1,`REFUND,`CNY,`0.00,`20.00,`0.00,`20.00",
                "总交易单数,应结订单总金额,退款总金额",
                "`2,`50.00,`20.00",
            ],
            ("WeChat Pay", 30),
        ),
    ],
)
def test_chinese_platforms_open_by_their_profiles(tmp_path, header, rows, expected):
    (path := tmp_path / "orders.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    orders = read_order_files([path], FileOptions(), rejects := Rejects())
    assert (orders.profile, total(orders), rejects.count) == (*expected, 0)


@given(st.lists(st.tuples(st.integers(1, 99999), st.sampled_from(["Ka", "Ru", "Po", "bad"])), max_size=30))
def test_every_row_and_all_its_money_is_accounted_for(read, rows):
    rows = [(1, "Ka"), *rows]
    lines = [
        f"@{number},{'x' if kind == 'bad' else cents / 100},{kind}"
        for number, (cents, kind) in enumerate(rows)
    ]
    meanings = {
        ("Status", "Ka"): "sale",
        ("Status", "bad"): "sale",
        ("Status", "Ru"): "refund",
        ("Status", "Po"): "neither",
    }
    orders = read(
        "time,order,amount,Status", *lines, **vars(FileOptions(refund_rows="returned").sorted_as(meanings))
    )

    def of(wanted):
        amounts = [Decimal(cents) / 100 for cents, kind in rows if kind == wanted]
        return len(amounts), sum(amounts)

    assert (orders.rows.read, orders.rows.counted) == (len(rows), of("Ka")[0] + of("Ru")[0])
    assert to_decimal(orders.rows.amount) == total(orders) == of("Ka")[1] - of("Ru")[1]
    expected = {"Status=Po": of("Po"), "unreadable": (of("bad")[0], 0)}
    assert left_out(orders) == {reason: each for reason, each in expected.items() if each[0]}
