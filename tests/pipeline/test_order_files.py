import csv
import io
import random
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from datasource.decode.rejects import Rejects
from datasource.decode.rows import ABSENT
from datasource.files.orders.lines import wall_of
from datasource.files.orders.order_file import read_order_files
from datasource.files.orders.repeats import combined
from datasource.files.tables import text_table
from datasource.files.tables.numbers import as_decimals, as_units
from datasource.files.tables.options import FileOptions, Unclear
from datasource.problem import Problem
from indicators.model.money import to_decimal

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


SALES = [(paid, store, amount) for paid, store, _order, amount in ROWS]


def listed(orders):
    lines = orders.lines
    return [
        (wall_of(paid), lines.store_ids[store], to_decimal(amount))
        for paid, store, amount in zip(lines.paid_at, lines.store, lines.amount, strict=True)
    ]


def total(orders):
    return to_decimal(orders.lines.amount.sum())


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
        (saved(newline="\r"), "utf-8"),
        (saved(separator="|", above="sep=|\n"), "utf-8"),
        (saved(time="%a, %b %d, %Y %I:%M:%S %p"), "utf-8"),
        (saved(time="%Y%m%d%H%M%S"), "utf-8"),
        (saved(time="%d.%m.%Y %H.%M", amount=lambda value: f"CHF {value:,}".replace(",", "'")), "utf-8"),
        (saved(header=("付款时间", "门店编号", "订单号", "实付金额（元）"), amount="￥{}".format), "gb18030"),
        (saved().replace("007", '="007"') + saved().splitlines()[0], "utf-8"),
        (saved(above="Shop,Zürich,from,March\nby,Anna,page,1\n"), "utf-8"),
    ],
    ids=range(20),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, text, encoding):
    assert listed(read(text, encoding)) == SALES
    assert read.rejects.count == 0


@pytest.mark.parametrize(
    ("text", "options", "named"),
    [
        ("time,amount\n01/02/2026 10:00,5\n", {}, "--date-order"),
        ("time,amount\n13/02/2026 10:00,5\n02/13/2026 10:00,5\n", {}, "13/02/2026"),
        ("time;amount\n2026-01-02 10:00;1.234\n", {}, "--decimal"),
        ("time,amount,total\n2026-01-02 10:00,5,6\n", {}, "--map amount=amount, or --map amount=total"),
        ("time,amount,refund\n2026-01-02 10:00,5,1\n", {}, "--map refund=refund"),
        (
            "time,amount,amount\n2026-01-02 10:00,5,1\n",
            {"columns": {"amount": "amount"}},
            "2 columns called 'amount'",
        ),
        ("time,amount,customer type\n2026-01-02 10:00,5,Trade\n", {}, "--member-value Trade"),
        ("time,order,amount\n2026-01-02,1.23457E+17,5\n", {}, "a spreadsheet has rounded"),
        ("time,amount,currency\n2026-01-02,5,USD\n2026-01-02,5,EUR\n", {}, "mixes currencies"),
        ("time,amount\n2026-01-02,5 USD\n2026-01-02,5 EUR\n", {}, "mixes currencies"),
        ("time,amount\n10:00,5\n", {}, "--map date=COLUMN"),
        ("time,amount" + ",x" * 1000, {}, "limit of 1,000 columns"),
        ("time,amount\n" + "x" * 2_000_000, {}, "limit of 1 MB"),
        ("time,amount,member\n2026-01-02 10:00,5,Gold\n", {"member_value": "Glod"}, "never holds 'Glod'"),
        ("time,cost\n2026-01-02 10:00,5\n", {}, "--map amount=COLUMN"),
        ("time,amount\n2026-01-02 10:00,5\n", {"columns": {"store": "Shop"}}, "no column 'Shop'"),
        ("time,amount\nsoon,5\n", {}, "time is not a time: 'soon'"),
        ("", {}, "is empty"),
        ('time,amount,note\n2026-01-02,5,"12 inch\n2026-01-02,6,\n', {}, "row 2 has a quotation mark"),
        ("time,amount\n2026-01-02,$5\n2026-01-02,€6\n", {"encoding": "utf-8"}, "mixes currencies"),
        ("time,amount\n2162-01-02,5\n", {}, "later than tomorrow"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unclear_file_is_refused_by_name(read, text, options, named):
    with pytest.raises(Problem, match=named):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "totals"),
    [
        ("time;amount\n2026-01-02;1.234\n", ["1.234", "1234"]),
        ("time,total,paid,refund\n2026-01-02,10,8,3\n", ["10", "7", "8", "5"]),
        ("time,qty,price,discount\n2026-01-02,2,5,1\n", ["10", "9"]),
        ("time,order,item,total\n2026-01-02,1,a,30\n2026-01-02,1,b,30\n2026-01-02,2,a,5\n", ["35", "65"]),
        ("time,qty,price,discount\n2026-01-02,2,100,0.1\n", ["200", "199.9", "180"]),
        ("time,amount,type\n2026-01-02,50,Sale\n2026-01-02,20,Refund\n", ["30", "50", "70"]),
        ("time,store,receipt,amount\n2026-01-02,A,1,10\n,,,20\n2026-01-02,B,2,30\n,,,45\n", ["105", "40"]),
        ("date,time,amount\n2026-01-02,10:00,10\n2026-01-02,11:00,25\n2026-01-02,,35\n", ["35", "70"]),
        ("date,time,amount\n2026-01-02,,35\n2026-01-02,10:00,10\n2026-01-02,11:00,25\n", ["35", "70"]),
        (
            "date,store,sales\n" + "2026-01-02,A,10\n2026-01-02,B,25\n" * 3 + "2026-01-02,,105\n",
            ["105", "210"],
        ),
    ],
)
def test_each_answer_to_a_question_gives_its_own_figure(read, text, totals):
    with pytest.raises(Unclear) as asked:
        read(text)
    answers = [vars(FileOptions().answered(each)) for each in asked.value.choices]
    assert [total(read(text, **each)) for each in answers] == list(map(Decimal, totals))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("time,order,qty,price,total\n2026-01-02,1,1,10,30\n2026-01-02,1,2,10,30\n", 30),
        ("time,order,qty,price,total\n2026-01-02,1,1,30,30\n2026-01-02,1,1,30,30\n", 60),
        ("time,order,total\n2026-01-02,1,30\n2026-01-02,1,\n", 30),
        ("date,store,sales\n2026-01-02,A,10\n2026-01-02,B,20\n2026-01-02,All stores,30\n", 30),
        ("date,time,实付金额(分)\n2026-01-02,10.30,15000\n", 150),
        ("date,销售额（万元）\n2026-01-02,3.5\n", 35_000),
        ("time,till,receipt,amount\n2026-01-02,1,1,10\n2026-01-02,2,1,10\n", 20),
    ],
)
def test_what_the_other_columns_settle_is_not_asked(read, text, expected):
    assert (total(read(text)), read.rejects.count) == (expected, 0)


def test_files_that_overlap_or_spell_a_store_in_two_ways_are_asked_about(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    paths[0].write_text(
        "time,store,order,amount\n2026-01-02,007,1,5\n2026-01-03,007,2,6\n2026-01-03,007,2,1\n"
    )
    paths[1].write_text("time,store,order,amount\n2026-01-03,7,2,6\n2026-01-03,7,2,1\n2026-01-04,7,3,8\n")
    options = FileOptions()
    for named in ("--leading-zeros ignore", "--overlap once"):
        with pytest.raises(Unclear, match=named) as asked:
            read_order_files(paths, options, Rejects())
        options = options.answered(asked.value.choices[0])
    orders = read_order_files(paths, options, Rejects())
    assert ({store for _, store, _ in listed(orders)}, total(orders)) == ({"007"}, 20)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_cells_read_like_text(tmp_path, suffix):
    frame, path = pd.DataFrame(ROWS, columns=["time", "store", "order", "amount"]), tmp_path / f"o.{suffix}"
    frame = frame.assign(
        date=frame["time"].dt.date, time=frame["time"].dt.time, amount=frame["amount"].astype(float)
    )
    frame.to_parquet(path) if suffix == "parquet" else frame.to_excel(
        path, startrow=2, startcol=1, index=False
    )
    assert listed(read_order_files([path], FileOptions(), Rejects())) == SALES


def test_a_workbook_with_merged_cells_and_several_sheets(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "o.xlsx"
    book.active.append(["Notes on this export"])
    for month in (1, 2):
        sheet = book.create_sheet(f"M{month}")
        for row in (
            ["date", "store", "item", "amount"],
            [datetime(2026, month, 5), "A", "x", 10 * month],
            [None, None, "y", None],
            [None, None, "z", 1],
        ):
            sheet.append(row)
        for merged in ("A2:A4", "B2:B4", "D2:D3"):
            sheet.merge_cells(merged)
    book.save(path)
    with pytest.raises(Unclear) as asked:
        read_order_files([path], FileOptions(), Rejects())
    read = [read_order_files([path], FileOptions().answered(each), Rejects()) for each in asked.value.choices]
    assert ([total(each) for each in read], read[0].lines.store_ids) == ([11, 21, 32], ["A"])
    book["M1"]["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(Problem, match="limit of 30,000,000 cells"):
        read_order_files([path], FileOptions(), Rejects())


@given(
    st.lists(
        st.tuples(st.text('a ,"\n\r上', max_size=5), st.integers(1, 999), st.booleans()),
        min_size=1,
        max_size=12,
    ),
    st.integers(1, 80),
)
def test_quotes_and_short_rows_read_alike_wherever_a_block_ends(tmp_path_factory, rows, block):
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [
                ["time", "item", "amount", "note"],
                *(["2026-01-02", text, amount, text][: 3 + is_whole] for text, amount, is_whole in rows),
            ]
        )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_table, "_BLOCK_BYTES", block)
        orders = read_order_files([path], FileOptions(encoding="utf-8"), Rejects())
    assert [amount for *_, amount in listed(orders)] == [amount for _, amount, _ in rows]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@given(
    damage=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 4),
            st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"e99", b"-"]),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_damaged_file_is_read_or_refused_in_a_sentence(tmp_path_factory, suffix, damage):
    path = tmp_path_factory.getbasetemp() / f"damaged.{suffix}"
    getattr(pd.read_csv(io.StringIO(saved())), {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path)
    data = bytearray(path.read_bytes())
    for where, length, junk in damage:
        data[int(where * len(data)) : int(where * len(data)) + length] = junk
    path.write_bytes(data)
    try:
        assert len(read_order_files([path], FileOptions(), Rejects()).lines) > 0
    except Problem as problem:
        assert "damaged." in str(problem)


def test_utf_8_is_not_taken_for_chinese(read):
    assert read("time,store,amount\n2026-01-02,Vaë Rälî-Riçnöbä,5\n").lines.store_ids == ["Vaë Rälî-Riçnöbä"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_be_far_down_a_file(read, encoding):
    orders = read("time,store,amount\n" + "2026-01-02,A,5\n" * 20_000 + "2026-01-02,Zürich,5\n", encoding)
    assert (orders.first.encoding, orders.lines.store_ids) == (encoding, ["A", "Zürich"])


def test_quotes_inside_a_cell_do_not_slow_a_file_and_a_padded_cell_is_still_unquoted(read, monkeypatch):
    assert read('time,store,amount\n2026-01-02, "A",5\n').lines.store_ids == ["A"]
    monkeypatch.delattr(text_table._Body, "_irregular")
    assert read('time,store,amount\n"2026-01-02","A, ""B""","5"').lines.store_ids == ['A, "B"']


@given(
    st.from_regex(r"-?([0-9]{1,40}(\.[0-9]{0,40})?|\.[0-9]{1,40})([eE][-+]?[0-9]{1,2})?", fullmatch=True)
    | st.from_regex(r"-?(9{12}|[0-9]{1,14})\.[0-9]{0,8}(5|49{30})", fullmatch=True),
    st.sampled_from([Decimal(1), Decimal("0.01"), Decimal(10_000)]),
)
def test_any_number_is_rounded_as_exact_decimals_would_be(text, unit):
    with localcontext(prec=200):
        amount = Decimal(text) * unit
        right = int((amount * 10_000).to_integral_value(ROUND_HALF_UP)) if abs(amount) < 10**12 else ABSENT
    assert as_units(as_decimals(pa.array([text, None])), unit).tolist() == [right, ABSENT]


@given(st.lists(st.tuples(*[st.sampled_from([-(2**63), -1, 0, 1, 2**31, 2**62, 2**63 - 1])] * 3), min_size=1))
def test_keys_of_any_size_are_numbered_in_order_of_first_sight(keys):
    assert combined(*np.array(keys).T).tolist() == list(map(list(dict.fromkeys(keys)).index, keys))


def test_bad_rows_are_counted_and_unpaid_rows_left_out(read):
    text = (
        "time,amount\n2026-01-02 10:00,5\n2026-01-02 10:00,5\n,9\n2026-02-30 10:00,1\n2026-01-02 "
        "10:00,x\n2026-01-02 10:00,1,200\n"
    )
    orders = read(text)
    assert orders.lines.amount.tolist() == [50_000, 50_000]
    assert [(each.reason, each.rows) for each in orders.rows.left_out] == [("unreadable", 3), ("unpaid", 1)]
    assert sorted(sample.source for sample in read.rejects.samples()) == [
        f"orders.csv row {row}" for row in (5, 6, 7)
    ]


def test_quantity_times_price_rounds_half_up_and_a_refund_column_adds_a_line(read):
    columns = {"quantity": "kg", "price": "each", "refund": "back"}
    lines = read(
        "time,kg,each,back,total\n2026-01-02 10:00,0.125,0.01,,7\n2026-01-02 11:00,1,3,2,7\n", columns=columns
    ).lines
    assert lines.amount.tolist() == [13, 30_000, -20_000]


def test_a_price_in_ten_thousands_is_multiplied_before_it_is_rounded(read):
    orders = read("time,quantity,price (万元)\n2026-01-02,3,0.000000015\n2026-01-02,1e14,1e14\n")
    assert (orders.lines.amount.tolist(), read.rejects.count) == ([5], 1)


@pytest.mark.parametrize("seed", range(10))
def test_unlabelled_subtotals_are_told_from_sales_that_have_no_time(read, seed):
    chance, sales, with_sums, expected = random.Random(seed), [], [], 0
    for day, store in product(range(13, 18), "ABC"):
        amounts = [chance.randrange(100, 9000) for _line in range(chance.randint(4, 9))]
        times = [f"{9 + place}:30" for place in range(len(amounts))]
        if chance.random() < 0.3:
            times[chance.randrange(len(times))] = ""
        lines = [f"2026-01-{day},{time},{store},{each}" for time, each in zip(times, amounts, strict=True)]
        sales, expected = sales + lines, expected + sum(amounts)
        with_sums += [*lines, f"2026-01-{day},,{store},{sum(amounts)}"]
    plain, summed = ("\n".join(["date,time,store,amount", *each]) for each in (sales, with_sums))
    with pytest.raises(Unclear, match="--subtotals skip"):
        read(summed)
    assert total(read(summed, subtotals="skip")) == total(read(plain)) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["9:00,A,10", "10:00,A,25", ",A,35", "9:00,B,7", ",B,7"], 42),
        (["9:00,A,10", ",A,10", "9:00,B,7", ",B,7"], 17),
        # One subtotal, among many sales that have no time.
        (
            [f"{time},A,{50 + each}" for each in range(20) for time in ("9:00", "9:30", "")[: 2 + each % 2]]
            + ["9:00,B,60", "9:30,B,65", ",B,125"],
            2 * 1190 + 600 + 125,
        ),
    ],
)
def test_a_subtotal_of_one_line_or_a_lone_subtotal_is_left_out_too(read, lines, expected):
    text = "\n".join(["date,time,store,amount", *(f"2026-01-02,{each}" for each in lines)])
    with pytest.raises(Unclear, match="--subtotals skip"):
        read(text)
    assert total(read(text, subtotals="skip")) == expected


def test_a_store_that_is_really_called_total_still_counts(read):
    assert len(read("time,store,amount\n2026-01-02,Shell,5\n2026-01-02,Total,7\n").lines) == 2
