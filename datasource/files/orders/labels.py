"""The columns of an order file that name or describe: stores, orders, channels and members."""

import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from datasource.decode.values import LONGEST_ID
from datasource.files.orders.repeats import combined, is_first
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.column import Oddity, TextColumn, matches
from datasource.files.tables.options import Choice, Unclear, choices_of
from datasource.files.tables.table import plain_name
from datasource.problem import Problem
from indicators.arrays import Ints, Mask
from indicators.language import _

_A_MEMBER = r"^(?:member|yes|y|true|1|是|会员)$"
_NOT_A_MEMBER = r"^(?:0|false|no|n|normal|guest|non-? ?member|walk-? ?in|否|非会员|散客)$"
_FEW_LABELS = 8


def names_in(rows: OrderRows, name: str, if_absent: str, if_blank: str) -> TextColumn:
    """A store's or a channel's id in each row."""
    if name not in rows:
        return TextColumn.filled(if_absent, len(rows.kept))
    rows.reject(
        rows[name].where(f"^.{{{LONGEST_ID + 1}}}"),
        name,
        _("is longer than {limit} characters", limit=LONGEST_ID),
    )
    column = rows[name].as_ids()
    if (spoilt := column.rows_that_are(Oddity.SPOILT_ID) & rows.kept).any():
        raise Problem(_spoilt(rows, name, spoilt) + " " + _("Export it again as text."))
    column = column.respelt(lambda each: unicodedata.normalize("NFC", each) or if_blank)
    return _with_or_without_zeros(rows, name, column)


def told_apart_by_region(
    rows: OrderRows, stores: TextColumn, paid_at: Ints, listed: Collection[str]
) -> TextColumn:
    """One name that trades in two regions at once is two stores. One that changes its region is not."""
    if "region" not in rows or "store" not in rows:
        return stores
    regions, said = rows["region"], np.flatnonzero(rows.kept & ~rows["region"].is_blank)
    places = combined(stores.codes[said].astype(np.int64), regions.codes[said].astype(np.int64))
    firsts = said[is_first(places)]
    if len(firsts) == len(np.unique(stores.codes[firsts])):
        return stores
    spans = pd.Series(paid_at[said]).groupby(places).agg(["min", "max"]).assign(store=stores.codes[firsts])
    by_store = spans.sort_values("min").groupby("store")
    overlaps = spans["min"] <= by_store["max"].cummax().groupby(spans["store"]).shift().reindex(spans.index)
    shared = [each for each in spans["store"][overlaps].unique() if stores.texts[each].as_py() not in listed]
    own = np.flatnonzero(spans["store"].isin(shared))
    names = [f"{stores.at(each)} ({regions.at(each)})"[:LONGEST_ID] for each in firsts[own].tolist()]
    if not names:
        return stores
    rows.remark(_("Stores of one name in several regions are told apart, as in {name}.", name=names[0]))
    codes, renamed = stores.codes.copy(), stores.codes[firsts]
    renamed[own] = len(stores.texts) + np.arange(len(own))
    codes[said] = renamed[places]
    texts = pa.concat_arrays([stores.texts, pa.array(names, pa.string())])
    return TextColumn(texts, codes).renamed(texts)


def order_numbers(rows: OrderRows, stores: TextColumn) -> Ints | None:
    """A number for each store's order. A line with no id is an order of its own."""
    if "order" not in rows:
        return None
    column = rows["order"].as_ids()
    if (spoilt := column.rows_that_are(Oddity.SPOILT_ID) & rows.kept).any():
        raise Unclear(
            _spoilt(rows, "order", spoilt), [Choice(_("count each line as an order"), columns={"order": ""})]
        )
    numbers = column.codes * np.int64(len(stores.texts)) + stores.codes
    if "till" in rows:
        numbers = numbers * len(rows["till"].texts) + rows["till"].codes
    numbers[column.is_blank] = -1 - np.flatnonzero(column.is_blank)
    return numbers


def members(rows: OrderRows) -> Mask | None:
    wanted = rows.options.member_value
    if "member" not in rows:
        if wanted is not None:
            raise Problem(_("--member-value needs a member column: name it with --map member=COLUMN."))
        return None
    column, where = rows["member"].as_ids(), rows.cells.column_name("member")
    is_given = rows.kept & ~column.is_blank
    if wanted is not None:
        plain = wanted.strip().casefold()
        if plain not in map(str.casefold, column.texts.to_pylist()):
            raise rows.cells.never_holds("member", wanted, column.among(is_given)[:5].to_pylist())
        return column.rows_where(lambda each: each.casefold() == plain)
    is_a_kind = plain_name(rows.cells.header("member")).endswith(("type", "类型"))
    if is_a_kind and not matches(labels := column.among(is_given), f"{_A_MEMBER}|{_NOT_A_MEMBER}").all():
        choices = [Choice(each, {"member_value": each}) for each in labels[:_FEW_LABELS].to_pylist()]
        raise Unclear(
            _("Which value in column {column} means a member?", column=where),
            [*choices, Choice(_("none of them"), columns={"member": ""})],
        )
    # Among ids, a 0 stands for a guest.
    return ~column.is_blank & ~column.where(_NOT_A_MEMBER)


def member_ids(rows: OrderRows, is_member: Mask | None) -> TextColumn | None:
    """None where the column only says who is a member, or of what kind."""
    if is_member is None or rows.options.member_value is not None:
        return None
    column = rows["member"].as_ids()
    labels, header = column.among(rows.kept & is_member), plain_name(rows.cells.header("member"))
    is_named_so = header.endswith(("id", "no", "number", "号")) and not matches(labels, _A_MEMBER).all()
    if not is_named_so and len(labels) <= _FEW_LABELS:
        return None
    if (column.rows_that_are(Oddity.SPOILT_ID) & rows.kept & is_member).any():
        rows.remark(_("Buyers are not counted: a spreadsheet has rounded their ids."))
        return None
    return column


def _spoilt(rows: OrderRows, name: str, spoilt: Mask) -> str:
    return _(
        "Column {column} has ids such as {id}, which a spreadsheet has rounded.",
        column=rows.cells.column_name(name),
        id=rows[name].at(np.argmax(spoilt)),
    )


def _with_or_without_zeros(rows: OrderRows, name: str, column: TextColumn) -> TextColumn:
    """A spreadsheet turns 007 into 7, so files that went through one may spell a store in two ways."""
    used = sorted(column.among(rows.kept).to_pylist(), key=len)
    longest = {each.lstrip("0"): each for each in used if each.isdecimal()}
    shorter = [each for each in used if each.isdecimal() and longest[each.lstrip("0")] != each]
    if (
        not shorter
        or rows.options.leading_zeros == "keep"
        or (len(rows.cells.sources) == 1 and not rows.options.leading_zeros)
    ):
        return column
    if rows.options.leading_zeros is None:
        raise Unclear(
            _(
                "Column {column} has both {one} and {other}.",
                column=rows.cells.column_name(name),
                one=shorter[0],
                other=longest[shorter[0].lstrip("0")],
            ),
            choices_of("leading_zeros", {"ignore": _("they are the same"), "keep": _("they are different")}),
        )
    return column.respelt(lambda each: longest.get(each.lstrip("0"), each) if each.isdecimal() else each)
