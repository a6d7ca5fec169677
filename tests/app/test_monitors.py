"""Qt's offscreen platform can be given several monitors, so each case runs in a process of its own."""

import json
import os
import subprocess
import sys

SCRIPT = """
import json, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from app.runtime.windows import Screens
from app.boards.session import Session
from app.runtime.window_options import WindowOptions
from tests.support.books import Books
from tests.support.desks import HeldBoard
from widgets.content.plan import WallPlan

application, (records, options, plans) = QApplication([]), json.loads(sys.argv[1])
plans = tuple(WallPlan((page,), monitor) for page, monitor in plans)
screens = Screens(Session(HeldBoard(Books()), records=Path(records), plans=plans), WindowOptions(**options))
application.processEvents()
shown = [each for each in screens.windows if each.isVisible()]
places = [application.screenAt(each.geometry().center()) for each in shown]
print(json.dumps([[each.open_name, place and place.name()] for each, place in zip(shown, places)]))
screens.close()
"""


def windows(folder, monitors, options, plans=()):
    screens = [
        {"name": name, "x": 1920 * place, "y": 0, "width": 1920, "height": 1080}
        for place, name in enumerate(monitors)
    ]
    (folder / "screens.json").write_text(json.dumps({"screens": screens}))
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            SCRIPT,
            json.dumps([str(folder / "desk.sqlite"), options, plans or [["overview", None]]]),
        ],
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json"},
        # Qt splits that at colons, so the path can have no drive.
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return [tuple(each) for each in json.loads(done.stdout)]


def test_each_wall_goes_to_its_monitor_and_only_the_first_borrows_another(tmp_path):
    plans = [["pace", "right"], ["stores", 3]]
    assert windows(tmp_path, ["left", "right", "far"], {"is_wall": True}, plans) == [
        ("pace", "right"),
        ("stores", "far"),
    ]
    assert windows(tmp_path, ["left"], {"is_wall": True}, plans) == [("pace", "left")]


def test_a_desk_reopens_where_it_was_unless_that_monitor_is_unplugged(tmp_path):
    assert windows(tmp_path, ["left", "right"], {"monitor": "2", "page": "regions"}) == [("regions", "right")]
    assert windows(tmp_path, ["left", "right"], {}) == [("regions", "right")]
    assert windows(tmp_path, ["left"], {}) == [("regions", "left")]
