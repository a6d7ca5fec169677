"""How long does a whole wall take to paint, and a step of scrolling through 5,000 live stores?"""

import statistics
import time
from dataclasses import replace

from app.host.display import start_qt

FRAMES = 60
SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}


def reference_books():
    """The simulator's chain at 5,000 stores, with the history that its panels draw on."""
    from indicators.model.dimensions import Dimensions, TargetKey
    from pipeline.lab.simulator.chain import BUSINESS, CHANNELS, OPENING_MOMENT, build_chain
    from pipeline.lab.simulator.history import past_day
    from tests.support.books import DAY, Books

    chain = build_chain(11, 4989)
    stores, channels = ({each.id: each for each in items} for items in (chain.stores, CHANNELS))
    books = Books(str(OPENING_MOMENT), BUSINESS, Dimensions(stores, channels, {TargetKey(DAY): 25 * 10**11}))
    for day in (DAY, BUSINESS.paired_day(DAY), *BUSINESS.usual_days(DAY)[:2]):
        for indicator, columns in past_day(chain, 11, day, with_minutes=True).items():
            rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
            money = {"sales", "refunds", "member_sales"} & columns.keys()
            begun = [row for row in rows if row[indicator.period.name] < str(OPENING_MOMENT)]
            books.add(indicator, [row | {name: row[name] / 10_000 for name in money} for row in begun])
    return books


def milliseconds(act):
    times = []
    for _ in range(FRAMES):
        began = time.perf_counter()
        act()
        times.append((time.perf_counter() - began) * 1000)
    return f"{statistics.median(times):5.1f} (worst {max(times):5.1f})"


def main():
    application = start_qt()
    from PySide6.QtGui import QImage

    from tests.support.detail_scenes import with_details
    from tests.support.scenes import with_sources
    from themes.appearance import Appearance
    from widgets.content.plan import WallPlan
    from widgets.content.tables.registry import pages
    from widgets.kit.controls import Controls, DetailControls
    from widgets.shell.window import BoardWindow

    books = reference_books()
    # A detail page paints only the rows that fit, so made-up ones that fill it cost the same as real ones.
    snapshot = [with_details(with_sources(books, books.snapshot()), "live", "Item", 300_000_000)]
    controls = Controls(lambda: snapshot[0], print, print, details=DetailControls(print, print, None))

    def opened(plan, page, size):
        window = BoardWindow(controls, Appearance(), plan, page, is_still=True)
        window.resize(*size)
        window.show()
        for _ in range(5):
            application.processEvents()
            window.refresh()
            window.grab()
        assert window.open_name == page
        return window

    print("A whole frame in software, in ms")
    for name, size in SIZES.items():
        image = QImage(*size, QImage.Format.Format_RGB32)
        print(f"{name:<6}filling it with one colour {milliseconds(lambda image=image: image.fill(0))}")
        for page in pages():
            window = opened(WallPlan(), page, size)
            print(
                f"{name:<6}{page:<27}{milliseconds(lambda window=window, image=image: window.render(image))}"
            )
            window.close()

    window = opened(None, "stores", (1366, 768))
    rows, figures = window.page("stores").table.list, snapshot[0].figures

    def scroll():
        rows.verticalScrollBar().setValue(rows.verticalScrollBar().value() + 100)
        rows.viewport().repaint()

    def update():
        snapshot[0] = replace(snapshot[0], figures=replace(figures, stores=replace(figures.stores)))
        window.refresh()
        window.repaint()

    print(
        f"Desk: scrolling three rows {milliseconds(scroll)}; "
        f"sorting 5,000 and repainting {milliseconds(update)}"
    )


if __name__ == "__main__":
    main()
