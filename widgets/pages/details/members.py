"""The Members page."""

from indicators.details.members import Members
from indicators.language import _
from indicators.model.money import SCALE
from widgets.content.plot import Plot
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button
from widgets.kit.canvas import Box
from widgets.kit.chart_view import ChartContent, ChartView
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.details.page import DetailPage
from widgets.pages.details.retention import RetentionPanel
from widgets.pages.details.segment_dialog import SegmentDialog
from widgets.pages.tiles import Tile, TilesPanel


class _Tiles(TilesPanel):
    def describe(self, wording: Wording) -> tuple[Tile, ...] | None:
        if (members := wording.snapshot.detail(Members)) is None:
            return None
        buyers, formats, day = (
            members.buyers,
            wording.formats,
            wording.formats.day_of_month(wording.snapshot.day),
        )
        return (
            Tile(_("Buyers"), formats.count(buyers.count), _("members, each counted once")),
            Tile(
                _("New buyers"),
                formats.count(buyers.new),
                _("{count} returning", count=formats.count(buyers.count - buyers.new)),
            ),
            Tile(_("Spend per buyer"), formats.money(buyers.spend), wording.basis()),
            Tile(_("Buyers in 7 days"), formats.count(members.weekly), _("to {day}", day=day)),
            Tile(_("Buyers in 30 days"), formats.count(members.monthly), _("to {day}", day=day)),
        )


class _DailyPanel(ChartView):
    def describe(self, wording: Wording) -> ChartContent | None:
        members = wording.snapshot.detail(Members)
        if members is None or len(members.daily) < 2:
            return None
        daily, formats = members.daily, wording.formats
        bars = tuple((place, count * SCALE) for place, (_day, count) in enumerate(daily))
        whole = len(bars) - wording.snapshot.details["members"].ask.is_open

        def tip(place: int) -> tuple[str, str]:
            return formats.day(daily[place][0]), formats.count(daily[place][1])

        labels = tuple(
            (place, formats.day_of_month(daily[place][0]))
            for place in range(len(daily) // 8, len(daily), max(len(daily) // 4, 1))
        )
        plot = Plot(range(len(daily)), labels, bars[:whole], bars[whole:], kind="count", tip=tip)
        return ChartContent(_("Buyers by day"), plot)


class MembersPage(DetailPage):
    def build(self) -> None:
        super().build()
        self.tiles = self.add(_Tiles(self), "tiles")
        self.retention = self.add(RetentionPanel(self), "retention")
        self.daily = self.add(_DailyPanel(self), "daily")
        self.tiers, self.sources = self.add_lists("tiers", "sources")
        self.segments = add_button(self.age.tool_layout, _("Segments…"))
        self.segments.clicked.connect(self._open_segments)

    def panels(self, box: Box) -> Split:
        groups = row((1, self.tiers), (1, self.sources))
        return {
            "tall": column((5, self.retention), (3, self.daily), (3, groups)),
            "wide": row((34, self.retention), (30, self.daily), (36, groups)),
            "usual": row((52, self.retention), (48, column((46, self.daily), (54, groups)))),
        }[shape_of(box)]

    def _open_segments(self) -> None:
        if self.host.latest().is_masked:
            self.host.tell(_("Segments are not open to visitors."))
        elif controls := self.host.controls.details:
            SegmentDialog(self, controls.segments, self.host.latest()).open()
