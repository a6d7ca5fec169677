"""Rates, days off and the second demo, through real windows."""

import asyncio
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog

from app.boards.files import FileRequest, file_session
from app.boards.international import international_session
from app.boards.live import live_session
from app.setup.run import Setup
from indicators.model.dimensions import Scope
from indicators.model.query import Query
from pipeline.lab.simulator.international import write_chain
from tests.engine.test_calendars import daily, shut_on_sundays
from tests.engine.test_currencies import LAYOUTS, ORDERS
from tests.support.feeder import Feeder
from tests.support.looking import looking
from tests.support.setups import Wizard
from tests.support.windows import Screen, actions_of, run_on_qt
from widgets.content.tables.registry import tables_of
from widgets.content.wording import Wording
from widgets.kit.forms import FormDialog


async def fill_in(screen, entry, **fields):
    screen.choose(screen.window.stage.menus.period, entry)
    dialog = next(each for each in screen.window.findChildren(FormDialog) if each.isVisible())
    for name, text in fields.items():
        dialog.fields[name].setText(text)
    accepted = []
    dialog.accepted.connect(lambda: accepted.append(True))
    dialog.confirm.click()
    await asyncio.wait([dialog.job])
    return "" if accepted else dialog.outcome.text()


def entries(screen):
    return [each.text() for each in actions_of(screen.window.stage.menus.period)]


@pytest.mark.parametrize("layout", ["the contract's", "per pound"])
def test_rates_are_chosen_shown_and_turned_round_in_the_window(qapp, tmp_path, layout):
    (orders := tmp_path / "orders.csv").write_text(ORDERS, "utf-8")
    (rates := tmp_path / "from finance.csv").write_text(LAYOUTS[layout], "utf-8")
    setup = Setup(request=FileRequest([orders]))

    async def run():
        with Wizard(setup) as wizard:
            await wizard.until(lambda: wizard.step.asking.answers)
            wizard.step.asking.rates.click()
            wizard.window.findChild(QFileDialog).fileSelected.emit(str(rates))
            for total, rate in (("£260", "0.8"), ("£350", "1.25"), ("£260", "0.8")):
                assert total in await wizard.total()
                assert f"1 EUR = {rate} GBP" in wizard.step.news.text()
                wizard.step.turn.click()
            await wizard.total()
            wizard.step.turn.click()
            await wizard.total()
            await wizard.go_on()
        screen = Screen(setup.session)
        menu = screen.window.stage.menus.period
        screen.choose(menu, "Mon 4 May 2026")
        await screen.until(lambda: screen.total == 260)
        assert screen.window.snapshot.figures.change.their_amount == 200 * 10_000
        screen.choose(menu, "Constant currency")
        await screen.until(lambda: screen.window.snapshot.figures.change.their_amount == 260 * 10_000)
        screen.window.close()

    run_on_qt(qapp, run())


def test_days_off_are_added_corrected_and_kept_for_files(qapp, tmp_path):
    daily(tmp_path, "2026-09-01", "2026-11-29", shut_on_sundays)
    learnt = "Sunday · 2 stores · learnt from sales"

    async def run():
        screen = Screen(file_session(FileRequest([tmp_path], query=Query(day=date(2026, 11, 29)))))
        await screen.until(lambda: learnt in entries(screen))
        await fill_in(screen, learnt)
        await screen.until(lambda: "29 Nov · open after all" in entries(screen))
        assert learnt not in entries(screen)
        await fill_in(screen, "29 Nov · open after all")
        await screen.until(lambda: learnt in entries(screen))
        await fill_in(screen, "Add days off…", Reason="<b>Snow")
        screen.window.close()
        again = Screen(file_session(FileRequest([tmp_path], query=Query(day=date(2026, 11, 29)))))
        await again.until(lambda: "29 Nov · <b>Snow · 3 stores" in entries(again))
        again.window.close()

    run_on_qt(qapp, run())


def test_a_planner_gives_every_screen_a_day_off_and_a_board_may_not(qapp, database_site):
    site = database_site
    site.create_schema()
    site.sql("INSERT INTO store (id) VALUES ('A'), ('B')")
    feeder = Feeder(site)
    feeder.put(["tables"], "A", "10")
    feeder.flush()

    async def add(account):
        config = site.config({"database": {"url": site.url(site.documented_account(account))}})
        async with (session := live_session(config, Query(Scope(where=(("id", "B"),))))).running():
            screen = Screen(session)
            await screen.until(lambda: screen.window.snapshot.figures)
            said = await fill_in(screen, "Add days off…", Reason="flood")
            await screen.until(lambda: said or any(each.endswith("flood · B") for each in entries(screen)))
            screen.window.close()
        return said

    async def run():
        assert "INSERT and DELETE" in await add("board")
        assert await add("planner") == ""

    run_on_qt(qapp, run())
    assert site.sql("SELECT first_day, last_day, scope_id FROM closure") == ((site.today, site.today, "B"),)


def test_sources_shows_no_sum_of_several_currencies(site):
    site.create_schema()
    site.sql("INSERT INTO store (id, currency) VALUES ('A', 'CNY'), ('B', 'EUR')")
    site.sql("INSERT INTO rate (day, currency, rate) VALUES (%s, 'EUR', 8)", site.today - timedelta(9))
    feeder = Feeder(site)
    for store in "AB":
        feeder.put(["stream", "tables"], store, "10")
    feeder.flush()
    with looking(live_session(site.config(), Query())) as look:
        found = {each.key: each for each in tables_of(look(Query(), "sources"), "sources")}
    assert [each.key for each in found["checks"].columns] == ["subject", "name", "state"]


def test_the_second_demo_equals_pandas_and_flags_only_its_dead_till(tmp_path):
    write_chain(tmp_path, 3)
    orders, stores = pd.read_parquet(tmp_path / "orders.parquet"), pd.read_csv(tmp_path / "stores.csv")
    rates = pd.read_csv(tmp_path / "rates.csv").query("day == '2026-11-01'").set_index("currency").rate
    november = orders[orders.paid_at.between("2026-11-01 07:00", "2026-12-01 07:00", "left")]
    expected = (november.amount * november.store.map(stores.set_index("id").currency).map(rates)).sum()
    with looking(session := international_session(3, Query())) as look:
        figures = (day := look(session.board.query)).figures
        month = look(Query(day=date(2026, 11, 30), period="month"))
    flags = {figures.stores.roster[number].id: each.kind for number, each in figures.stores.flags.items()}
    assert (flags, month.business.currency) == ({"Santa Monica": "silent"}, "GBP")
    assert Wording(day).against(figures.change).endswith("(7 stores have a day off)")
    whole, regions = figures.total, figures.by("region")
    assert whole.due * whole.target == pytest.approx(np.nansum(regions.due * regions.target), rel=0.02)
    assert month.figures.headline.amount / 10_000 == pytest.approx(expected, abs=0.05)
