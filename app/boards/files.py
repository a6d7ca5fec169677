"""The board on a user's own order files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np
from babel.numbers import is_currency

from app.boards.answers import AnswerBook
from app.boards.file_rates import FileRates
from app.boards.session import Session
from app.host.notes import note
from app.host.paths import records_file
from datasource.clock import ScriptedClock
from datasource.connections.source import Source
from datasource.days.made import MadeDays
from datasource.decode.dimension_rows import (
    DIMENSION_SPECS,
    PRODUCT_SPEC,
    TARGET_SPEC,
    DimensionRows,
    build_dimensions,
    product_list,
)
from datasource.decode.rows import Decoding
from datasource.details.files import FileSource, no_products
from datasource.feed.board import Board
from datasource.feed.feed import Feed, Routes
from datasource.files.orders.currencies import GivenCurrency
from datasource.files.orders.extent import Ending, ending_of, first_weekday, grain_of
from datasource.files.orders.line_rates import currencies_of
from datasource.files.orders.lines import Lines, wall_of
from datasource.files.orders.lists import join_lists
from datasource.files.orders.measures import with_listed_costs
from datasource.files.orders.order_file import Context, OrderFiles
from datasource.files.orders.products import with_list
from datasource.files.orders.recording import NEVER_STALE, Recording
from datasource.files.orders.zones import zone_of_times
from datasource.files.tables.dimension_file import ShownCurrency, read_dimension_file
from datasource.files.tables.opening import files_in
from datasource.files.tables.options import FileOptions, Progress, describe_rows
from datasource.problem import Problem
from indicators.engine.local_time import cutoff_warning
from indicators.language import _, dotted
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY, Calendar
from indicators.model.dimensions import Dimensions
from indicators.model.period import LONGEST_RANGE_DAYS, FiscalCalendar
from indicators.model.query import Query
from themes.appearance import Appearance
from widgets.content.plan import WallPlan

# Among several files, these names mark the ones that hold no orders.
_DIMENSION_NAMES = {
    "store": r"stores|shops|branches|store.?list|门店(?:列表|信息|清单)?",
    "product": r"products|product.?list|catalog(?:ue)?|商品(?:列表|信息|清单)?",
    "target": r"targets?|budgets?(?:[\W_].*|\d+)?|(?:销售)?(?:目标|预算)",
    "rate": r"(?:exchange.?|fx.?)?rates|eurofxref.*|汇率",
    "closure": r"closures|days.?off|闭店日历",
}


@dataclass(frozen=True)
class FileRequest:
    paths: Sequence[Path]
    options: FileOptions = field(default_factory=FileOptions)
    query: Query = field(default_factory=Query)
    currency: str | None = None
    # Files of stores, products, targets, rates and closures, by dimension.
    dimensions: Mapping[str, Path] = field(default_factory=dict)
    # From settings. Its zone is not used, since a file's times are taken as written.
    declared: Business = field(default_factory=Business)
    appearance: Appearance = field(default_factory=Appearance)
    plans: tuple[WallPlan, ...] = (WallPlan(),)

    def sorted_out(self) -> tuple[list[Path], dict[str, Path]]:
        """The order files, and the others."""
        files, others = files_in(self.paths), dict(self.dimensions)
        for name, pattern in _DIMENSION_NAMES.items():
            named = [each for each in files if re.fullmatch(pattern, each.stem, re.IGNORECASE)]
            if len(named) == 1 and {*files} - {*named, *others.values()}:
                others.setdefault(name, named[0])
        apart = [each.resolve() for each in others.values()]
        return [each for each in files if each.resolve() not in apart] or files, others


def how_read(orders: OrderFiles, *, with_amounts: bool = True) -> list[str]:
    """The columns come first, and then what became of the rows."""
    columns = ", ".join(f"{name}={column}" for name, column in orders.mapping.items())
    count = orders.rows
    left_out = "; ".join(
        f"{each.words} ({describe_rows(each.rows, each.amount or None if with_amounts else None)})"
        for each in count.left_out
    )
    rows = _(
        "Rows read: {read}. Counted: {counted}.",
        read=format(count.read, ","),
        counted=describe_rows(count.counted, count.amount if with_amounts else None),
    )
    kind = {
        "day": _("Each row is a total, not an order."),
        "week": _("Each row is a week's total."),
        "month": _("Each row is a month's total."),
    }[grain_of(orders.lines)]
    return [
        dotted(
            _("Columns: {columns}", columns=columns),
            orders.profile and _("Profile: {name}", name=orders.profile),
            orders.encoding and _("Encoding: {name}", name=orders.encoding),
        ),
        rows + " " + _("Left out: {reasons}.", reasons=left_out) if left_out else rows,
        *([kind] if orders.lines.are_totals else []),
        *orders.remarks,
    ]


def read_files(
    request: FileRequest, answers: AnswerBook, progress: Progress = lambda _share: None
) -> tuple[Session, OrderFiles]:
    files, others = request.sorted_out()
    options = request.options
    # A question about the orders' layout is not one about these.
    general = FileOptions(date_order=options.date_order, decimal=options.decimal, encoding=options.encoding)
    dimensions = {
        name: read_dimension_file(path, DIMENSION_SPECS[name], general)
        for name, path in others.items()
        if name not in ("target", "product", "rate")
    }
    given = (
        GivenCurrency(request.currency, "--currency", is_fixed=True)
        if request.currency
        else GivenCurrency(request.declared.currency or "")
    )
    context = Context(
        request.declared.calendar.cutoff_hour,
        dimensions.get("store"),
        request.query.scope,
        given,
        has_rates="rate" in others,
    )
    orders, rejects = answers.read(files, request.options, progress, context)
    business, of_lists = _business(request, orders, files), list[str]()
    rates = None
    if "rate" in others:
        own = replace(general, rate_direction=options.rate_direction)
        rates = FileRates(others["rate"], own, orders.lines, business.currency, business.calendar)
        business, dimensions["rate"] = replace(business, currency=rates.reporting or None), rates.rows
        of_lists.append(rates.remark)
        orders = replace(orders, are_rates_inverse="is_inverse" in rates.rows.records[0])
    shown = ShownCurrency(
        orders.currency or business.currency, orders.is_narrowed, of_lists.append, bool(rates)
    )
    listed = (
        read_dimension_file(others["product"], PRODUCT_SPEC, general, shown) if "product" in others else None
    )
    if "target" in others:
        columns = {"currency": ""} if request.options.columns.get("currency") == "" else {}
        dimensions["target"] = read_dimension_file(
            others["target"], TARGET_SPEC, replace(general, columns=columns), shown
        )
        _check_periods(dimensions["target"], business)
        dimensions["target"] = (
            rates.in_reporting(dimensions["target"], business) if rates else dimensions["target"]
        )
    skus = orders.lines.sku_ids
    products = (
        with_list(orders.products, listed.records, skus.to_pylist()) if listed and skus else orders.products
    )
    # A list's costs are in the reporting currency. With no rates, nothing says that that is the sales' own.
    if not orders.is_narrowed and (rates or not currencies_of(orders.lines)):
        orders = replace(
            orders, lines=with_listed_costs(orders.lines, products, rates.from_reporting() if rates else None)
        )
    days = orders.lines.days(business.calendar)
    # A week's or a month's total stands for all its days.
    days = (
        days
        if business.grain == "day"
        else sorted({business.fiscal.period(business.grain, each).last for each in days})
    )
    query = request.query.by_whole(business)
    query = replace(query, day=(day := _last_day(query, business, days)))
    ending = (
        ending_of(orders.lines, business.calendar)
        if day == days[-1] and business.grain == "day"
        else Ending()
    )
    end = business.calendar.day_end(day)
    if ending.cut_at is not None:
        # To the end of its minute, since days are compared by whole minutes.
        end = business.calendar.instant(wall_of(ending.cut_at - ending.cut_at % 60 + 60))
    clock = ScriptedClock(lambda: end)
    decoding = Decoding(business.calendar, clock, rejects=rejects)
    recording = Recording(orders.lines, business, decoding)
    recent = [orders.lines.store_ids[each] for each in _recent_stores(recording, business, day)]
    dimensions, strangers, dormant = join_lists(dimensions, orders.stores, recent, orders.foreign_stores)
    routes = Routes(recorded=recording, made=MadeDays(recording.name, recording.closed_days, decoding))
    # Each line has its currency by now.
    known = replace(
        build_dimensions(dimensions, decoding, business.fiscal, is_converted=True),
        dormant=dormant,
        sold=recording.sold_on(day if ending.cut_at or ending.is_stub else None),
        products=product_list(products if listed else ()),
    )
    has_zones = len({each.time_zone for each in known.stores.values()} - {None}) > 1
    business, known = _with_zones(request, business, known, orders.lines)
    if has_zones and orders.lines.has_times:
        of_lists.append(
            _("Times are taken to be on the clock of {zone}.", zone=home)
            if (home := business.calendar.home)
            else _("Times are taken to be on each store's own clock, so days and hours are local ones.")
        )
    feed = Feed(
        Source(business, rules=NEVER_STALE, dimension_files=dimensions), routes, decoding, dimensions=known
    )
    board = Board(feed, query)
    recording.take_in()
    recording.book(day)
    remarks = [
        *how_read(orders, with_amounts=not request.appearance.visitor),
        *(
            _("Read {file} as the {dimension} list.", file=path.name, dimension=_list_name(name))
            for name, path in others.items()
            if name != "rate"
        ),
        *of_lists,
        *filter(None, [cutoff_warning(known, business.calendar, day)]),
    ]
    remarks += (
        [_("Targets for stores that no file has: {stores}.", stores=", ".join(strangers[:5]))]
        if strangers
        else []
    )
    remarks[2:2] = _about(ending, day)
    details = FileSource(orders.lines, products, lambda: min(board.gatherer.playhead.instant or end, end))
    recording.remarks, recording.rows = tuple(remarks), orders.rows
    recording.fragment = day if ending.is_stub else None
    session = Session(
        board,
        file_days=[each for each in days if each <= day],
        records=records_file("desk", str(sorted(each.resolve() for each in files))),
        inputs=[*files, *others.values()],
        details=details,
        lacking=_lacking(orders),
        appearance=request.appearance,
        plans=request.plans,
    )
    if (
        request.query
        == Query(request.query.scope, measure=request.query.measure, layout=request.query.layout)
        and len(days) > 1
        and business.grain == "day"
        and query.scope.hour is None
    ):
        session.whole_range = query.over("range", day, max(days[0], day - (LONGEST_RANGE_DAYS - 1) * ONE_DAY))
    return session, orders


def file_session(request: FileRequest, progress: Progress = lambda _share: None) -> Session:
    session, orders = read_files(request, answers := AnswerBook(request.declared.measures), progress)
    answers.keep(orders.answers)
    for remark in session.board.status().remarks:
        note(remark)
    return session


def _business(request: FileRequest, orders: OrderFiles, files: Sequence[Path]) -> Business:
    given, name = request.declared, files[0].stem if len(files) == 1 else files[0].resolve().parent.name
    fiscal, grain = given.fiscal, grain_of(orders.lines)
    if grain == "week" and fiscal == FiscalCalendar():
        fiscal = replace(fiscal, week_starts=first_weekday(orders.lines, orders.mapping.get("date", "")))
    return replace(
        given,
        calendar=Calendar(cutoff_hour=given.calendar.cutoff_hour),
        fiscal=fiscal,
        name=name if given.name == Business.name else given.name,
        currency=request.currency
        or (orders.currency if is_currency(orders.currency or "") else given.currency),
        events=tuple(replace(each, at=each.at.replace(tzinfo=None)) for each in given.events),
        grain=grain,
        year_by=given.year_by if grain == "day" else "dates" if grain == "month" else "weekdays",
    )


def _with_zones(
    request: FileRequest, business: Business, known: Dimensions, lines: Lines
) -> tuple[Business, Dimensions]:
    """Where times are written on each store's own clock, its zone makes no difference."""
    zones = {each.id: each.time_zone for each in known.stores.values() if each.time_zone}
    declared = getattr(request.declared.calendar.zone, "key", None)
    if home := zones and zone_of_times(lines, zones, request.options.time_zone, declared):
        return replace(business, calendar=replace(business.calendar, home=home)), known
    plain = {own: replace(known.stores[own], time_zone=None) for own in zones}
    return business, replace(known, stores={**known.stores, **plain})


def _check_periods(targets: DimensionRows, business: Business) -> None:
    for name in {each["period"] for each in targets.records if isinstance(each["period"], str)}:
        if business.fiscal.lacks(name):
            raise Problem(_("There is a target for {period}, which the calendar does not have.", period=name))


def _last_day(query: Query, business: Business, days: Sequence[date]) -> date:
    """A longer period may end on a day with no sales."""
    day = query.day or days[-1]
    period = business.period(query.period, day, query.first)
    if period and not any(period.first <= each <= day for each in days):
        span = " – ".join(dict.fromkeys(map(str, (period.first, day))))
        raise Problem(
            _(
                "There are no paid orders on {day}; the orders run from {first} to {last}.",
                day=span,
                first=days[0],
                last=days[-1],
            )
        )
    return day


def _recent_stores(recording: Recording, business: Business, day: date) -> list[int]:
    stores = np.concatenate([recording.lines_on(each).store for each in (day, *business.history_for(day))])
    numbers: list[int] = np.flatnonzero(np.bincount(stores)).tolist()
    return numbers


def _about(ending: Ending, day: date) -> list[str]:
    if ending.is_stub:
        return [_("The file has only a fragment of {day}, so that day is not compared with others.", day=day)]
    if ending.cut_at is None:
        return []
    last = wall_of(ending.cut_at).time().isoformat("minutes")
    return [
        _("The file ends at {time} on {day}, so that day is compared only up to then.", time=last, day=day)
    ]


def _lacking(orders: OrderFiles) -> dict[str, str]:
    lacking = {"sources": _("A file has no Sources page."), "stock": _("Order files say nothing of stock.")}
    if orders.lines.sku is None:
        lacking["products"] = no_products()
    if orders.lines.member is None:
        lacking["members"] = _("These files have no column of members' ids.")
    return lacking


def _list_name(name: str) -> str:
    names = {
        "store": _("store"),
        "product": _("product"),
        "channel": _("channel"),
        "target": _("target"),
        "closure": _("closure"),
    }
    return names.get(name, name)
