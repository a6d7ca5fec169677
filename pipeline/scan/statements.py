"""The statements that read one window of one branch. None has a parameter in what it groups by."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from indicators.model import money
from indicators.model.measures import FIXED
from pipeline.scan.branches import Branch, ColumnKind
from pipeline.scan.line_sums import ZERO, Column, LineSums
from pipeline.scan.windows import Window


class Statements:
    def __init__(self, branch: Branch, window: Window, *, is_scaled: bool, counts_orders: bool) -> None:
        """With `is_scaled`, money is stored as integers of 1/10,000."""
        self.branch, self.window, self._counts_orders = branch, window, counts_orders
        self._line, largest = branch.columns, money.LARGEST_LINE * (money.SCALE if is_scaled else 1)
        self._adds = LineSums(self._line, largest, self._is_member() if "member_id" in self._line else None)
        self._minute = sa.extract("minute", branch.on_session_clock("paid_at"))

    def by_store(self, names: Sequence[str], new_from: date) -> sa.Select[Any]:
        """After the sums: the last sale's time, lines skipped, one of those, and lines with no stamp."""
        line, amount = self._line, self._line["amount"]
        is_absurd = self._adds.is_absurd
        return self._grouped(
            ("store_id", "channel"),
            *self._sums(names, new_from),
            sa.func.max(sa.case((self._adds.is_sale, self.branch.on_session_clock("paid_at")))),
            sa.func.count(sa.case((is_absurd, ZERO))),
            sa.func.max(sa.case((is_absurd, amount))),
            sa.func.count() - sa.func.count(line.get("updated_at", amount)),
        )

    def by_minute(self, names: Sequence[str]) -> sa.Select[Any]:
        return self._grouped(("channel",), self._minute, *self._sums(names)).group_by(self._minute)

    def by_order(self) -> sa.Select[Any]:
        """With the minute of each one's first sale."""
        query = self._grouped(("store_id", "channel", "order_id"), sa.func.min(self._minute))
        return query.where(self._adds.is_sale, self._line["order_id"].is_not(None))

    def by_ids(self, ids: Sequence[str], names: Sequence[str]) -> sa.Select[Any]:
        query = self._grouped(ids, *self._sums(names))
        return query.where(self._is_member()) if "member_id" in ids else query

    def any_line(self) -> sa.Select[Any]:
        return self._grouped((), self._line["amount"]).limit(1)

    def outline(self) -> sa.Select[Any]:
        """With `by_order`, enough to tell whether two readings found the same lines."""
        newest = sa.func.max(self.branch.on_session_clock("paid_at"))
        return self._grouped((), sa.func.count(), newest, *self._sums(["sales"]))

    def _grouped(self, ids: Sequence[str], *more: Column) -> sa.Select[Any]:
        paid_at = self._line["paid_at"]
        return (
            sa.select(*(self._line[each] for each in ids), *more)
            .where(paid_at >= self.window.start, paid_at < self.window.end)
            .group_by(*self.branch.grouping(*ids))
        )

    def _sums(self, names: Sequence[str], new_from: date = date.max) -> list[Column]:
        """By the contract's names. One whose column the lines lack is NULL."""
        line, parts = self._line, self._adds.parts
        sums = {name: _sum(each) for name, each in parts.items()}
        sums["orders"] = sa.func.count(self._adds.paid_order.distinct()) if self._counts_orders else ZERO
        sums |= {each: self._own_sum(each) for each in names if each not in FIXED}
        if "member_sales" in parts and "member_joined" in line:
            is_new = line["member_joined"] >= sa.literal(new_from)
            sums["new_member_sales"] = _sum(sa.case((is_new, parts["member_sales"])))
        return [sums.get(name, sa.null()).label(f"{name}_sum") for name in names]

    def _own_sum(self, name: str) -> Column:
        if name not in self._line:
            return sa.null()
        part, lacking = self._adds.own(name)
        return sa.case((sa.func.count(lacking) == ZERO, _sum(part)))

    def _is_member(self) -> sa.ColumnElement[bool]:
        """A blank id is a guest's."""
        member = self._line["member_id"]
        is_text = self.branch.kinds["member_id"] is ColumnKind.TEXT
        return sa.func.length(sa.func.trim(member)) > ZERO if is_text else member.is_not(None)


def _sum(part: Column) -> Column:
    return sa.func.coalesce(sa.func.sum(part), ZERO)
