from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from PySide6.QtCore import Qt

from app.boards.live import live_session
from datasource.fleet.fleet import Fleet
from datasource.problem import Problem
from indicators.model.query import Query
from indicators.snapshot.snapshot import MASK
from indicators.snapshot.sources import Switch
from tests.support.feeder import CoarseFeeder, Feeder
from tests.support.processes import Follower, Job, salesdeck
from tests.support.windows import Screen, run_on_qt


@pytest.fixture
def site(database_site):
    database_site.create_orders()
    database_site.create_schema()
    return database_site


def fed(site, routes=None):
    feeder = Feeder(site, routes)
    feeder.put(["tables"], "A", "100")
    feeder.put(["standby"], "A", "120")
    feeder.flush()
    return feeder


def switch(site, *arguments, changes=None, stdin=""):
    return salesdeck("switch", *arguments, "--config", site.config(changes), stdin=stdin)


def test_the_command_previews_asks_reads_back_and_undoes(site):
    fed(site)
    with Follower(site.config()) as board:
        assert switch(site, "standby").returncode == 2
        declined = switch(site, "standby", "--reason", "drill", stdin="n\n")
        assert (declined.returncode, site.sql("SELECT * FROM link_switch_log")) == (1, ())
        assert "The links disagree at 10:00. The total will move by about +¥20." in declined.stdout

        assert (
            "Read back: all screens pinned to standby."
            in switch(site, "standby", "--reason", "100%'; -- 演练", "--yes").stdout
        )
        line = board.until("standby", 120)
        assert (line["pinned"], line["step"]["amount"]) == ("fleet", "20")
        assert "automatic, on primary." in switch(site, "undo", "--reason", "oops", stdin="y\n").stdout
        assert board.until("tables", 100)["pinned"] is None
        switch(site, "standby", "--reason", "again", "--yes")
        board.until("standby")
        switch(site, "auto", "--reason", "over", "--yes")
        board.until("tables")
    assert site.sql("SELECT reason FROM link_switch_log ORDER BY version") == (
        ("100%'; -- 演练",),
        ("oops",),
        ("again",),
        ("over",),
    )


def test_a_read_only_account_gets_a_plain_refusal(site):
    reader = site.add_account(f"SELECT ON {site.name}.*")
    done = switch(site, "standby", "--reason", "x", "--yes", changes={"database": {"url": site.url(reader)}})
    assert (done.returncode, done.stderr) == (
        1,
        f"Account '{reader}' may not write table link_switch, so nothing was changed.\n",
    )


def test_of_two_operators_at_once_exactly_one_wins(site):
    feed = live_session(site.config(), Query()).board.feed
    fleet, together = Fleet(feed.source.database, feed.decoding), Barrier(2)

    def operate(is_master):
        seen = fleet.check()
        together.wait()
        try:
            return fleet.order(Switch(is_master, pinned=True), f"chose {is_master}", seen).reason
        except Problem as refusal:
            return str(refusal)

    for round_number in range(1, 6):
        with ThreadPoolExecutor(2) as pool:
            refusal, winner = sorted(pool.map(operate, (True, False)))
        assert refusal.startswith("Nothing was changed")
        assert winner in refusal
        assert site.sql("SELECT reason, version FROM link_switch") == ((winner, round_number),)


def test_the_report_of_sources_lays_the_links_side_by_side(site):
    fed(site)
    for options, amounts in (((), ["¥100.00", "¥120.00"]), (("--visitor",), [MASK, MASK])):
        said = salesdeck("report", "--config", site.config(), "--page", "sources", *options).stdout
        assert said.partition("Primary beside standby")[2].splitlines()[2].split()[:3] == [
            "Total",
            *amounts,
        ]


def test_support_warms_compares_switches_and_undoes_from_the_sources_page(qapp, qtbot, site):
    fed(site, ["tables"])
    site.add_order(site.hour(10), "A", "120")

    def click(button):
        assert button.isEnabled()
        assert button.isVisible()
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    async def run(session):
        async with session.running():
            screen = Screen(session)
            window, page = screen.window, screen.window.page("sources")
            await screen.shows("tables", 100)
            click(window.stage.bar.tabs["sources"])
            await screen.until(
                lambda: window.stage.bar.warm.isEnabled() and page.routes[2].content.state == "Cold"
            )
            click(window.stage.bar.warm)
            await screen.until(lambda: page.comparison.table.keys)
            total = page.comparison.list.rows.at(0).cells
            assert list(total.values()) == ["Total", "¥100.00", "¥120.00", "+¥20.00", "+¥20.00"]
            assert ("A" in [each["name"] for each in page.comparison.table.rows], screen.status.route) == (
                True,
                "tables",
            )

            click(window.stage.bar.fleet)
            dialog = window.stage.desk_actions.switch_dialog
            await screen.until(dialog.reason.isEnabled)
            click(dialog.choices["standby"])
            assert "+¥20" in dialog.preview.text()
            assert not dialog.confirm.isEnabled()
            qtbot.keyClicks(dialog.reason, "<b>wrong sums")
            click(dialog.confirm)
            await screen.until(lambda: screen.status.route == "standby" and dialog.reason.isEnabled())
            assert dialog.outcome.text() == "Read back: all screens pinned to standby."
            await screen.until(lambda: any("<b>wrong sums" in row["name"] for row in page.log.table.rows))

            click(dialog.choices["undo"])
            qtbot.keyClicks(dialog.reason, "undone")
            click(dialog.confirm)
            await screen.until(lambda: screen.status.route == "tables" and screen.status.pin is None)
            click(dialog.dismiss)
            click(window.stage.bar.tabs["overview"])
            assert window.page("overview").total.content.step.startswith("−¥20 on switching to primary")
            window.close()

    with Job(site.config()):
        run_on_qt(qapp, run(live_session(site.config(), Query())))


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [
        ("CHAR(1)", "Y", "N"),
        ("ENUM('N', 'Y')", "Y", "N"),
        ("VARCHAR(9)", "true", "false"),
        ("TEXT", "Yes", "No"),
        ("BIT(1)", b"\1", b"\0"),
    ],
)
def test_a_sites_own_switch_keeps_its_spelling_and_promises_no_pin_or_undo(database_site, column, yes, no):
    site = database_site
    CoarseFeeder(site).put(["tables"], "A", "1")
    site.sql("DROP TABLE link_flag")
    site.sql(f"CREATE TABLE link_flag (master_flag {column})")
    site.sql("INSERT INTO link_flag VALUES (%s)", yes)
    said = switch(site, "standby", "--reason", "x", "--yes").stdout
    assert site.sql("SELECT * FROM link_flag") == ((no,),)
    assert ("pinned to" in said, "undo" in said, "switch primary" in said) == (False, False, True)
    switch(site, "primary", "--reason", "x", "--yes")
    assert site.sql("SELECT * FROM link_flag") == ((yes,),)
