"""Explore as a table, with every row unfolded and a column for each dimension."""

from indicators.figures.pivot import TOTAL, Pivot
from indicators.figures.pivot import Row as PivotRow
from indicators.language import _, dotted
from indicators.model.measures import Measure
from widgets.content.explore_wording import ExploreWording, as_cell, difference, dimension_name
from widgets.content.table import Column, Row, Table, measure_column
from widgets.content.wording import Wording


def explored(wording: Wording) -> Table | None:
    if (pivot := wording.snapshot.detail(Pivot)) is None:
        return None
    words, first = ExploreWording(pivot, wording), pivot.measures[0]
    if reason := words.why_empty():
        return Table.of("explore", _("Explore"), [Column("name", _("Name"))], [], if_empty=reason)
    # Each part's key, measure, column and title.
    parts: list[tuple[str, Measure, int | None, str]] = [
        (
            f"{place} {measure.name}",
            measure,
            place,
            dotted(words.label(pivot.crossed[0], cell), measure.title * (measure != first)),
        )
        for measure in pivot.measures
        for place, cell in enumerate(pivot.columns)
    ]
    parts += [(each.name, each, None, each.title) for each in pivot.measures]
    columns = [Column(f"by {place}", dimension_name(each)) for place, each in enumerate(pivot.layout.by)] or [
        Column("by 0", _("Name"))
    ]
    for key, measure, column, title in parts:
        kind, is_shown = measure_column(measure).kind, column is None or measure == first
        columns.append(Column(f"={key}", title, kind, 9 * is_shown))
        sides = {"compared": words.compared_heading()} if pivot.is_compared_in_part else {}
        for side, label in (sides | {"baseline": words.baseline_heading()}).items():
            name = dotted(title, label[:1].lower() + label[1:])
            columns.append(
                Column(f"{side} {key}", name, kind, 9 * (column is None and measure == first), label=label)
            )
        is_share = measure.kind == "share"
        change = _("Change in points") if is_share else _("Change")
        columns.append(
            Column(
                f"change {key}",
                dotted(title, change),
                "points" if is_share else "change",
                9 * is_shown,
                label=change,
            )
        )

    def row(own: PivotRow) -> Row:
        summary = pivot.levels[own.depth - own.is_others]
        names = [words.label(summary, own.cell, each) for each in range(len(summary.by))]
        names += [words.row_name(own)] * own.is_others
        cells: dict[str, object] = {
            f"by {place}": each
            for place, each in enumerate([*names, _("All")][: max(len(pivot.layout.by), 1)])
        }
        for key, measure, column, _title in parts:
            figure = pivot.figure(own, measure, column)
            cells[f"={key}"], cells[f"baseline {key}"] = (as_cell(measure, each) for each in figure[:2])
            cells[f"compared {key}"] = as_cell(measure, figure.compared)
            cells[f"change {key}"] = difference(figure) if measure.kind == "share" else figure.change
        return cells | {"is_strong": pivot.can_open(own), "narrow": pivot.link(own)}

    rows = [*pivot.rows(lambda _row: True), TOTAL]
    return Table(
        "explore", _("Explore"), columns, rows, row, words.title(), footnote=" ".join(words.remarks())
    )
