import json
from pathlib import Path

import pytest

from tests.support.processes import report, salesdeck

PUBLIC = Path(__file__).parents[3] / "shared" / "data" / "orders"
CASES = json.loads((PUBLIC / "expected.json").read_text(encoding="utf-8")) if PUBLIC.exists() else []
ORDERS = """time,store,region,channel,order,amount,member
2026-03-14 09:59:59,A,East,shop,1,10,m1
2026-03-14 10:00:01,A,East,shop,1,5.5,m1
2026-03-14 10:30:00,B,West,web,1,20,
2026-03-14 11:00:00,B,West,web,2,-4,
2026-03-13 11:00:00,B,West,web,1,99,
"""


@pytest.mark.skipif(not CASES, reason="The public order exports are not beside this checkout.")
@pytest.mark.parametrize("case", CASES or [None], ids=lambda case: case and case["files"])
@pytest.mark.parametrize("is_mapped", [True, False])
def test_public_exports_give_their_known_figures(case, is_mapped):
    files, arguments = [PUBLIC / case["files"].removesuffix("/*.csv")], case["args"] * is_mapped
    got = report(*files, *arguments, "--day", case["day"])
    assert (got["day"], got["route"], got["state"], got["rejected"]) == (case["day"], "file", "closed", 0)
    for figure in ("net", "sales", "refunds", "orders", "member_sales"):
        assert got["total"][figure] == case.get(figure)
    assert [[store["id"], store["net"]] for store in got["stores"][:3]] == case["top"]
    assert max(got["hours"], key=lambda hour: float(hour["net"]))["hour"] == case["peak_hour"]


@pytest.fixture
def orders(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text(ORDERS)
    return path


def test_the_json_report_of_a_files_last_day(orders):
    unjudged = dict.fromkeys(("flag", "since", "gap", "expected", "handled")) | {"standing": "not_judged"}
    lacking = dict.fromkeys(("amount", "compared_amount", "change", "like_for_like")) | {
        "reason": "no_figures",
        "missing_days": [],
        "trading_days": None,
    }
    got = report(orders)
    assert got.pop("comparisons")[::2] == [
        {"with": "last_week", **dict.fromkeys(("day", "from", "to"), "2026-03-07"), **lacking},
        {"with": "last_year", **dict.fromkeys(("day", "from", "to"), "2025-03-15"), **lacking},
    ]
    assert got == {
        "day": "2026-03-14",
        "period": {"kind": "day", "from": "2026-03-14", "to": "2026-03-14"},
        "days": [{"day": "2026-03-14", "net": "31.5"}],
        "currency": None,
        "missing_days": [],
        "days_off": [],
        "caveats": [],
        "events": [],
        "rewound": False,
        "as_of": "2026-03-15T00:00:00",
        "route": "file",
        "state": "closed",
        "pinned": None,
        "rejected": 0,
        "rows": {"read": 5, "counted": 5, "left_out": {}, "amounts": {"counted": "130.5", "left_out": {}}},
        "history_as_of": None,
        "partial": [],
        "disputed": False,
        "doubts": [],
        "checked": None,
        "stale_parts": [],
        "step": None,
        "total": {
            "net": "31.5",
            "sales": "35.5",
            "refunds": "4",
            "orders": 2,
            "member_sales": "15.5",
            "new_member_sales": None,
        },
        "channels": [
            {
                "id": "web",
                "name": "web",
                "group": "other",
                "net": "16",
                "change": round(16 / 99 - 1, 6),
                "target": None,
            },
            {"id": "shop", "name": "shop", "group": "other", "net": "15.5", "change": None, "target": None},
        ],
        "stores": [
            {"rank": 1, "id": "B", "name": "B", "net": "16", "orders": 1, **unjudged},
            {"rank": 2, "id": "A", "name": "A", "net": "15.5", "orders": 1, **unjudged},
        ],
        "hours": [
            {"hour": hour, "net": {9: "10", 10: "25.5", 11: "-4"}.get(hour, "0")} for hour in range(24)
        ],
        "projection": None,
        "provisional": False,
        "target": None,
        "campaign": None,
        "incidents": [],
    }


@pytest.mark.parametrize(
    ("arguments", "net", "hours"),
    [
        (["--at", "10:30"], "15.5", 11),
        (["--at", "11:00"], "35.5", 11),
        (["--region", "West"], "16", 24),
        (["--channel", "shop"], "15.5", 24),
        (["--day", "2026-03-13"], "99", 24),
    ],
)
def test_a_file_can_be_cut_by_time_region_channel_and_day(orders, arguments, net, hours):
    got = report(orders, *arguments)
    assert (got["total"]["net"], len(got["hours"])) == (net, hours)


def test_the_text_report_keeps_escape_sequences_from_the_terminal(orders):
    orders.write_text(ORDERS.replace(",A,", ",A\x1b[2J,"))
    text = salesdeck("report", orders, "--currency", "GBP").stdout
    assert "£31.50" in text
    assert "A [2J" in text


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        (["--region", "Wset"], 1, "no region 'Wset': the regions are East, West"),
        (["--day", "2026-04-01"], 1, "the orders run from 2026-03-13 to 2026-03-14"),
        (["missing.csv"], 1, "missing.csv"),
        (["--map", "amount"], 2, "FIELD=COLUMN"),
        (["--config", "x.toml"], 1, "Cannot read the settings file x.toml"),
        (["--measure", "visits"], 1, "There is no measure 'visits'"),
        (["--where", "colour=red"], 1, "Stores have no attribute 'colour'"),
    ],
)
def test_a_wrong_argument_is_named(orders, arguments, status, named):
    done = salesdeck("report", orders, *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert named in done.stderr


def test_the_report_never_overwrites_its_input(orders):
    assert salesdeck("report", orders, "--output", orders).returncode == 2
    assert orders.read_text() == ORDERS


def test_a_folder_with_a_store_list_and_targets_as_a_spreadsheet_saved_them(orders):
    orders.write_text(ORDERS.replace(",A,", ",007,"))
    (orders.parent / "stores.csv").write_bytes(
        "门店清单\n\n门店编号;门店名称;大区;纬度\n7;西湖店;华东;30,25\n".encode("gb18030")
    )
    (orders.parent / "Targets.csv").write_text(
        'Date,Store,Target (USD)\n14/03/2026,西湖店,"$1,000.00"\n14/03/2026,B,$50\nTotal,,"$1,050.00"\n',
        "utf-8",
    )
    (orders.parent / "~$orders.xlsx").write_text("a lock")
    got = report(orders.parent, "--region", "华东")
    assert [(each["id"], each["name"], each["net"]) for each in got["stores"]] == [("007", "西湖店", "15.5")]
    assert (got["target"]["amount"], got["rejected"]) == ("1000", 0)


@pytest.mark.parametrize(
    ("header", "clock", "more", "expected"),
    [
        ("Date,Time", "22:00", "", "50"),
        ("Paid Date,Paid Time", "22:00", "", "50"),
        ("Date,Time (UTC)", "22:00", "--map time=Time(UTC) --time-zone America/Chicago", "50"),
        ("Date,Time", "22:00", "--skip Time=", "10"),
        ("Order Date,Paid Time", "22:00", "", "10"),
        ("Date,Time", "2026-05-04 22:00", "--map date=Date", "10"),
    ],
)
def test_a_date_beside_a_blank_time_is_a_sale_on_that_day(orders, tmp_path, header, clock, more, expected):
    orders.write_text(f"{header},Amount\n2026-05-04,{clock},10\n2026-05-04,,40\n,,80\n")
    (config := tmp_path / "s.toml").write_text("[business]\ncutoff_hour = 4\n")
    got = report(orders, "--config", config, *more.split())
    assert (got["day"], got["total"]["net"]) == ("2026-05-04", expected)
