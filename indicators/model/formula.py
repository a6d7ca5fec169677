"""Arithmetic on sums, exactly and for many groups at once. A formula is parsed, and never run as code."""

import ast
from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LONGEST = 300
_PLACES = Decimal("0.000001")
_EXACT = Context(prec=200, rounding=ROUND_HALF_UP)


@dataclass(frozen=True, eq=False)
class Ratios:
    """A fraction of Python's integers for each group. Where `bottom` is 0, it is unknown."""

    top: Any
    bottom: Any

    def __neg__(self) -> "Ratios":
        return Ratios(-self.top, self.bottom)

    def __add__(self, other: "Ratios") -> "Ratios":
        return Ratios(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: "Ratios") -> "Ratios":
        return self + -other

    def __mul__(self, other: "Ratios") -> "Ratios":
        return Ratios(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "Ratios") -> "Ratios":
        # Turned over, an unknown would become a zero.
        return self * Ratios(other.bottom * other.bottom, other.top * other.bottom)

    def at(self, place: int) -> Decimal | None:
        """To six places, half up."""
        if not (bottom := self.bottom[place]):
            return None
        rounded = _EXACT.quantize(_EXACT.divide(self.top[place], bottom), _PLACES)
        return _EXACT.plus(rounded).normalize(_EXACT)

    @cached_property
    def floats(self) -> NDArray[np.float64]:
        """NaN where unknown."""
        is_known = self.bottom != 0
        return np.where(is_known, (self.top / np.where(is_known, self.bottom, 1)).astype(np.float64), np.nan)


_OPERATORS = {
    ast.Add: Ratios.__add__,
    ast.Sub: Ratios.__sub__,
    ast.Mult: Ratios.__mul__,
    ast.Div: Ratios.__truediv__,
}


@dataclass(frozen=True)
class Formula:
    text: str

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(each.id for each in ast.walk(self._tree) if isinstance(each, ast.Name))

    def check(self, known: Collection[str]) -> None:
        """Raises a ValueError that says where it goes wrong."""
        if len(self.text) > _LONGEST:
            raise ValueError(f"it is longer than {_LONGEST} characters")
        try:
            self._check(self._tree, known)
        except SyntaxError as error:
            raise self._fault((error.offset or len(self.text)) - 1, "it is not a whole sum") from None
        if not self.names:
            raise ValueError("it names no measure")

    def value(self, find: Callable[[str], Ratios]) -> Ratios:
        def of(node: Any) -> Ratios:
            if isinstance(node, ast.BinOp):
                return _OPERATORS[type(node.op)](of(node.left), of(node.right))
            if isinstance(node, ast.UnaryOp):
                return -of(node.operand)
            return (
                find(node.id)
                if isinstance(node, ast.Name)
                else Ratios(*Decimal(str(node.value)).as_integer_ratio())
            )

        return of(self._tree)

    @cached_property
    def _tree(self) -> ast.expr:
        return ast.parse(self.text, mode="eval").body

    def _check(self, node: ast.expr, known: Collection[str]) -> None:
        if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            self._check(node.left, known)
            self._check(node.right, known)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            self._check(node.operand, known)
        elif isinstance(node, ast.Name) and node.id not in known:
            nearest = get_close_matches(node.id, known, n=1)
            advice = f"did you mean {nearest[0]}" if nearest else f"there are {', '.join(known)}"
            raise self._fault(node.col_offset, f"{node.id} is no measure declared above it ({advice})")
        elif not isinstance(node, ast.Name) and not _is_plain_number(node):
            place = node.left.end_col_offset or 0 if isinstance(node, ast.BinOp) else node.col_offset
            raise self._fault(place, "only measures, numbers, + - * / and brackets may stand")

    def _fault(self, place: int, reason: str) -> ValueError:
        return ValueError(f"at character {place + 1} of {self.text!r}, {reason}")


def _is_plain_number(node: ast.expr) -> bool:
    value: Any = node.value if isinstance(node, ast.Constant) else None
    return type(value) in (int, float) and (value == 0 or 1e-9 <= value <= 1e12)
