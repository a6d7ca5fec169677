"""A real window and a real desk, on a chain that a test holds in memory."""

from dataclasses import replace
from types import SimpleNamespace

from app.boards.session import Session
from app.runtime.window_options import WindowOptions
from app.runtime.windows import Screens
from datasource.decode.naming import Naming
from indicators.model.query import Query
from themes.appearance import Appearance
from widgets.content.plan import WallPlan


class HeldBoard:
    """Stands in for the routes only: figures come from the product's own ledger and overview."""

    def __init__(self, books):
        self.books, self.query, self.reports_sources, self.status = books, Query(), False, {}
        source = SimpleNamespace(naming=Naming(), switch_database=None, database=None)
        self.gatherer = SimpleNamespace()
        self.feed = SimpleNamespace(
            sql=None,
            routes={},
            memory=SimpleNamespace(is_kept=False),
            dimensions=books.dimensions,
            decoding=books.decoding,
            clock=books.decoding.clock,
            source=source,
            pin_screen=lambda link: None,
        )

    def refresh(self):
        query, books = self.query, self.books
        day = query.day or books.business.calendar.day_of(books.now)
        snapshot = books.snapshot(**vars(query) | {"day": day})
        return replace(snapshot, query=query, status=replace(snapshot.status, **self.status))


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
