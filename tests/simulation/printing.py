"""A caveat counts for nothing unless it is printed, on the screen and on what leaves it."""

from app.export.stamp import as_line, stamp
from indicators.model.doubts import Reason
from indicators.snapshot.caveats import Kind
from widgets.content.doubt_wording import DoubtWording
from widgets.content.tables.one_store import brand_gaps

# Each must be said with one of these.
_WORDS = {
    Kind.STALE: ("old", "age unknown", "stale"),
    Kind.PARTIAL: ("partial",),
    Kind.PROVISIONAL: ("provisional",),
    Kind.NO_FIGURES: ("no figures", "lacks"),
    Reason.MISSING: ("no figures", "lacks"),
    Kind.UNLISTED: ("not in the list",),
    Kind.OLD: ("Earlier days as of",),
    Kind.OLD_COUNT: ("left out of transfers",),
}
_AGE = ("as of", "unknown age")


def unprinted(snapshot, page, of_sales, of_page):
    wording = DoubtWording(snapshot)
    warnings, own = ([each for each in some if each.is_warning] for some in (of_sales, of_page))
    ages = [each for each in (*of_sales, *of_page) if each.kind is Kind.OLD]
    outputs = {"the top line": (wording.caveat()[0], warnings)}
    if page == "store":
        table = brand_gaps(wording)
        outputs |= {"the store's brands": (table.note, own)} if table else {}
        own, ages = [], [each for each in of_sales if each.kind is Kind.OLD]
    outputs["an export"] = as_line(stamp(snapshot, page=page or "")), [*warnings, *own, *ages]
    for name, (text, caveats) in outputs.items():
        for each in caveats:
            is_age = each.kind is Kind.STALE and any(each is other for other in of_page)
            words = _AGE if is_age else _WORDS.get(each.kind, ("doubt",))
            if not (any(word in text for word in words) or (each.doubt and each.doubt.makes_stale)):
                return f"{name} says {text!r}, and nothing of {each.kind}"
    return None
