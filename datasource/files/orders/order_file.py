"""Reads order exports as order lines, and accounts for every row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from datasource.decode.dimension_rows import DimensionRows, Record
from datasource.decode.rejects import Rejects
from datasource.files.orders import labels
from datasource.files.orders.amounts import read_amounts
from datasource.files.orders.blanks import fill_blanks
from datasource.files.orders.booking import book_lines
from datasource.files.orders.classifying import RowClassifier
from datasource.files.orders.columns import (
    MONEY_FIELDS,
    is_known_header,
    map_columns,
    money_columns,
    with_profile,
)
from datasource.files.orders.currencies import GivenCurrency, RowCurrencies, wanted_currencies
from datasource.files.orders.kind_columns import SortingColumn, sorting_columns, with_columns
from datasource.files.orders.line_rates import RATE, LineRates, by_currency, currencies_of
from datasource.files.orders.lines import Lines
from datasource.files.orders.lists import KnownStores, join_stores
from datasource.files.orders.measures import (
    SPARE_MEASURES,
    measure_columns,
    measure_places,
    read_measures,
    with_costs_returned,
)
from datasource.files.orders.profiles import SHIPPING, Profile, profile_of
from datasource.files.orders.repeats import in_an_earlier_file
from datasource.files.orders.rows import Exclusion, OrderRows
from datasource.files.orders.timing import times_paid
from datasource.files.orders.total_rows import bare_rows, leave_out_subtotals, leave_out_totals
from datasource.files.orders.whole_orders import carry_down, leave_out_order_rows
from datasource.files.tables.cells import Cells, Mapped
from datasource.files.tables.column import TextColumn
from datasource.files.tables.opening import open_tables
from datasource.files.tables.options import FileOptions, Label, Meaning, Progress, argument, describe_rows
from datasource.files.tables.stated_currencies import possible_columns, texts_in
from datasource.files.tables.table import FileTable, plain_name
from datasource.problem import Problem
from indicators.language import _
from indicators.model.dimensions import Scope
from indicators.model.measures import Measures
from indicators.snapshot.row_count import LeftOut, RowCount

SOLE_STORE, SOLE_CHANNEL = "All stores", "All channels"
_NO_MEASURES = Measures()

Answers = Mapping[Label, Meaning]


@dataclass(frozen=True)
class Context:
    """What settings, the store list and the view say, as far as it bears on reading the files."""

    cutoff_hour: int = 0
    store_list: DimensionRows | None = None
    scope: Scope = field(default_factory=Scope)
    currency: GivenCurrency = field(default_factory=GivenCurrency)
    # They are to be written beside a live source's own.
    keeps_store_ids: bool = False
    # Sales in several currencies can then be kept, each in its own.
    has_rates: bool = False


NO_CONTEXT = Context()


@dataclass(frozen=True)
class OrderFiles:
    lines: Lines
    stores: KnownStores
    # The ids of those that are in another currency.
    foreign_stores: frozenset[str]
    products: Sequence[Record]
    mapping: Mapping[str, str]
    remarks: Sequence[str]
    currency: str | None
    # Whether it was chosen, or sales or stores in others were left out.
    is_narrowed: bool
    # Of the first text file whose encoding is not Unicode, or else of the first file.
    encoding: str
    # Its header and first rows. It no longer holds the file.
    first: FileTable
    profile: str | None
    rows: RowCount
    # What the options said of values that would otherwise have been asked about.
    answers: Answers
    # Which way round the exchange rates were read. None with none.
    are_rates_inverse: bool | None


def read_order_files(
    paths: Sequence[Path],
    options: FileOptions,
    rejects: Rejects,
    progress: Progress = lambda _share: None,
    recall: Callable[[Sequence[str]], Answers] = lambda _headers: {},
    measures: Measures = _NO_MEASURES,
    context: Context = NO_CONTEXT,
) -> OrderFiles:
    """The files are read as one, so that a date in any of them can settle the order of day and month.

    `recall` gives the earlier answers about files with these headers.
    """
    tables = _open(paths, options, progress)
    earlier, profile = recall(tables[0].headers), profile_of(tables[0])
    sources = _map(tables, options, profile, measures)
    wider = [_with_extras(each, options, profile) for each in sources]
    wanted, options = wanted_currencies(options, sources)
    columns = sorting_columns(wider, options, profile)
    cells = Cells(
        [with_columns(each, columns) for each in wider],
        {*MONEY_FIELDS, SHIPPING, *measure_columns(measures)},
        lambda share: progress(0.1 + 0.5 * share),
    )
    options = profile.completed(options) if profile else options
    rows = OrderRows(cells, options, rejects, profile, context.cutoff_hour)
    currency_header = sources[0].headers.get("currency")
    carry_down(
        rows,
        [
            "currency",
            *(
                each.name
                for each in columns
                if each.kind in ("status", "flag") or each.header == currency_header
            ),
        ],
    )
    is_bare = bare_rows(rows)
    fill_blanks(rows)
    classifier = RowClassifier(rows, columns, earlier)
    classifier.leave_out_known()
    paid_at = times_paid(rows, classifier.rows_that_are("paid", "undone"))
    progress(0.75)
    stores = labels.names_in(rows, "store", SOLE_STORE, "(no store)")
    channels = labels.names_in(rows, "channel", SOLE_CHANNEL, "(no channel)")
    known = _known_stores(rows, stores, context.store_list)
    if not context.keeps_store_ids:
        named, stores = stores, labels.told_apart_by_region(rows, stores, paid_at, known.listed)
        known = known if stores is named else _known_stores(rows, stores, context.store_list)
    list_name = context.store_list.source if context.store_list else ""
    currencies = RowCurrencies(rows, stores, known, list_name, context.currency)
    given, own_rates = context.currency.code or None, None
    if (
        RATE in rows
        and not context.has_rates
        and (currencies.are_foreign or RATE in options.columns)
        and not wanted
    ):
        own_rates = found if (found := LineRates(rows, currencies.of_rows, given)).are_usable else None
    rows.may_mix_currencies = bool(own_rates or context.has_rates) and options.columns.get("currency") != ""
    currencies.leave_out_others(wanted, context.scope)
    orders = labels.order_numbers(rows, stores)
    amounts = read_amounts(rows, orders)
    progress(0.9)
    leave_out_totals(rows, amounts.paid, paid_at, stores)
    copies = in_an_earlier_file(rows, orders, paid_at, amounts.paid, stores.codes.astype(np.int64))
    rows.leave_out(copies, Exclusion("in_two_files", _("also in an earlier file")))
    leave_out_order_rows(rows, amounts.paid, orders)
    leave_out_subtotals(rows, is_bare, amounts.paid, paid_at, stores)
    answers = classifier.ask_about_the_rest(amounts.paid, orders, can_add=not currencies.are_mixed)
    parts = currencies.parts(amounts.written)
    if not rows.kept.any():
        raise Problem(_nothing_counts(rows, rows.left_out(amounts.written, parts, None), rejects))
    if is_mixed := rows.may_mix_currencies and any(texts_in(currencies.of_rows, rows.kept)):
        currencies.check_each_row()
        currency = own_rates.reporting if own_rates else given
        channels = by_currency(channels, currencies.of_rows, currency)
    else:
        currency = currencies.sole()
    if "refund" not in {*options.columns, *sources[0].places} and not profile:
        for header in money_columns(tables[0], "refund", sources[0].places.values()):
            text = _(
                "{column} is not subtracted. If the amount is not net of it, add {option}.",
                column=header,
                option=argument("map", f"refund={header}"),
            )
            rows.remark(text)
    lines, products = book_lines(
        rows,
        classifier,
        amounts,
        paid_at,
        stores,
        channels,
        orders,
        read_measures(
            rows, measures, amounts, currencies.of_rows if is_mixed else currency or context.currency.code
        ),
    )
    lines = with_costs_returned(lines, measures)
    lines = replace(own_rates.convert(lines) if own_rates else lines, rate=None)
    foreign = currencies.foreign_stores(None if is_mixed else currency)
    mapping = {
        name: header for name, header in sources[0].headers.items() if name != RATE or own_rates
    } | currencies.mapping
    is_chosen = any(
        plain_name(name) == plain_name(mapping.get("currency", "")) for name, _value in options.only
    )
    encodings = [each.encoding_name for each in tables]
    return OrderFiles(
        lines,
        _known_stores(rows, stores, context.store_list),
        foreign,
        products,
        mapping | (_as_fields(columns) if profile else {}),
        rows.remarks,
        currency,
        bool(currency and not is_mixed and (wanted or is_chosen or foreign or parts)),
        next((each for each in encodings if each and not each.startswith("utf")), encodings[0]),
        replace(tables[0], read=lambda _places, _amounts: iter(())),
        profile.name if profile else None,
        RowCount(
            int(rows.kept.sum()),
            None if len(currencies_of(lines)) > bool(is_mixed and not own_rates) else int(lines.amount.sum()),
            rows.left_out(amounts.written, parts, currency),
        ),
        answers,
        options.rate_direction == "inverse" if own_rates else None,
    )


def _with_extras(source: Mapped, options: FileOptions, profile: Profile | None) -> Mapped:
    """With the columns that are read though they are no field."""
    shipping = profile.shipping_in(source) if profile else {}
    return Mapped(source.table, {**source.places, **shipping, **possible_columns(source, options)})


def _known_stores(rows: OrderRows, stores: TextColumn, listed: DimensionRows | None) -> KnownStores:
    said = rows.last_said(stores, "id", {"name": "store_name", "region": "region"}) if "store" in rows else {}
    return join_stores(stores.texts.to_pylist(), said, listed)


def _as_fields(columns: Sequence[SortingColumn]) -> dict[str, str]:
    return {each.kind: each.header for each in reversed(columns) if each.kind in ("status", "type")}


def _open(paths: Sequence[Path], options: FileOptions, progress: Progress) -> list[FileTable]:
    tables: list[FileTable] = []
    for number, path in enumerate(paths):
        progress(0.1 * number / len(paths))
        tables += open_tables(path, options, is_known_header)
    return tables


def _map(
    tables: Sequence[FileTable], options: FileOptions, profile: Profile | None, measures: Measures
) -> list[Mapped]:
    """A profile's rules for rows hold for all the files, so they must all be that export."""
    for table in (each for each in tables if profile_of(each) is not profile):
        raise Problem(
            _(
                "{one} and {other} are different kinds of export: open them apart.",
                one=tables[0].name,
                other=table.name,
            )
        )
    own, sources = measure_columns(measures), []
    for table in tables:
        given = {name: header for name, header in options.columns.items() if name not in own}
        source = map_columns(table, with_profile(table, given, profile))
        sources.append(Mapped(table, {**source.places, **measure_places(source, options.columns, measures)}))
    partial = {name for name in SPARE_MEASURES if any(name not in each.places for each in sources)}
    sources = [
        Mapped(each.table, {name: at for name, at in each.places.items() if name not in partial})
        for each in sources
    ]
    for each in sources:
        # A file may give its currency in some other way.
        if differing := (each.places.keys() ^ sources[0].places.keys()) - {"currency"}:
            raise Problem(
                _(
                    "Only one of {one} and {other} has a column for the {field}: "
                    "mend it, or leave that out with --map {field}=",
                    one=sources[0].table.name,
                    other=each.table.name,
                    field=min(differing),
                )
            )
    return sources


def _nothing_counts(rows: OrderRows, left_out: Sequence[LeftOut], rejects: Rejects) -> str:
    reasons = [f"{each.words} ({describe_rows(each.rows, each.amount or None)})" for each in left_out]
    text = _(
        "No paid order line could be read from {files}: {why}.",
        files=rows.cells.names,
        why="; ".join([*reasons, *map(str, rejects.samples()[:1])]) or _("it has no rows under its header"),
    )
    return text + rows.cells.sources[0].table.encoding_advice if rejects.count else text
