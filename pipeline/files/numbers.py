"""Reads a column of numbers. The decimal mark is decided from the whole column, never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from datasource.problem import Problem

_CURRENCY_WORD = re.compile(r"^(?:[A-Z]{1,3}|Rs\.?|kr\.?)(?=[-+(\d.])|(?<=[\d)])(?:[A-Z]{3}|元|kr\.?|zł)$")
_GROUPING = re.compile(r"[\s'’]")
_PATTERNS = {
    mark: re.compile(
        rf"(?:(?:[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}})*[{other}]\d{{3}}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d{{1,2}})?"
    )
    for mark, other in (".,", ",.")
}


def read_numbers(
    texts: Iterable[str], where: str, mark: str | None, default_mark: str | None
) -> dict[str, Decimal]:
    """Each readable text's value. `default_mark` is the one that the file's format makes likely."""
    bare = {text: _strip(text) for text in set(texts)}
    signs = sorted(
        each for each in set(unicodedata.normalize("NFKC", "".join(bare))) if _is_currency_sign(each)
    )
    if len(signs) > 1:
        raise Problem(f"{where} mixes currencies ({' and '.join(signs)}), which cannot be added up.")
    mark = mark or _decimal_mark([digits for _, digits in bare.values()], where, default_mark)
    other = "," if mark == "." else "."
    return {
        text: Decimal(sign + digits.replace(other, "").replace(mark, "."))
        for text, (sign, digits) in bare.items()
        if _PATTERNS[mark].fullmatch(digits)
    }


def _strip(text: str) -> tuple[str, str]:
    """A number's sign, and its digits and marks."""
    text = "".join(each for each in unicodedata.normalize("NFKC", text) if not _is_currency_sign(each))
    text = _CURRENCY_WORD.sub("", _GROUPING.sub("", text)).replace("−", "-")
    if negative := re.fullmatch(r"-(.*)|\((.*)\)|(.*)-", text):
        return "-", next(group for group in negative.groups() if group is not None)
    return "", text.removeprefix("+")


def _decimal_mark(numbers: list[str], where: str, default_mark: str | None) -> str:
    fits = {
        mark: {each for each in numbers if pattern.fullmatch(each)} for mark, pattern in _PATTERNS.items()
    }
    only_point, only_comma = fits["."] - fits[","], fits[","] - fits["."]
    advice = "say which is the decimal mark with --decimal . or --decimal ,"
    if only_point and only_comma:
        raise Problem(f"{where} has both {min(only_point)!r} and {min(only_comma)!r}: {advice}")
    if only_point or only_comma:
        return "." if only_point else ","
    unclear = sorted(each for each in fits["."] if "," in each or (default_mark is None and "." in each))
    if unclear:
        raise Problem(f"{where} has {unclear[0]!r}, which can be read in two ways: {advice}")
    return "."


def _is_currency_sign(character: str) -> bool:
    return unicodedata.category(character) == "Sc"
