"""Visitor mode's one gate, through which amounts and private texts reach screens, text, JSON and exports."""

import re

from indicators.model.dimensions import PRODUCT_ATTRIBUTES
from indicators.model.period import TIME_PARTS
from indicators.snapshot.snapshot import MASK, Snapshot
from themes.formats import Formats, Private, Public

# A kind of cell that is not named here is hidden.
_PUBLIC_KINDS = ("text", "day", "count", "units", "hours", "share", "change", "points", "shape")
_IDS = ("id", "channel", *PRODUCT_ATTRIBUTES, *TIME_PARTS)


class VisitorFormats(Formats):
    def private(self, value: Private, instead: Public) -> Private | Public:
        return instead

    def free_text(self, text: str) -> str:
        return re.sub(r"\d", "•", text)

    def attribute(self, name: str, value: str) -> str:
        """A store list may name people, and a number of its own may be money."""
        is_number = name not in _IDS and re.fullmatch(r"\W*\d[\d\W]*", value)
        return MASK if is_number or name == "manager" else value

    def shows(self, kind: str) -> bool:
        return kind in _PUBLIC_KINDS

    def _amount(self, units: int, form: str, symbol: bool, *_manner: object) -> str:
        return self._numerals.with_symbol(MASK) if symbol else MASK


def formats_of(snapshot: Snapshot) -> Formats:
    return (VisitorFormats if snapshot.is_masked else Formats)(snapshot.business)
