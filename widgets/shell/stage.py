"""Everything inside a window: the desk's bar, the header, the open page and the notices."""

import time
from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from indicators.snapshot.snapshot import Snapshot, State
from themes.stylesheet import control_pixels, stylesheet
from widgets.content.status_wording import StatusWording
from widgets.content.tables.registry import pages
from widgets.kit.canvas import Box, Style
from widgets.kit.controls import Export
from widgets.kit.notices import NoticeStrip
from widgets.kit.page import FiguresPage, Host, Page
from widgets.shell import desk_bar, trail_bar
from widgets.shell.actions import DeskActions
from widgets.shell.header import Header
from widgets.shell.layouts import LAYOUTS
from widgets.shell.menus import Menus

MARGIN = 30
_TURN_SECONDS = 8


class Stage(QWidget):
    def __init__(
        self, window: QWidget, host: Host, logo: QImage | None, panels: Mapping[str, tuple[str, ...]]
    ) -> None:
        super().__init__(window)
        self._host, self._panels, controls = host, panels, host.controls
        self.titles = {name: each.title for name, each in pages().items() if name not in controls.lacking}
        self.wall_pages = [name for name, each in pages().items() if each.is_for_walls]
        self._pages: dict[str, Page] = {}
        self._open, self._opened_at = "", 0.0
        self._styled: object = None
        self._presented: object = None
        self.menus, self.desk_actions = Menus(self, host), DeskActions(self, host, self.capture)
        self.header, self.notices = Header(self, controls.label, logo), NoticeStrip(self)
        self.notices.narrowed.connect(host.narrow)
        self.bar = (
            None if host.is_wall else desk_bar.DeskBar(self, self.menus, self.desk_actions, self.titles, host)
        )
        self.trail = None if host.is_wall else trail_bar.TrailBar(self, host)

    @property
    def listed(self) -> dict[str, str]:
        return {
            name: each.title
            for name, each in pages().items()
            if name in self.titles and each.is_listed and (self._host.is_wall or not each.is_for_walls)
        }

    def page(self, name: str) -> Page:
        """Each is built when it is first needed, since charts are slow to make."""
        if name not in self._pages:
            self._pages[name] = LAYOUTS.get(name, FiguresPage)(self, self._host, name)
            self._pages[name].keep_only(self._panels.get(name))
        return self._pages[name]

    def invalidate(self) -> None:
        self._presented = None

    def capture(self) -> Export:
        page, top, snapshot = self.page(self._open), self.header.y(), self._host.latest()
        for each in page.views:
            each.come_to_rest()
        with page.without_controls():
            # The window paints the background.
            picture = self.window().grab(self.geometry().adjusted(0, top, 0, 0)).toImage()
        return Export(self._open, snapshot, picture, page.tables, page.narrowing())

    def present(self, snapshot: Snapshot, name: str, style: Style, *, turns: bool) -> None:
        if is_new := name != self._open:
            self._open, self._opened_at = name, time.monotonic()
        style = replace(style, turn=int((time.monotonic() - self._opened_at) // _TURN_SECONDS) * turns)
        wording, scale, status, page = StatusWording(snapshot), style.scale, snapshot.status, self.page(name)
        # On a quiet feed only the header's clock and age move, and the rest can be left alone.
        steady = replace(
            status,
            now=status.now // (1000 if status.state is State.STALE else 60_000),
            as_of=None,
            delays=(),
            checked=None,
        )
        basis = (
            replace(snapshot, status=steady),
            wording.caveat(),
            name,
            style,
            style.turn,
            self.size(),
            snapshot.sources and status.now,
        )
        self.header.page, self.header.page_title = name, self.titles[name] if self._host.is_wall else ""
        self.header.attend(wording, style)
        if self.trail and snapshot.query.speed:
            self.trail.present(wording)
        if basis == self._presented and not page.is_restless:
            return
        self._presented = basis
        box = Box(0, 0, self.width() / scale, self.height() / scale).inset(MARGIN, right=MARGIN)
        pixels = control_pixels(scale, self.width())
        if (style.theme, pixels) != self._styled:
            self._styled = style.theme, pixels
            self.setStyleSheet(stylesheet(style.theme, pixels))
        if self.bar:
            self.bar.setGeometry(0, 0, self.width(), round(desk_bar.HEIGHT * pixels))
            self.bar.present(wording, name)
            box = box.inset(top=self.bar.height() / scale)
        if self.trail:
            self.trail.setVisible(is_wanted := self.trail.is_wanted(snapshot))
            self.trail.setGeometry(0, round(box.y * scale), self.width(), round(trail_bar.HEIGHT * pixels))
            self.trail.present(wording)
            box = box.inset(top=self.trail.height() / scale * is_wanted)
        self.notices.explains_doubt = not any(each.says_why_in_doubt for each in page.views)
        self.notices.has_remarks = name not in self.wall_pages
        self.notices.attend(wording, style)
        top, bottom = self.header.wanted_height(box.width), self.notices.wanted_height(box.width)
        self.header.setGeometry(box.strip(0, top).scaled(scale).toRect())
        self.notices.setGeometry(box.strip(box.height - bottom, bottom).scaled(scale).toRect())
        page.setGeometry(
            box.inset(top=top, bottom=MARGIN - 4 if self.notices.is_empty else bottom).scaled(scale).toRect()
        )
        page.present(wording, style)
        self.desk_actions.present(snapshot)
        if is_new:
            for each in self._pages.values():
                each.setVisible(each is page)
