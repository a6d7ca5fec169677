"""The line of controls that says what Explore shows, and the ready-made questions under it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QPushButton, QWidget

from indicators.figures.answerable import dimensions_of, lacked_by
from indicators.language import _
from indicators.model.query import MOST_LEVELS, Layout, Query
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
    act: Callable[[], object] | None = field(default=None, compare=False)
    entries: Callable[[], Iterable[Entry]] | None = field(default=None, compare=False)


class _Strip(View[tuple[_Item, ...]]):
    """Words and buttons, which run on to more lines when they must."""

    has_card = False

    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent)
        self.host = host
        self.buttons: dict[int, QPushButton] = {}

    def items(self, wording: Wording) -> list[_Item]:
        raise NotImplementedError

    def describe(self, wording: Wording) -> tuple[_Item, ...] | None:
        return tuple(self.items(wording)) or None if wording.figures else self.content

    def present(self, wording: Wording, style: Style) -> None:
        before = self.content
        super().present(wording, style)
        if self.content != before:
            self._make_buttons()

    def wanted_height(self, width: float) -> float:
        return max((each.bottom for each in self._boxes(width)), default=0) + _MARGIN * self.has_card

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
        for place, item in enumerate(self.content or ()):
            if item.act or item.entries:
                button = self.buttons[place] = QPushButton(literal(item.text), self)
                button.setObjectName(item.look)
                button.setCheckable(item.is_on is not None)
                button.setChecked(bool(item.is_on))
                button.setFocusPolicy(button.focusPolicy().TabFocus)
                if item.entries:
                    button.setMenu(live_menu(button, item.text, partial(self._entries, place)))
                else:
                    button.clicked.connect(partial(self._press, place))
                button.show()
        if focus in self.buttons:
            self.buttons[focus].setFocus()

    def _entries(self, place: int) -> Iterable[Entry]:
        entries = self.content and self.content[place].entries
        return entries() if entries else ()

    def _press(self, place: int) -> None:
        if self.content and (act := self.content[place].act):
            self.buttons[place].setChecked(bool(self.content[place].is_on))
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
            # A word stays with the button after it, and so does a switch with its other half.
            is_half = item.is_on is not None and any(
                each.is_on is not None for each in self.content[place + 1 :][:1]
            )
            after = self.buttons.get(place + 1) if button is None or is_half else None
            if x + own + (after.sizeHint().width() / scale + _GAP if after else 0) > width - margin and place:
                x, y = margin + 12, y + height + _GAP
            boxes.append(Box(x, y, own, height))
            x += own + _GAP
        return boxes

    def lay_out(self) -> None:
        for place, box in enumerate(self._boxes(self.box.width)):
            if self.look and place in self.buttons:
                self.buttons[place].setGeometry(box.scaled(self.look.scale).toRect())


class Questions(_Strip):
    def items(self, wording: Wording) -> list[_Item]:
        found = questions(wording, has_products="products" not in self.host.controls.lacking)
        asks = [_Item(name, "crumb", act=partial(self.host.go, each)) for name, each in found.items()]
        return [_Item(_("Start from")), *asks] if asks else []


class Choices(_Strip):
    has_card = True

    def items(self, wording: Wording) -> list[_Item]:
        query, layout, known = self._query, self._query.layout, wording.snapshot.business.measures.by_name
        against = _("target") if query.baseline == "target" else wording.compared_with() or _("None")

        def menus(
            texts: Sequence[str], entries: Callable[[int], Iterable[Entry]], *, has_more: bool
        ) -> list[_Item]:
            items = [*(_Item(f"{each}  ▾", "chip") for each in texts), *[_Item("+")] * has_more]
            return [replace(each, entries=partial(entries, place)) for place, each in enumerate(items)]

        def laid(**changes: Any) -> Callable[[], None]:
            return partial(self.host.go, replace(query, layout=replace(layout, **changes)))

        measures = [known[each].title if each in known else each for each in layout.measures]
        across = [dimension_name(layout.across)] if layout.across else []
        alike = partial(self.host.go, replace(query, like_for_like=not query.like_for_like))
        top = _("Top {count}", count=layout.top) if layout.top else _("All rows")
        return [
            _Item(_("Show")),
            *menus(measures, self._measures, has_more=True),
            _Item(_("by")),
            *menus(list(map(dimension_name, layout.by)), self._rows, has_more=len(layout.by) < MOST_LEVELS),
            _Item(_("across")),
            *menus(across, lambda _place: self._across(), has_more=not across),
            _Item(_("against")),
            _Item(f"{against[:1].upper()}{against[1:]}  ▾", "chip", entries=self._baselines),
            *(
                _Item(
                    f"{time_label(*each)}  ×",
                    "chip",
                    act=laid(times=tuple(own for own in layout.times if own != each)),
                )
                for each in layout.times
            ),
            _Item(""),
            _Item(_("Like for like"), is_on=query.like_for_like, act=alike),
            _Item(f"{top}  ▾", entries=self._tops),
            _Item(""),
            _Item(_("Table"), is_on=not layout.is_chart, act=laid(is_chart=False)),
            _Item(_("Chart"), is_on=layout.is_chart, act=laid(is_chart=True)),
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
