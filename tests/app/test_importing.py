import asyncio
import threading

from PySide6.QtCore import QProcess

from app.boards.files import FileRequest
from app.setup.importing import Importer
from app.setup.run import Setup
from datasource.files.orders.columns import ORDER_HEADERS
from datasource.files.tables import text_table
from tests.support.books import Books
from tests.support.desks import open_desk
from tests.support.setups import Wizard, drop, pick
from tests.support.windows import Screen, run_on_qt


def test_a_dropped_file_is_mapped_asked_about_and_opened(qapp, tmp_path):
    path, setup = tmp_path / "till.csv", Setup()
    path.write_text("When,Where,Took\n01/02/2026 10:00,<b>A,5\n02/01/2026 11:00,B,7\n")

    async def run():
        with Wizard(setup) as wizard:
            drop(wizard.window, path)
            assert "Choose the time paid" in await wizard.warning()
            assert wizard.step.sample.item(0, 1).text() == "<b>A"
            for field, column in (("store", "Where"), ("time", "When"), ("amount", "Took")):
                await wizard.until(wizard.step.columns[field].isEnabled)
                pick(wizard.step.columns[field], column)
                await wizard.until(wizard.step.columns[field].isEnabled)
            await wizard.until(lambda: wizard.step.asking.answers)
            assert [each.text() for each in wizard.step.asking.answers] == ["day first", "month first"]
            wizard.step.asking.answers[1].click()
            assert await wizard.total() == "Sun 1 Feb 2026 · 7.00 · 1 order · 1 store"
            await wizard.go_on()
            assert wizard.outcomes == ["files"]
        screen = Screen(setup.session)
        assert screen.window.stage.notices.content[0].startswith(
            "Columns: time=When, store=Where, amount=Took · Encoding: utf-8 · Rows read: 2."
        )
        screen.choose(screen.window.stage.menus.period, "Fri 2 Jan 2026")
        await screen.until(lambda: screen.total == 5)
        screen.window.close()

    run_on_qt(qapp, run())


def test_values_are_sorted_in_the_window_remembered_and_forgotten(qapp, tmp_path):
    path = tmp_path / "caja.csv"
    path.write_text(
        "time,amount,event type\n"
        + "".join(f"2026-01-02 10:00,{each}\n" for each in ("50,<b>Ka", "7,Ru", "900,Po"))
    )

    async def run():
        with Wizard(Setup(request=FileRequest([path]))) as wizard:
            await wizard.until(lambda: wizard.step.asking.meanings)
            for number, group in enumerate(wizard.step.asking.meanings):
                assert not wizard.step.asking.answers[0].isEnabled()
                group.button(number).click()
            wizard.step.asking.answers[0].click()
            assert "43.00" in await wizard.total()
            assert (
                "Rows read: 3. Counted: 2 rows, 43.00. Left out: event type = Po (1 row, 900.00)."
                in wizard.step.news.text()
            )
            assert wizard.step.columns.keys() == {*ORDER_HEADERS.fields, "rate"}
            await wizard.go_on()
        with Wizard(Setup()) as wizard:
            drop(wizard.window, path)
            assert "43.00" in await wizard.total()
            wizard.step.forget.click()
            await wizard.until(lambda: len(wizard.step.asking.meanings) == 3)

    run_on_qt(qapp, run())


def test_the_encoding_and_the_zone_are_chosen_in_the_window(qapp, tmp_path):
    (path := tmp_path / "regi.csv").write_bytes(
        "取引日時,商品合計金額\n2026-03-13T23:30:00Z,500\n".encode("cp932")
    )

    async def run():
        with Wizard(Setup(request=FileRequest([path]))) as wizard:
            await wizard.warning()
            step = wizard.step
            step.encoding.setCurrentText("cp932")
            step.encoding.activated.emit(step.encoding.currentIndex())
            await wizard.until(lambda: step.asking.answers)
            step.asking.list.setCurrentText("Asia/Tokyo")
            step.asking.answers[0].click()
            assert (await wizard.total()).startswith("Sat 14 Mar 2026 · 500.00")

    run_on_qt(qapp, run())


def test_a_currency_is_chosen_and_names_from_far_down_are_shown(qapp, tmp_path):
    rows = "2026-01-02,A,SEK,1\n" * 100 + "2026-01-02,上海徐汇店,EUR,7\n"
    (path := tmp_path / "o.csv").write_bytes(f"time,store,ccy,amount\n{rows}".encode("gbk"))

    async def run():
        # The choice of a currency is not remembered.
        for _each in range(2):
            with Wizard(Setup(request=FileRequest([path]))) as wizard:
                await wizard.until(lambda: wizard.step.asking.answers)
                assert wizard.step.asking.answers[0].text() == "EUR only"
                wizard.step.asking.answers[0].click()
                assert "€7.00" in await wizard.total()
                assert "Names as read: 上海徐汇店" in wizard.step.news.text()
                await wizard.go_on()

    run_on_qt(qapp, run())


def test_a_clear_file_in_a_code_page_is_reviewed_and_a_wrong_choice_can_be_undone(qapp, tmp_path):
    (tmp_path / "a.csv").write_text("time,store,amount\n2026-01-01,A,1\n")
    (tmp_path / "b.csv").write_bytes("time,store,amount\n2026-01-02,上海徐汇店,7\n".encode("gbk"))

    async def run():
        with Wizard(Setup(request=FileRequest([tmp_path]))) as wizard:
            assert "7.00" in await wizard.total()
            box = wizard.step.encoding
            assert "Names as read: 上海徐汇店" in wizard.step.news.text()
            assert (box.isVisible(), box.currentText(), wizard.outcomes) == (True, "gb18030", [])
            box.setCurrentText("utf-8")
            box.activated.emit(box.currentIndex())
            assert "not in the encoding" in await wizard.warning()
            assert box.isVisible()

    run_on_qt(qapp, run())


def test_an_answer_about_targets_is_not_used_for_later_orders(tmp_path):
    orders = "Date,Store,Currency,Amount\n2026-05-04,S1,EUR,1\n2026-05-04,S2,{},10\n"
    (tmp_path / "targets.csv").write_text(orders.format("SEK"))
    for currency, asked in (("EUR", "targets.csv"), ("SEK", "a.csv")):
        (tmp_path / "a.csv").write_text(orders.format(currency))
        importer = Importer(FileRequest([tmp_path]))
        assert f"({asked}) mixes currencies" in asyncio.run(importer.read()).outcome.text
        importer.answer(0)
        assert asyncio.run(importer.read()).outcome.total
        importer.keep_answers()


def test_a_clear_file_goes_straight_through_and_a_long_one_can_be_cancelled(qapp, tmp_path, monkeypatch):
    path, blocks, gate = tmp_path / "o.csv", [], threading.Semaphore(10**6)
    path.write_text("time,amount\n" + "2026-01-02,1\n" * 100)
    regular = text_table._Body._regular
    monkeypatch.setattr(text_table, "_BLOCK_BYTES", 1)
    monkeypatch.setattr(
        text_table._Body, "_regular", lambda *given: blocks.append(gate.acquire()) or regular(*given)
    )

    async def run():
        nonlocal gate
        with Wizard(Setup(request=FileRequest([path]))) as wizard:
            await wizard.until(lambda: wizard.outcomes == ["files"])
        blocks.clear()
        gate = threading.Semaphore(50)
        with Wizard(Setup(request=FileRequest([path]))) as wizard:
            await wizard.until(lambda: len(blocks) == 50 and wizard.step.progress.value() > 10)
            assert wizard.step.back.text() == "Cancel"
            wizard.step.back.click()
            gate.release(100)
            await wizard.until(lambda: all(each.name != "in_thread" for each in threading.enumerate()))
            assert (len(blocks), wizard.outcomes, wizard.step.heading.text()) == (
                51,
                [],
                "Welcome to Salesdeck",
            )

    run_on_qt(qapp, run())


def test_a_file_dropped_on_a_desk_opens_in_another_process(qtbot, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(QProcess, "startDetached", lambda _program, arguments: started.append(arguments[-2:]))
    drop(open_desk(qtbot, Books()), tmp_path / "a b; c.csv")
    assert started == [["open", str(tmp_path / "a b; c.csv")]]
