"""The menu that keeps Explore's views by name, and passes them on as files."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.model.query import Query
from widgets.kit.controls import Refusal, ViewControls
from widgets.kit.forms import ask_for_file, ask_for_name
from widgets.kit.live_menu import Entry
from widgets.kit.page import Host

_FORMATS = {"Salesdeck": "salesdeck-view"}


class ViewsMenu:
    def __init__(self, parent: QWidget, host: Host) -> None:
        self._parent, self._host = parent, host

    def entries(self) -> Iterable[Entry]:
        if (views := self._host.controls.views) is None:
            return
        saved, shown = views.saved(), self._shown()
        for name, query in sorted(saved.items()):
            yield name, query == shown, partial(self._open, query)
        yield None
        name = next((name for name, query in saved.items() if query == shown), "")
        if name:
            yield _("Forget “{name}”", name=name), None, partial(views.keep, name, None)
        else:
            keep = partial(
                ask_for_name, self._parent, _("Save this view"), lambda name: views.keep(name, shown)
            )
            yield _("Save this view…"), None, keep
        ask = partial(ask_for_file, self._parent, _("Views"), _FORMATS)
        yield (
            _("Save as a file to send…"),
            None,
            partial(ask, partial(self._write, views), name or _("Explore")),
        )
        yield _("Open a view's file…"), None, partial(ask, partial(self._read, views), None)

    def _shown(self) -> Query:
        """A view of the latest day stays on the latest day."""
        query, days = self._host.latest().explored, self._host.controls.file_days
        return replace(
            query, day=None if days and query.day == days[-1] else query.day, at=None, speed=0, beside=None
        )

    def _open(self, query: Query) -> None:
        days = self._host.controls.file_days
        self._host.go(replace(query, day=min(query.day or days[-1], days[-1])) if days else query)
        self._host.open_page("explore")

    def _write(self, views: ViewControls, path: str) -> None:
        refusal = views.write(path, self._shown())
        self._host.tell(refusal.reason if refusal else _("Saved {path}", path=path))

    def _read(self, views: ViewControls, path: str) -> None:
        found = views.read(path)
        self._host.tell(found.reason) if isinstance(found, Refusal) else self._open(found)
