"""The saved total that a desk shows while it loads."""

import os
import stat
import subprocess
import time

from app.host.paths import cache_folder
from app.runtime import opening_card
from tests.support.feeder import Feeder
from tests.support.processes import COMMAND, eventually


def test_it_is_shown_only_by_the_same_command_on_the_same_day_with_the_same_settings(
    qapp, database_site, monkeypatch
):
    site = database_site
    site.create_schema()
    (feeder := Feeder(site, ["tables"])).put(["tables"], "A", "10")
    feeder.flush()

    def run(*arguments):
        site.sql("DELETE FROM board_screen")
        with subprocess.Popen([*COMMAND, *arguments]) as desk:
            try:
                eventually(lambda: site.sql("SELECT 1 FROM board_screen WHERE state = 'live'"))
            finally:
                desk.terminate()

    def is_shown(*arguments):
        with opening_card.shown(list(arguments)):
            return any(each.isVisible() and each.inherits("QLabel") for each in qapp.topLevelWidgets())

    config = site.config()
    command = ("show", "--config", str(config))
    run(*command, "--visitor")
    assert not list(cache_folder().glob("*.png"))
    run(*command)
    (card,) = cache_folder().glob("*.png")
    assert stat.S_IMODE(card.stat().st_mode) == 0o600
    assert is_shown(*command)
    assert not is_shown(*command, "--visitor")
    with monkeypatch.context() as later:
        tomorrow = time.time() + 86_400
        later.setattr(time, "time", lambda: tomorrow)
        assert not is_shown(*command)
    os.utime(config)
    assert not is_shown(*command)
