"""The currency of each row of order files. With no rates, only one currency's rows can count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from babel.numbers import is_currency

from datasource.files.orders.lists import KnownStores
from datasource.files.orders.rows import Exclusion, OrderRows
from datasource.files.tables.cells import Mapped
from datasource.files.tables.column import TextColumn
from datasource.files.tables.numbers import mixed_currencies
from datasource.files.tables.options import Choice, FileOptions, Unclear
from datasource.files.tables.stated_currencies import (
    CURRENCY,
    Statement,
    all_in_one,
    first_said,
    in_columns,
    in_headers,
    in_signs,
    other_than,
    possible_columns,
    texts_in,
    where_stated,
)
from datasource.files.tables.table import plain_name
from datasource.problem import Problem
from indicators.arrays import Ints, Mask
from indicators.language import _
from indicators.model import currencies
from indicators.model.dimensions import Scope

_MOST_OFFERED = 12


def wanted_currencies(options: FileOptions, sources: Sequence[Mapped]) -> tuple[list[str], FileOptions]:
    """`--only currency=EUR` needs no column of that name. Also gives the options without it."""
    # But a column of that name is only a filter if another may give the amounts' currency.
    has_rival = CURRENCY in options.columns or any(possible_columns(each, options) for each in sources)
    if has_rival and all(CURRENCY in map(plain_name, each.table.headers) for each in sources):
        return [], options
    wanted = [currencies.currency_key(value) for name, value in options.only if plain_name(name) == CURRENCY]
    return wanted, replace(
        options, only=tuple(each for each in options.only if plain_name(each[0]) != CURRENCY)
    )


@dataclass(frozen=True)
class GivenCurrency:
    """The one that the user gave, in which are the amounts that name none."""

    code: str = ""
    # The option or the setting.
    place: str = "business.currency"
    # Otherwise the files' own takes its place, if they name one.
    is_fixed: bool = False


class NoRates(Unclear):
    """A file of exchange rates would settle it too."""

    def __str__(self) -> str:
        return " ".join([super().__str__(), _("To convert them, give exchange rates with --rates FILE.")])


class RowCurrencies:
    """A row's currency comes from its column, its amount's cell, its header, the store list, or the user."""

    def __init__(
        self, rows: OrderRows, stores: TextColumn, known: KnownStores, list_name: str, given: GivenCurrency
    ) -> None:
        is_converted = rows.options.columns.get(CURRENCY) == ""
        self._given = GivenCurrency() if is_converted else given
        self._rows, self._stores, self._known = rows, stores, known
        self._money = [
            name for name in ("amount" if "amount" in rows else "price", "refund", "discount") if name in rows
        ]
        self._attribute, self._listed = (
            (None, {}) if is_converted else currencies.store_currencies(known.stores)
        )
        self._signs = [in_signs(rows.cells, name) for name in self._money]
        self._headers = [in_headers(rows.cells, name, rows.kept) for name in self._money]
        by_store = stores.respelt(lambda each: self._listed.get(each, ""))
        statements = [
            # With no row that counts, the amounts of those left out must still be kept apart.
            *in_columns(rows.cells, rows.kept | ~rows.kept.any(), rows.options, self._money[0]),
            *self._signs,
            *self._headers,
            Statement(self._attribute or "", list_name, by_store, may_be_harmless=True),
        ]
        self._statements = [each for each in statements if any(each.keys.texts.to_pylist())]
        named = (key for each in self._statements for key in each.keys.texts.to_pylist())
        if self._given.code and any(map(currencies.currency_named, named)):
            # A zero needs no sign, and a total that was left out may be a sum of several currencies.
            has_money = rows.amounts.where("[1-9]") & (rows.kept | ~rows.cells.is_labelled_total)
            has_sign = first_said(self._statements, len(rows.kept))[1] >= 0
            keys = TextColumn(pa.array(["", given.code]), (has_money | has_sign).astype(np.int32))
            where = _("{setting} for those that name none", setting=given.place)
            self._statements.append(
                Statement(rows.cells.header(self._money[0]), where, keys, may_be_harmless=True)
            )
        self._keys, self._said_by = first_said(self._statements, len(rows.kept))

    @property
    def mapping(self) -> dict[str, str]:
        header = next((each.header for each in self._statements if each.written), None)
        return {} if header is None else {CURRENCY: header}

    @property
    def are_mixed(self) -> bool:
        """Among the rows that count so far."""
        return len(self._among(self._rows.kept)) > 1

    @property
    def of_rows(self) -> TextColumn:
        """Blank for a row that names none."""
        meanings = currencies.merged({*self._keys.texts.to_pylist(), self._given.code})
        return self._keys.respelt(meanings.__getitem__)

    @property
    def are_foreign(self) -> bool:
        """Whether some rows that count are in another currency than the rest, or than the user's."""
        found = self._among(self._rows.kept)
        return len(found) > 1 or any(not currencies.may_be_one(each, self._given.code) for each in found)

    def parts(self, amounts: Ints) -> dict[str, Mask]:
        """The rows in each currency, if the files hold money in several."""
        has_money = amounts != 0
        if len(self._among(has_money)) < 2:
            return {}
        meanings = currencies.merged(keys := self._keys.texts.to_pylist())
        by_key = np.array([meanings[each] for each in keys])
        return {each: (by_key == each)[self._keys.codes] for each in sorted({*meanings.values()})}

    def leave_out_others(self, wanted: Sequence[str], scope: Scope) -> None:
        """A view of one currency's stores drops the others' rows too, since a window can widen its view."""
        rows, present = self._rows, self._among(self._rows.kept)
        wanted = [key for each in wanted for key in currencies.spellings_among(each, present) or [each]]
        if wanted and rows.kept.any() and not {*wanted} & {*present, ""}:
            raise Problem(
                _(
                    "No row of {files} is known to be in {currency}.",
                    files=rows.cells.names,
                    currency=wanted[0],
                )
            )
        if not (wanted or rows.may_mix_currencies) and len(present) > 1 and scope.wanted:
            covered = {each.id for each in self._known.stores if scope.covers(each)}
            is_covered = self._stores.rows_where(lambda each: each in covered or each == scope.store)
            seen = self._among(rows.kept & is_covered)
            wanted = [*seen, ""] if len(seen) == 1 else []
        header = self.mapping.get(CURRENCY, CURRENCY)
        for key in sorted({*present, ""} - {*wanted}) if wanted else ():
            words = f"{_('Currency')} = {key or _('(blank)')}"
            rows.leave_out(self._rows_in(key), Exclusion(f"{header}={key}", words))
        # Amounts with different signs could not even be read as numbers.
        are_mixed = (
            len(currencies.currencies_among(texts_in(each.keys, rows.kept))) > 1 for each in self._signs
        )
        if not rows.may_mix_currencies and any(are_mixed):
            self.sole()

    def check_each_row(self) -> None:
        """Its refund and its discount must be in the currency of its amount."""
        cells, own = self._rows.cells, self.of_rows
        for name in self._money:
            if other := other_than(own, cells, name, self._rows.kept):
                raise Problem(
                    mixed_currencies(cells.column_name(name), sorted({other, *self._among(self._rows.kept)}))
                )

    def sole(self) -> str | None:
        """Of the rows that count. It raises if there are several."""
        rows, found = self._rows, self._among(self._rows.kept)
        if len(found) > 1:
            raise self._question(found)
        # A refund or a discount may be in another currency than the amount beside it.
        for stated in (self._signs, self._headers):
            keys = currencies.currencies_among(
                key for each in stated for key in texts_in(each.keys, rows.kept)
            )
            if len(keys) > 1:
                raise Problem(mixed_currencies(where_stated(stated), keys))
        if found and any(each.written for each in self._statements):
            self._check_every_file_says(found[0])
        if found and not self._can_show(found[0]):
            question = _(
                "The amounts in {files} are in {own}, so they cannot be shown as {given} ({setting}).",
                files=rows.cells.names,
                own=found[0],
                given=self._given.code,
                setting=self._given.place,
            )
            advice = _(
                "If they have been converted, add --map currency=. Otherwise, give their own currency."
            )
            converted = Choice(_("they have been converted"), columns={CURRENCY: ""}, is_lasting=False)
            raise Unclear(question, [converted], advice)
        return found[0] if found else None

    def foreign_stores(self, currency: str | None) -> frozenset[str]:
        """Those with no sales that count, and which the list or their own rows put in another currency."""
        if currency is None:
            return frozenset()

        def is_other(key: str) -> bool:
            return len(currencies.currencies_among([key, currency])) > 1

        rows = self._keys.rows_where(is_other)
        others = {*texts_in(self._stores, rows), *(own for own, key in self._listed.items() if is_other(key))}
        return frozenset(others.difference(texts_in(self._stores, self._rows.kept)))

    def _can_show(self, key: str) -> bool:
        return currencies.may_be_one(key, self._given.code) or (is_currency(key) and not self._given.is_fixed)

    def _among(self, rows: Mask) -> list[str]:
        return currencies.currencies_among(texts_in(self._keys, rows)) if self._statements else []

    def _rows_in(self, currency: str) -> Mask:
        meanings = currencies.merged(texts_in(self._keys, self._rows.kept))
        return self._keys.rows_where(lambda each: meanings.get(each) == currency) & self._rows.kept

    def _question(self, found: Sequence[str]) -> Unclear:
        said_by = np.unique(self._said_by[self._rows.kept]).tolist()
        used = [self._statements[each] for each in said_by if each >= 0]
        tables = [each.table for each in self._rows.cells.sources]
        is_one_column = all(each.written and each.header == used[0].header for each in used) and all(
            table.headers.count(used[0].header) == 1 for table in tables
        )
        header = used[0].header if is_one_column else CURRENCY
        offered = [*filter(self._can_show, found)] or found
        choices = [
            Choice(_("{currency} only", currency=each), only=((header, each),))
            for each in offered[:_MOST_OFFERED]
        ]
        # The files agree with each other if it takes the user's own currency to make the mix.
        stated = [key for each in used[:-1] for key in texts_in(each.keys, self._rows.kept)]
        is_the_users = self._given.code in found and said_by[-1] == len(self._statements) - 1
        if all(each.may_be_harmless for each in used) or (
            is_the_users and len(currencies.currencies_among(stated)) < 2
        ):
            choices.append(all_in_one())
        return NoRates(mixed_currencies(where_stated(used), found), choices)

    def _check_every_file_says(self, currency: str) -> None:
        cells, kept = self._rows.cells, self._rows.kept
        files = cells.file_numbers
        for number in np.setdiff1d(
            files[kept & (self._said_by < 0)], files[kept & (self._said_by >= 0)]
        ).tolist():
            question = _(
                "{file} does not give its currency, and the other files are in {currency}.",
                file=cells.sources[number].table.name,
                currency=currency,
            )
            raise Unclear(question, [all_in_one()])
