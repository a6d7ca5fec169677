"""Reads a column of numbers. The decimal mark is decided from the whole column, never guessed."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datasource.decode.rows import ABSENT
from datasource.files.tables.cells import Cells
from datasource.files.tables.column import TextColumn, matches
from datasource.files.tables.options import Unclear, choices_of
from datasource.files.tables.table import unit_of
from datasource.problem import Problem
from indicators.arrays import Ints, Mask
from indicators.language import _
from indicators.model import money
from indicators.model.currencies import currencies_among, currency_key, currency_named

_PLAIN = r"^-?[\d.,]*$"
_DRESSED = re.compile(
    r"(?P<before>[-+(]*)(?P<prefix>[^-+(\d.,]*(?:(?<=[a-z])\.)?)"
    r"(?P<number>[-+(]*[\d.,]*\d[.,]?\)?-?|-)(?P<suffix>[^-)\d]*)(?P<after>[-)]*)"
)
_SIGN = "[A-Z]{0,3}[$¢-¥֏؋৳៛₠-⃀]"
# What else is taken for a currency. After a number, K and CR are none.
_MARKS = {"prefix": re.compile(f"[A-Z]{{1,3}}|{_SIGN}"), "suffix": re.compile(f"[A-Z]{{3}}|{_SIGN}")}
_MOST_NAMED = 8
_PATTERNS = {
    mark: rf"^-?(?:(?:[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}})*[{other}]\d{{3}}|\d{{1,40}})"
    rf"(?:[{mark}]\d{{0,40}})?|[{mark}]\d{{1,40}})(?:e[-+]?\d{{1,2}})?$"
    for mark, other in (".,", ",.")
}


def read_numbers(
    column: TextColumn,
    rows: Mask,
    where: str,
    mark: str | None,
    *,
    favours_point: bool,
    may_mix: bool = False,
) -> pa.Array:
    """Each of the column's texts in a plain spelling, or null. Only those in `rows` decide how."""
    is_used, texts = column.are_used(rows), column.texts
    is_dressed = ~matches(texts, _PLAIN)
    if is_dressed.any():
        stripped = [_strip(text) for text in texts.filter(is_dressed).to_pylist()]
        texts = pc.replace_with_mask(
            texts, pa.array(is_dressed), pa.array([bare for bare, _sign in stripped])
        )
        signs = currencies_among(sign for _bare, sign in compress(stripped, is_used[is_dressed]))
        if len(signs) > 1 and not may_mix:
            raise Problem(mixed_currencies(where, signs))
    fits = {each: matches(texts, pattern) for each, pattern in _PATTERNS.items()}
    mark = mark or _decimal_mark(texts, {each: fits[each] & is_used for each in fits}, where, favours_point)
    plain = pc.replace_substring(pc.replace_substring(texts, "," if mark == "." else ".", ""), ",", ".")
    return pc.if_else(fits[mark], plain, None)


def currency_signs(column: TextColumn) -> TextColumn:
    """The currency that is written in each cell, or a blank."""
    if matches(column.texts, _PLAIN).all():
        return TextColumn.filled("", len(column))
    return column.rewritten((r"\d+", "1")).respelt(lambda each: _strip(each)[1])


def mixed_currencies(where: str, names: Sequence[str]) -> str:
    text = _(" and ").join(names[:_MOST_NAMED]) + ("…" if len(names) > _MOST_NAMED else "")
    return _(
        "Column {column} mixes currencies ({names}), which cannot be added up.", column=where, names=text
    )


def unit_in(cells: Cells, name: str) -> Decimal:
    """A header may say that its amounts are in cents, or in 万."""
    unit, *others = {unit_of(each.headers[name]) for each in cells.sources if name in each.places}
    if others:
        raise Problem(_("The files give column {column} in different units.", column=cells.column_name(name)))
    return unit


def as_decimals(numbers: pa.Array) -> pa.Array:
    """To twenty places, which leaves room to multiply two. One too large for any unit of money is null."""
    sizes = pc.abs(numbers.cast(pa.float64()))
    # Arrow does not check that digits and exponents fit in its 256 bits.
    numbers = pc.if_else(pc.less(sizes, 1e-20), "0", pc.if_else(pc.less_equal(sizes, 1e14), numbers, None))
    numbers = pc.replace_substring_regex(numbers, r"(\.\d{36})\d+", r"\1")
    return numbers.cast(pa.decimal256(35, 20), safe=False)


def multiplied(one: pa.Array, other: pa.Array) -> pa.Array:
    """Arrow allows a product more digits than these can have, which would leave none for a unit."""
    return pc.multiply(one, other).cast(pa.decimal256(69, 40))


def as_units(decimals: pa.Array, unit: Decimal = Decimal(1)) -> Ints:
    """In units of 1/10,000, rounded half up. `ABSENT` for a null, or for more than a line could be."""
    amounts = pc.multiply(decimals, unit)
    amounts = pc.if_else(pc.less(pc.abs(amounts), Decimal(money.LARGEST_LINE)), amounts, None)
    rounded = pc.round(amounts, money.PLACES, "half_towards_infinity").cast(pa.decimal128(18, money.PLACES))
    units: Ints = pc.multiply(rounded, Decimal(money.SCALE)).cast(pa.int64()).fill_null(ABSENT).to_numpy()
    return units


def _strip(text: str) -> tuple[str, str]:
    """A number's sign, digits and marks, and then its currency."""
    text = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text)).replace("−", "-").replace("–", "-")
    sign = ""
    if parts := _DRESSED.fullmatch(text):
        marks = [name for name in _MARKS if parts[name]]
        if marks and all(
            currency_named(parts[name]) or _MARKS[name].fullmatch(parts[name]) for name in marks
        ):
            # In $5 CAD, the code says more.
            sign, text = currency_key(parts[marks[-1]]), parts["before"] + parts["number"] + parts["after"]
    if negative := re.fullmatch(r"-(.*)|\((.*)\)|(.*)-", text):
        text = "-" + next(group for group in negative.groups() if group is not None)
    # An accounting format writes zero as a currency sign and a dash.
    return "0" if sign and text == "-" else text.removeprefix("+"), sign


def _decimal_mark(texts: pa.Array, fits: dict[str, Mask], where: str, favours_point: bool) -> str:
    def first(among: Mask) -> str:
        return str(texts[int(np.argmax(among))])

    only_point, only_comma = fits["."] & ~fits[","], fits[","] & ~fits["."]
    choices = choices_of("decimal", {".": _("1,234.5: a point"), ",": _("1.234,5: a comma")})
    if only_point.any() and only_comma.any():
        raise Unclear(
            _(
                "Column {column} has both {one} and {other}. Which is the decimal mark?",
                column=where,
                one=first(only_point),
                other=first(only_comma),
            ),
            choices,
        )
    if only_point.any() or only_comma.any():
        return "." if only_point.any() else ","
    if (unclear := fits["."] & matches(texts, "," if favours_point else "[.,]")).any():
        raise Unclear(
            _(
                "Column {column} has {number}. Which is the decimal mark?",
                column=where,
                number=first(unclear),
            ),
            choices,
        )
    return "."
