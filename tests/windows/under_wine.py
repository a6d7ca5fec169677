"""The product on Windows Python. `./dev windows` runs this, outside CI."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage

from tests.support.feeder import Feeder
from tests.support.processes import eventually

pytestmark = pytest.mark.timeout(1500)

HOME, ROOT = Path(os.environ["SALESDECK_TEST_WINE"]), Path(__file__).parents[2]
ORDERS = "付款时间,门店,金额\n2026-03-14 09:00,上海南京西路,10.5\n2026-03-14 10:00,杭州湖滨,20\n"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def start(*arguments, **streams):
    """Wine's C library needs its streams to be pipes."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "QT_"))
    }
    environment |= {
        "PYTHONPATH": ";".join(map(windows_path, (ROOT, HOME / "site"))),
        "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
        # Qt's own Windows plugin needs WinRT classes that Wine 8 lacks. Wine drops QT_ names with no prefix.
        "WINEQT_QPA_PLATFORM": "offscreen",
    }
    words = [windows_path(each) if isinstance(each, Path) else each for each in arguments]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
    return subprocess.Popen(
        ["wine", HOME / "python" / "python.exe", *words],
        env=environment,
        cwd=ROOT,
        encoding="utf-8",
        errors="replace",
        **pipes,
    )


def salesdeck(*arguments):
    with start("-m", "app", *arguments) as process:
        out, errors = process.communicate(timeout=240)
    assert not process.returncode, errors
    return out, errors


def test_a_chinese_file_is_reported_and_exported(tmp_path):
    (orders := tmp_path / "订单.csv").write_text(ORDERS, encoding="gbk")
    out, errors = salesdeck("report", orders, "--format", "json")
    assert [(each["name"], each["net"]) for each in json.loads(out)["stores"]] == [
        ("杭州湖滨", "20"),
        ("上海南京西路", "10.5"),
    ]
    assert "付款时间" in errors
    for name in ("stores.png", "stores.pdf"):
        salesdeck("report", orders, "--language", "zh", "--page", "stores", "--output", tmp_path / name)
    assert QImage(str(tmp_path / "stores.png")).width() == 1600
    # A character that no font has is not in the text.
    assert "上海" in PdfReader(tmp_path / "stores.pdf").pages[1].extract_text()


def test_the_demo_is_drawn(tmp_path):
    salesdeck("demo", "--screenshot", tmp_path / "demo.png")
    assert QImage(str(tmp_path / "demo.png")).width() == 1366


def test_kafka_and_mariadb_are_read_and_the_supervised_wall_reports_in(site):
    site.create_schema()
    feeder = Feeder(site)
    feeder.put(["stream", "tables"], "A", "100")
    feeder.flush()
    patient = {"failover": {"stale_after": 30}}
    for route, changes in (("stream", {"database": None}), ("tables", {"kafka": None})):
        found = json.loads(
            salesdeck("report", "--config", site.config(patient | changes), "--format", "json")[0]
        )
        assert (found["route"], found["total"]["net"]) == (route, "100")
    with start(
        "-m", "app", "show", "--wall", "--config", site.config(patient), stderr=subprocess.STDOUT
    ) as wall:
        try:
            eventually(
                lambda: site.sql("SELECT is_wall, state, total FROM board_screen") == ((1, "live", 10**6),),
                60,
            )
        finally:
            wall.kill()
            time.sleep(3)


def test_the_tests_that_need_no_server_pass():
    folders = ("tests/indicators", "tests/datasource", "tests/details", "tests/widgets", "tests/app")
    chosen = os.environ.get("SALESDECK_TEST_FOLDERS", "").split() or folders
    with start(
        "-m", "pytest", "--quick", "-q", "-n0", "--tb=short", "-p", "no:cacheprovider", *chosen
    ) as process:
        out, _errors = process.communicate()
    assert not process.returncode, out[-6000:]
