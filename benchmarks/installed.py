"""Runs installed programs, outside the checkout, on real servers: `./dev bench installed FOLDER PROGRAM…`.

Their pictures are left in the folder, to be looked at.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import xlsxwriter

from benchmarks.servers import evening_site
from tests.support.feeder import Feeder
from tests.support.webhooks import Webhooks


def check(program, site, folder, number):
    def run(*arguments):
        done = subprocess.run(
            [program, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8", timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("demo", "--wall", "--language", "zh", "--screenshot", f"{number}-demo.png")
    run("show", "--config", site.config(), "--theme", "light", "--screenshot", f"{number}-show.png")
    for route, changes in (("stream", None), ("tables", {"kafka": None})):
        got = json.loads(run("report", "--config", site.config(changes), "--format", "json"))
        assert (got["route"], got["state"], got["total"]["net"]) == (route, "live", "1234.5")
    assert "Coat" in run("report", "orders.xlsx", "--page", "products")
    run("report", "orders.xlsx", "--output", f"{number}.pdf")
    run("doctor", "--config", site.config(), "--bundle", f"{number}-support.zip")
    with Webhooks() as hooks:
        run(
            "alert",
            "--test",
            "--config",
            site.config({"alerts": [{"name": "hook", "url": f"json://{hooks.address}/hook"}]}),
        )
    wall = subprocess.Popen(
        [program, "show", "--wall", "--config", site.config()], cwd=folder, stderr=subprocess.PIPE
    )
    time.sleep(6)
    assert wall.poll() is None, wall.stderr.read()
    wall.terminate()
    assert b"Traceback" not in wall.communicate(timeout=20)[1]
    print(f"{program}: {run('--version').strip()} works.", flush=True)


def main():
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with xlsxwriter.Workbook(folder / "orders.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate((("time", "product", "amount"), ("2026-03-14 10:00", "Coat", 5))):
            sheet.write_row(number, 0, row)
    os.environ.pop("PYTHONPATH", None)
    with evening_site() as site:
        feeder = Feeder(site, ["stream", "tables"])
        feeder.put(["stream", "tables"], "A", "1234.5")
        feeder.flush()
        for number, program in enumerate(sys.argv[2:]):
            check(program, site, folder, number)


if __name__ == "__main__":
    main()
