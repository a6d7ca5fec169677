"""A real window and a real desk, on a chain that a test holds in memory."""

from dataclasses import replace
from types import SimpleNamespace

from app.runtime.session import Session
from app.runtime.window_options import WindowOptions
from app.runtime.windows import Screens
from datasource.decode.naming import Naming
from indicators.model.focus import Focus
from themes.appearance import Appearance
from widgets.content.plan import WallPlan


class HeldBoard:
    """Stands in for the routes only: figures come from the product's own ledger and overview."""

    def __init__(self, books):
        self.books, self.focus, self.reports_sources, self.status = books, Focus(), False, {}
        source = SimpleNamespace(naming=Naming(), switch_database=None)
        self.feed = SimpleNamespace(
            sql=None,
            dimensions=books.dimensions,
            decoding=books.decoding,
            clock=books.decoding.clock,
            source=source,
            pin_screen=lambda link: None,
        )

    def refresh(self):
        focus, books = self.focus, self.books
        day = focus.day or books.business.calendar.day_of(books.now)
        snapshot = books.snapshot(
            day, focus.scope, is_campaign=focus.is_campaign, baseline=focus.baseline, measure=focus.measure
        )
        return replace(snapshot, focus=focus, status=replace(snapshot.status, **self.status))


def open_desk(qtbot, books, records=None, page="stores", plan=None, appearance=None, **options):
    session = Session(
        HeldBoard(books), records=records, plans=(plan or WallPlan(),), appearance=appearance or Appearance()
    )
    window = Screens(session, WindowOptions(page=page, **options)).windows[0]
    qtbot.addWidget(window, before_close_func=lambda _window: session.desk.close())
    qtbot.waitUntil(lambda: window.windowHandle().isExposed())
    window.refresh()
    window.board = session.board
    return window
