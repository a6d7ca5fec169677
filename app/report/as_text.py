"""A snapshot as plain text."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from app.export.cells import Table, spell_cell
from app.export.tables import Tables
from app.host.notes import printable
from app.report.details import details_as_text
from app.report.text_table import table_lines
from indicators.figures.comparison import Change
from indicators.figures.figures import Figures, Headline, Stores
from indicators.language import _, dotted
from indicators.model.dimensions import Group
from indicators.snapshot.snapshot import Snapshot
from widgets.content.doubt_wording import DoubtWording
from widgets.content.store_wording import StoreWording, why_unjudged
from widgets.content.wording import Wording, group_name, ranking_title

_LEADERS = 10
Section = tuple[str, Sequence[Sequence[str]]]


def as_line(snapshot: Snapshot) -> str:
    wording, headline = Wording(snapshot), snapshot.figures.headline if snapshot.figures else None
    amount = wording.formats.money(headline.amount if headline else None, cents=True)
    return printable(" · ".join(filter(None, [f"{wording.headline_label()} {amount}", *_cautions(snapshot)])))


def as_text(snapshot: Snapshot, page: str) -> str:
    wording = Wording(snapshot)
    lines = [
        f"{snapshot.business.name} · {wording.period_and_scope()}",
        " · ".join(filter(None, _cautions(snapshot))),
    ]
    if page in snapshot.details:
        lines += details_as_text(snapshot, page)
    elif tables := page != "overview" and Tables(snapshot).of(page):
        lines += [line for each in tables for line in ("", each.title, *_table_lines(each, wording))]
    elif snapshot.figures:
        for title, rows in _sections(snapshot.figures, wording):
            lines += ["", title, *_aligned(rows)]
    return "\n".join(map(printable, lines))


def _table_lines(table: Table, wording: Wording) -> Iterator[str]:
    columns = {name: [each.get(name) for each in table.records] for name in table.columns}
    return table_lines(
        (
            name,
            [spell_cell(each, wording.formats) for each in cells],
            any(isinstance(each, str) for each in cells),
        )
        for name, cells in columns.items()
    )


def _cautions(snapshot: Snapshot) -> list[str]:
    wording = DoubtWording(snapshot)
    return [
        wording.freshness(),
        wording.caveat()[0],
        *wording.cautions(),
        wording.pin(),
        wording.step(),
        *wording.restatements(),
        wording.history_age(),
        wording.skipped(),
    ]


def _sections(figures: Figures, wording: Wording) -> Iterator[Section]:
    def money(units: int) -> str:
        return wording.formats.money(units, cents=True)

    if figures.headline is None:
        yield f"{wording.no_headline()}.", []
        return
    yield _("Total"), _total(figures, figures.headline, wording)
    yield _("Compared with"), [_comparison(each, wording) for each in figures.changes]
    for group in figures.channels.groups if figures.channels else ():
        title = (
            _("Channels")
            if group.group is Group.OTHER
            else _("{group} channels", group=group_name(group.group))
        )
        yield title, [(line.channel.name, money(line.amount)) for line in group.lines]
    if figures.stores:
        yield from _stores(figures.stores, wording)
    if figures.hours:
        yield (
            _("By hour"),
            [
                (
                    f"{each.day} " * figures.is_campaign + f"{each.hour:02}:00",
                    money(each.amount),
                    _("so far") * each.is_open,
                )
                for each in figures.hours.elapsed
                if each.amount
            ],
        )
    parts = {_("Channels"): figures.channels, _("Stores"): figures.stores, _("Hours"): figures.hours}
    if gaps := [(name, wording.gap(part.gap)) for name, part in parts.items() if part and part.gap]:
        yield _("Parts that do not add up"), gaps


def _total(figures: Figures, headline: Headline, wording: Wording) -> list[Sequence[str]]:
    formats, totals, change, members = wording.formats, headline.totals, figures.change, figures.members
    against = (
        f"{formats.change(change.ratio, 1)} {wording.against(change)}"
        if change and change.ratio is not None
        else ""
    )
    rows: list[Sequence[str]] = [
        (wording.headline_label(), formats.money(headline.amount, cents=True), against)
    ]
    if totals.refunds is not None:
        rows += [
            (_("Paid"), formats.money(totals.sales, cents=True)),
            (_("Refunds"), formats.money(totals.refunds, cents=True)),
        ]
    rows += [
        (_("Orders"), formats.count(totals.orders)),
        (_("Average paid"), formats.money(headline.average_order, cents=True)),
    ]
    rows += [
        (each.title, formats.measure(each.kind, figures.measured.total(each), cents=True))
        for each in figures.measured.shown
    ]
    if members:
        new = "" if members.new is None else _("{new} from new members", new=formats.percent(members.new, 1))
        rows.append((_("Member share"), formats.percent(members.member, 1), new))
    if figures.target:
        rows.append(
            (
                _("Target"),
                formats.money(figures.target.target, cents=True),
                _("{attained} attained", attained=formats.percent(figures.target.attained, 1)),
            )
        )
    if figures.target and figures.target.due is not None and figures.target.pace is not None:
        due = _("{share} due by now", share=formats.percent(figures.target.due, 1))
        rows.append((_("Pace to target"), formats.percent(figures.target.pace, 1), due))
    if close := figures.projection:
        rows.append((_("Projected close"), formats.rough_money(close.mid), wording.heading_for()))
    if not figures.is_campaign and figures.campaign and figures.campaign.amount is not None:
        rows.append(
            (
                _("Campaign so far"),
                formats.money(figures.campaign.amount, cents=True),
                _("provisional") * (not figures.campaign.is_complete),
            )
        )
    return rows


def _stores(stores: Stores, wording: Wording) -> Iterator[Section]:
    formats = wording.formats
    for ranking in stores.rankings:
        title = ranking_title(ranking.group, is_alone=len(stores.rankings) == 1)
        leaders, chosen = ranking.leaders[:_LEADERS], stores.measured.chosen
        yield (
            dotted(
                _("{title}, of {count}", title=title, count=formats.count(ranking.count)),
                chosen.title if chosen else None,
            ),
            [
                (
                    f"{line.rank:>2}  {line.store.name}",
                    formats.measure(chosen.kind, line.value, cents=True)
                    if chosen
                    else formats.money(line.amount, cents=True),
                )
                for line in leaders
            ],
        )
    words = StoreWording(wording)
    if stores.unjudged:
        yield why_unjudged(stores.unjudged), []
        return
    trouble = [
        (words.incident_title(each), formats.rough_money(each.money), words.incident_reason(each))
        for each in stores.incidents
    ]
    trouble += [
        (stores.roster[each.store].name, formats.rough_money(each.money, signed=True), words.reason(each))
        for each in stores.flags.values()
    ]
    yield _("Needs attention") if trouble else _("No store is flagged"), trouble
    yield f"{words.yardstick(stores)}.", []


def _comparison(change: Change, wording: Wording) -> Sequence[str]:
    remark = wording.like_for_like(change.like_for_like) if change.like_for_like else ""
    return (
        wording.baseline(change.baseline),
        wording.formats.change(change.ratio, 1),
        wording.against(change) if change.reason else remark,
    )


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    width = max((cell_len(row[0]) + cell_len(row[1]) for row in rows), default=0) + 3
    for name, value, *remark in rows:
        yield f"  {name}{' ' * (width - cell_len(name) - cell_len(value))}{value}  {''.join(remark)}".rstrip()
