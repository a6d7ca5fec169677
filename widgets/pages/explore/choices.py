"""The line of controls that says what Explore shows, and the ready-made questions under it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from indicators.figures.answerable import dimensions_of, lacked_by
from indicators.language import _
from indicators.model.query import MOST_LEVELS, Layout, Query
from indicators.snapshot.snapshot import Snapshot
from widgets.content.explore_wording import dimension_name, questions, time_label
from widgets.content.wording import Wording
from widgets.kit.buttons import literal
from widgets.kit.canvas import Box, Canvas, Style
from widgets.kit.live_menu import Entry, live_menu
from widgets.kit.page import Host
from widgets.kit.view import View, card

_TOPS = (5, 10, 20, 50)
_GAP, _WORD_GAP, _MARGIN = 8, 22, 16


@dataclass(frozen=True)
class _Item:
    """With nothing to do, it is only a word."""

    text: str
    look: str = ""
    is_on: bool | None = None


Action = Callable[[], object] | None
Items = list[tuple[_Item, Action, Callable[[], Iterable[Entry]] | None]]


class _Strip(View[tuple[_Item, ...]]):
    """Words and buttons, which run on to more lines when they must."""

    has_card = False

    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent)
        self.host, self._items = host, Items()
        self.buttons: dict[int, QPushButton] = {}

    def items(self, snapshot: Snapshot, wording: Wording) -> Items:
        raise NotImplementedError

    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[_Item, ...] | None:
        self._items = self.items(snapshot, wording) if snapshot.figures else self._items
        return tuple(each for each, _act, _entries in self._items) or None

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        before = self.content
        super().present(snapshot, wording, style)
        if self.content != before:
            self._make_buttons()
        self._place()

    def wanted_height(self, width: float) -> float:
        return max((each.bottom for each in self._boxes(width)), default=0) + _MARGIN * self.has_card

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def draw(self, canvas: Canvas, box: Box, content: tuple[_Item, ...]) -> None:
        if self.has_card:
            card(canvas, box)
        for place, (item, own) in enumerate(zip(content, self._boxes(box.width), strict=True)):
            if place not in self.buttons:
                canvas.text(own, item.text, canvas.theme.label)

    def _make_buttons(self) -> None:
        focus = next((place for place, each in self.buttons.items() if each.hasFocus()), None)
        for each in self.buttons.values():
            each.hide()
            each.deleteLater()
        self.buttons = {}
        for place, (item, act, entries) in enumerate(self._items):
            if act or entries:
                button = self.buttons[place] = QPushButton(literal(item.text), self)
                button.setObjectName(item.look)
                button.setCheckable(item.is_on is not None)
                button.setChecked(bool(item.is_on))
                button.setFocusPolicy(button.focusPolicy().TabFocus)
                if entries:
                    button.setMenu(live_menu(button, item.text, partial(self._entries, place)))
                else:
                    button.clicked.connect(partial(self._press, place))
                button.show()
        if focus in self.buttons:
            self.buttons[focus].setFocus()

    def _entries(self, place: int) -> Iterable[Entry]:
        entries = self._items[place][2]
        return entries() if entries else ()

    def _press(self, place: int) -> None:
        if (is_on := self._items[place][0].is_on) is not None:
            self.buttons[place].setChecked(is_on)
        if act := self._items[place][1]:
            act()

    def _boxes(self, width: float) -> list[Box]:
        if self.look is None or self.content is None:
            return []
        scale, margin, boxes = self.look.scale, _MARGIN * self.has_card, list[Box]()
        height = max((each.sizeHint().height() / scale for each in self.buttons.values()), default=40)
        x, y = float(margin), float(margin)
        for place, item in enumerate(self.content):
            button = self.buttons.get(place)
            own = button.sizeHint().width() / scale if button else self.look.measure(item.text) + 4
            x += _WORD_GAP * (button is None and place > 0) + 12 * (place == 0)
            # A word stays with the button after it.
            after = self.buttons.get(place + 1) if button is None else None
            if x + own + (after.sizeHint().width() / scale + _GAP if after else 0) > width - margin and place:
                x, y = margin + 12, y + height + _GAP
            boxes.append(Box(x, y, own, height))
            x += own + _GAP
        return boxes

    def _place(self) -> None:
        for place, box in enumerate(self._boxes(self.box.width)):
            if self.look and place in self.buttons:
                self.buttons[place].setGeometry(box.scaled(self.look.scale).toRect())


class Questions(_Strip):
    def items(self, snapshot: Snapshot, wording: Wording) -> Items:
        found = questions(wording, has_products="products" not in self.host.controls.lacking)
        asks: Items = [
            (_Item(name, "crumb"), partial(self.host.go, each), None) for name, each in found.items()
        ]
        return [(_Item(_("Start from")), None, None), *asks] if asks else []


class Choices(_Strip):
    has_card = True

    def items(self, snapshot: Snapshot, wording: Wording) -> Items:
        query, layout, known = self._query, self._query.layout, snapshot.business.measures.by_name
        change = snapshot.figures.change if snapshot.figures else None
        against = (
            _("target")
            if query.baseline == "target"
            else wording.baseline(change.baseline)
            if change
            else _("None")
        )

        def word(text: str) -> Items:
            return [(_Item(text), None, None)]

        def menus(
            texts: Sequence[str], entries: Callable[[int], Iterable[Entry]], *, has_more: bool
        ) -> Items:
            items = [*(_Item(f"{each}  ▾", "chip") for each in texts), *[_Item("+")] * has_more]
            return [(each, None, partial(entries, place)) for place, each in enumerate(items)]

        def switch(text: str, is_on: bool, other: Query) -> Items:
            return [(_Item(text, is_on=is_on), partial(self.host.go, other), None)]

        def laid(**changes: object) -> Query:
            return replace(query, layout=replace(layout, **changes))  # type: ignore[arg-type]

        top = _("Top {count}", count=layout.top) if layout.top else _("All rows")
        lifts: Items = [
            (
                _Item(f"{time_label(*each)}  ×", "chip"),
                partial(self.host.go, laid(times=tuple(own for own in layout.times if own != each))),
                None,
            )
            for each in layout.times
        ]
        return [
            *word(_("Show")),
            *menus(
                [known[each].title if each in known else each for each in layout.measures],
                self._measures,
                has_more=True,
            ),
            *word(_("by")),
            *menus(list(map(dimension_name, layout.by)), self._rows, has_more=len(layout.by) < MOST_LEVELS),
            *word(_("across")),
            *menus(
                [dimension_name(layout.across)] if layout.across else [],
                lambda _place: self._across(),
                has_more=not layout.across,
            ),
            *word(_("against")),
            *menus([against[:1].upper() + against[1:]], lambda _place: self._baselines(), has_more=False),
            *lifts,
            *word(""),
            *switch(
                _("Like for like"), query.like_for_like, replace(query, like_for_like=not query.like_for_like)
            ),
            (_Item(f"{top}  ▾"), None, self._tops),
            *word(""),
            *switch(_("Table"), not layout.is_chart, laid(is_chart=False)),
            *switch(_("Chart"), layout.is_chart, laid(is_chart=True)),
        ]

    @property
    def _query(self) -> Query:
        return self.host.latest().explored

    def _choice(self, text: str, layout: Layout, is_chosen: bool | None = None) -> Entry:
        return text, is_chosen, partial(self.host.go, replace(self._query, layout=layout))

    def _measures(self, place: int) -> Iterable[Entry]:
        snapshot, layout = self.host.latest(), self._query.layout
        if snapshot.figures is None:
            return
        days, own = snapshot.figures.total.days, layout.measures
        if place < len(own) and len(own) > 1:
            yield self._choice(_("Remove"), replace(layout, measures=(*own[:place], *own[place + 1 :])))
            yield None
        for name, measure in snapshot.business.measures.by_name.items():
            if not lacked_by(days.in_full or days, Query(), measure):
                yield self._choice(
                    measure.title,
                    replace(layout, measures=_with(own, place, name)),
                    own[place : place + 1] == (name,),
                )

    def _rows(self, place: int) -> Iterable[Entry]:
        layout = self._query.layout
        if place < len(layout.by) and len(layout.dimensions) > 1:
            yield self._choice(_("Remove"), replace(layout, by=(*layout.by[:place], *layout.by[place + 1 :])))
            yield None

        def choose(name: str) -> Layout:
            other = layout.by[place] if place < len(layout.by) else None
            return replace(
                layout,
                by=_with(layout.by, place, name),
                across=other if name == layout.across else layout.across,
                sorted_by="",
            )

        yield from self._dimensions(choose, layout.by[place : place + 1])

    def _across(self) -> Iterable[Entry]:
        layout = self._query.layout
        if layout.across:
            yield self._choice(_("Remove"), replace(layout, across=None))
            yield None

        def choose(name: str) -> Layout:
            by = (layout.across if each == name else each for each in layout.by)
            return replace(layout, by=tuple(filter(None, by)), across=name, sorted_by="")

        yield from self._dimensions(choose, layout.dimensions[len(layout.by) :])

    def _dimensions(self, choose: Callable[[str], Layout], chosen: Sequence[str]) -> Iterable[Entry]:
        figures, has_products = self.host.latest().figures, "products" not in self.host.controls.lacking
        for names in filter(
            None, dimensions_of(figures.total.days, has_products=has_products) if figures else ()
        ):
            yield from (self._choice(dimension_name(each), choose(each), each in chosen) for each in names)
            yield None

    def _baselines(self) -> Iterable[Entry]:
        snapshot, query = self.host.latest(), self._query
        if (figures := snapshot.figures) is None:
            return
        names = {each.baseline.kind: Wording(snapshot).baseline(each.baseline) for each in figures.changes}
        names |= {"target": _("target")} if figures.roster.dimensions.targets else {}
        chosen = "target" if query.baseline == "target" else figures.change and figures.change.baseline.kind
        for kind, name in names.items():
            yield (
                name[:1].upper() + name[1:],
                kind == chosen,
                partial(self.host.go, replace(query, baseline=kind)),
            )

    def _tops(self) -> Iterable[Entry]:
        layout = self._query.layout
        for top in (0, *_TOPS):
            yield self._choice(
                _("Top {count}", count=top) if top else _("All rows"),
                replace(layout, top=top),
                top == layout.top,
            )


def _with(names: tuple[str, ...], place: int, name: str) -> tuple[str, ...]:
    """One that is there already changes places with the one that it replaces."""
    swapped = [names[place] if each == name and place < len(names) else each for each in names]
    return tuple(dict.fromkeys([*swapped[:place], name, *swapped[place + 1 :]]))
