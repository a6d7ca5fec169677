import csv
import io
from datetime import datetime
from decimal import Decimal

import pytest

from datasource.problem import Problem
from datasource.rejects import Rejects
from indicators.money import to_decimal
from pipeline.files.options import FileOptions
from pipeline.files.order_file import read_order_files

ROWS = [
    (datetime(2026, 3, 14, 9, 5), "007", "A1", Decimal("1234.5")),
    (datetime(2026, 3, 14, 13, 30), "Zürich Nord", "A2", Decimal("20")),
    (datetime(2026, 3, 2, 0, 10), "Genève Rive", "A3", Decimal("-5.25")),
]


def saved(
    time="%Y-%m-%d %H:%M:%S",
    amount=str,
    separator=",",
    header=("time", "store", "order", "amount"),
    above="",
    below="",
    newline="\n",
):
    text = io.StringIO()
    rows = [(paid.strftime(time), store, order, amount(value)) for paid, store, order, value in ROWS]
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows([header, *rows])
    return above + text.getvalue() + below


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        path = tmp_path / "orders.csv"
        path.write_bytes(text.encode(saved_as))
        read.rejects = Rejects()
        return read_order_files([path], FileOptions(**options), read.rejects)

    return read


def european(value):
    return f"{value:,.2f} €".translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (saved(), "utf-8"),
        (saved(newline="\r\n"), "utf-8-sig"),
        (saved(separator="\t"), "utf-16"),
        (saved(separator=";", amount=european, time="%d.%m.%Y %H:%M"), "utf-8"),
        (
            saved(
                time="%m/%d/%y %I:%M %p", amount=lambda value: f"(${-value})" if value < 0 else f"${value:,}"
            ),
            "utf-8",
        ),
        (saved(separator=";", amount=european), "cp1252"),
        (saved(below="2026-03-14,Total,,1249.25\n"), "utf-8"),
        (saved(time="%d %b %Y %H:%M"), "utf-8"),
        (saved(time="%Y年%m月%d日 %H:%M"), "utf-8"),
        (saved(time="%Y-%m-%dT%H:%M:%S.000+02:00"), "utf-8"),
        (saved(header=(" Time", "STORE ", "Order_ID", "Amount")), "utf-8"),
        (saved(above="Sales export,,,\n\n", below=",,,\n\n,Total,,1249.25\n"), "utf-8"),
    ],
    ids=range(12),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, text, encoding):
    lines = read(text, encoding).lines
    assert [
        (line.paid_at, line.store_id, line.order_id, to_decimal(line.amount)) for line in lines.itertuples()
    ] == ROWS
    assert read.rejects.count == 0


@pytest.mark.parametrize(
    ("text", "options", "named"),
    [
        ("time,amount\n01/02/2026 10:00,5\n", {}, "--date-order"),
        ("time,amount\n13/02/2026 10:00,5\n02/13/2026 10:00,5\n", {}, "13/02/2026"),
        ("time;amount\n2026-01-02 10:00;1.234\n", {}, "--decimal"),
        ("time,amount,total\n2026-01-02 10:00,5,6\n", {}, "--map amount=amount or --map amount=total"),
        ("time,amount,refund\n2026-01-02 10:00,5,1\n", {}, "--map refund=refund"),
        (
            "time,amount,amount\n2026-01-02 10:00,5,1\n",
            {"columns": {"amount": "amount"}},
            "2 columns called 'amount'",
        ),
        ("time,amount,member\n2026-01-02 10:00,5,No\n", {}, "--member-value"),
        ("time,amount,member\n2026-01-02 10:00,5,Gold\n", {"member_value": "Glod"}, "never holds 'Glod'"),
        ("time,cost\n2026-01-02 10:00,5\n", {}, "--map amount=COLUMN"),
        ("time,amount\n2026-01-02 10:00,5\n", {"columns": {"store": "Shop"}}, "no column 'Shop'"),
        ("time,amount\nsoon,5\n", {}, "time is not a time: 'soon'"),
        ("", {}, "is empty"),
        ('time,amount,note\n2026-01-02,5,"12 inch\n2026-01-02,6,\n', {}, "row 2 has a quotation mark"),
        ("time,amount\n2026-01-02,$5\n2026-01-02,€6\n", {"encoding": "utf-8"}, "mixes currencies"),
        ("time,amount\n2162-01-02,5\n", {}, "later than tomorrow"),
    ],
)
def test_an_unclear_file_is_refused_by_name(read, text, options, named):
    with pytest.raises(Problem, match=named):
        read(text, **options)


def test_options_settle_what_the_file_cannot(read):
    (line,) = read(
        "time;amount\n01/02/2026 10:00;1.234\n", date_order="dmy", decimal_mark=","
    ).lines.itertuples()
    assert (line.paid_at, line.amount) == (datetime(2026, 2, 1, 10), 12_340_000)


def test_bad_rows_are_counted_and_unpaid_rows_left_out(read):
    text = (
        "time,amount\n2026-01-02 10:00,5\n2026-01-02 10:00,5\n,9\n2026-02-30 10:00,1\n2026-01-02 "
        "10:00,x\n2026-01-02 10:00,1,200\n"
    )
    orders = read(text)
    assert (orders.lines["amount"].tolist(), orders.unpaid) == ([50_000, 50_000], 1)
    assert sorted(sample.source for sample in read.rejects.samples()) == [
        f"orders.csv row {row}" for row in (5, 6, 7)
    ]


def test_quantity_times_price_rounds_half_up_and_a_refund_column_adds_a_line(read):
    columns = {"quantity": "kg", "price": "each", "refund": "back"}
    lines = read(
        "time,kg,each,back,total\n2026-01-02 10:00,0.125,0.01,,7\n2026-01-02 11:00,1,3,2,7\n", columns=columns
    ).lines
    assert lines["amount"].tolist() == [13, 30_000, -20_000]


def test_a_store_that_is_really_called_total_still_counts(read):
    assert len(read("time,store,amount\n2026-01-02,Shell,5\n2026-01-02,Total,7\n").lines) == 2
