from tests.support.processes import report, salesdeck


def test_a_product_list_regroups_orders_though_a_spreadsheet_dropped_its_zeros(tmp_path):
    (tmp_path / "orders.csv").write_text(
        "time,sku,brand,amount\n2026-03-14 10:00,007,Old,5\n2026-03-14 10:00,8,Fen,3\n2026-03-14 10:00,,,1\n"
    )
    (tmp_path / "products.csv").write_text("SKU,Name,Brand\n7,Coat,Oku\n")
    got = report(tmp_path, "--page", "products")["products"]
    assert [(each["name"], each["amount"]) for each in got["brands"]] == [
        ("Oku", "5"),
        ("Fen", "3"),
        ("No brand", "1"),
    ]
    assert [each["name"] for each in got["top"]] == ["Coat", "8", "(blank)"]


def test_a_whole_orders_amount_is_never_credited_to_its_first_product(tmp_path):
    rows = "".join(f"2026-03-14 10:00,{order},{sku},{order + 10}\n" for order in range(9) for sku in "ab")
    (tmp_path / "o.csv").write_text(f"time,order,sku,order total\n{rows}")
    done = salesdeck("report", tmp_path / "o.csv", "--page", "products", "--amount-is", "order")
    assert done.returncode == 1
    assert "the amounts are of whole orders" in done.stderr


def test_a_yes_or_no_for_members_is_no_buyer_in_a_file_or_a_backfill(tmp_path, database_site):
    (tmp_path / "o.csv").write_text("time,member,amount\n2026-03-14 10:00,yes,5\n2026-03-14 10:00,no,3\n")
    assert "no column of members' ids" in salesdeck("report", tmp_path / "o.csv", "--page", "members").stderr
    database_site.create_schema()
    assert salesdeck("backfill", "--config", database_site.config(), tmp_path / "o.csv").returncode == 0
    assert database_site.sql("SELECT member_sales FROM store_hour") == ((5,),)
    assert database_site.sql("SELECT * FROM member_day") == ()


def test_lines_with_no_code_keep_their_own_brands(tmp_path):
    rows = ("A1,Gel,Aqua,100", ",,Aqua,500", ",,Nova,1", ",Serum,Aqua,20", ",Serum,Nova,70")
    (tmp_path / "o.csv").write_text(
        "time,sku,product,brand,amount\n" + "".join(f"2026-03-14 10:00,{each}\n" for each in rows)
    )
    got = report(tmp_path / "o.csv", "--page", "products")["products"]
    assert [(each["name"], each["amount"]) for each in got["brands"]] == [("Aqua", "620"), ("Nova", "71")]


def test_a_listed_brand_is_one_however_its_accent_was_saved(tmp_path):
    (orders := tmp_path / "orders.csv").write_text(
        "time,sku,amount\n2026-11-10 10:00,A,1\n2026-11-10 10:00,B,2\n"
    )
    (listed := tmp_path / "list.csv").write_text("sku,brand\nA,Caf\u00e9\nB,Cafe\u0301\n", "utf-8")
    got = report(orders, "--products", listed, "--page", "products")["products"]
    assert [(each["name"], each["amount"]) for each in got["brands"]] == [("Caf\u00e9", "3")]
