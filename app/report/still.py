"""Draws one snapshot in a window that nobody sees, for `report` and `alert`."""

from app.boards.session import Session
from app.host.display import require_display, start_qt
from indicators.snapshot.snapshot import Snapshot

_SIZE = (1600, 900)


async def still_picture(session: Session, snapshot: Snapshot, form: str, page: str) -> bytes:
    require_display(is_screenshot=True)
    application = start_qt()
    from PySide6.QtCore import QEvent

    from app.export.saving import export
    from widgets.kit.controls import Controls
    from widgets.shell.window import BoardWindow

    controls = Controls(lambda: snapshot, label=session.label)
    window = BoardWindow(controls, session.appearance, page=page, is_still=True)
    window.resize(*_SIZE)
    window.show()
    application.processEvents()
    window.refresh()
    view = window.stage.capture()
    window.close()
    window.deleteLater()
    application.sendPostedEvents(window, QEvent.Type.DeferredDelete)
    return await export(form, view, session.label, session.appearance)
