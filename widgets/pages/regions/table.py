"""Regions ranked or, inside one, the next level of the stores' hierarchy."""

from PySide6.QtWidgets import QWidget

from indicators.figures.areas import Area, areas
from indicators.language import _, dotted, ngettext
from indicators.snapshot.snapshot import Part, Snapshot
from themes.formats import DASH
from widgets.content.store_wording import INCIDENT_MARK
from widgets.content.wording import Wording, level_words
from widgets.kit.buttons import add_button, literal
from widgets.kit.canvas import LEFT, Style
from widgets.kit.list_panel import ListFrame, RowListPanel
from widgets.kit.row_list import Rows
from widgets.kit.row_painting import SHAPE, Column, ListRow


class AreaTable(RowListPanel):
    part = Part.STORES

    tallest_row = 104

    def __init__(self, parent: QWidget, *, is_wall: bool) -> None:
        super().__init__(parent, _("Regions"), is_wall=is_wall)
        self.back = add_button(self.tool_layout, "")
        self.stores = add_button(self.tool_layout, "")
        self.tool_layout.addStretch()
        self._areas: tuple[object, dict[str, Area]] = (None, {})

    def describe(self, snapshot: Snapshot, wording: Wording) -> ListFrame | None:
        if (figures := snapshot.figures) is None or (stores := figures.stores) is None:
            return None
        places, words, formats = wording.places(), level_words(snapshot.level), wording.formats
        if self._areas[0] != (stores, snapshot.desk):
            self._areas = (
                (stores, snapshot.desk),
                {each.name or "": each for each in areas(stores, snapshot.desk, snapshot.level)},
            )
        found = self._areas[1]
        best = max([1, *(each.amount for each in found.values())])
        self.rows = Rows(list(found), lambda name: _row(found[name], words.lacking, best, wording))
        self.back.setVisible(bool(places))
        self.back.setText(literal("← " + (places[-2] if len(places) > 1 else _("All regions"))))
        self.stores.setText(ngettext("List {count} store", "List all {count} stores", len(stores.order)))
        has_pace = any(each.target and each.target.pace is not None for each in found.values())
        columns = [
            Column("rank", _("Rank"), "88"),
            Column("name", words.singular, align=LEFT),
            Column(SHAPE, "", "8" * 6, need=2),
            Column(
                "amount",
                wording.basis(),
                max((formats.short_money(each.amount) for each in found.values()), key=len, default="") + "8",
                is_strong=True,
            ),
            Column("change", _("Like for like"), "▲ 188.8%", need=6),
            Column("target", _("Pace") if has_pace else _("Target"), "188%", need=5),
            Column("stores", _("Stores"), "8,888", need=1),
            Column("state", _("State"), "▼ " + _("{count} to call", count=88), LEFT, need=7),
        ]
        unused = {
            "change": not any(each.like_for_like for each in found.values()),
            "target": not any(each.target for each in found.values()),
        }
        footnote = (
            _("Like for like is against {baseline}", baseline=wording.baseline(figures.change.baseline))
            if figures.change and not unused["change"]
            else ""
        )
        return ListFrame(
            dotted(*places) or words.plural,
            tuple(each for each in columns if not unused.get(each.key)),
            wording.gap(stores.gap) or footnote,
        )

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        super().present(snapshot, wording, style)
        self.lay_out()


def _row(area: Area, unplaced: str, best: int, wording: Wording) -> ListRow:
    formats, target, state = wording.formats, area.target, ""
    if area.incident:
        state = f"{INCIDENT_MARK} " + (_("Down") if area.incident.kind == "down" else _("Low"))
    elif area.to_call:
        state = "▼ " + _("{count} to call", count=formats.count(area.to_call))
    cells = {
        "rank": str(area.rank),
        "name": area.name or unplaced,
        "amount": formats.short_money(area.amount),
        "change": formats.change((area.like_for_like.ratio if area.like_for_like else None), 1),
        "target": DASH
        if target is None
        else wording.attained(target)
        if target.pace is None
        else formats.percent(target.pace),
        "stores": formats.count(area.stores),
        "state": state,
    }
    return ListRow(cells, "alarm" if area.incident else None, round(area.amount / best, 3))
