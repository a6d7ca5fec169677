"""What one order line adds to each sum. The scan's statements and Flink's SQL are both made from this."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

Column = sa.ColumnElement[Any]
ZERO = sa.literal_column("0", sa.Integer)


class LineSums:
    def __init__(self, line: Mapping[str, Column], largest: int, is_member: Column | None) -> None:
        """A refund is a line whose amount is negative. A number from `largest` up is a barcode or such."""
        self._line, amount = line, line["amount"]
        self._largest: Column = sa.literal_column(str(largest))
        self.is_sale = (amount > ZERO) & (amount < self._largest)
        self.is_absurd = ~self._is_sane(amount)
        # An order counts by these, once a day, at its first sale.
        self.paid_order = sa.case((self.is_sale, line["order_id"]))
        # By the contract's names. A line that adds nothing gives NULL.
        self.parts: dict[str, Column] = {
            "sales": sa.case((self.is_sale, amount)),
            "refunds": sa.case(((amount < ZERO) & (amount > -self._largest), -amount)),
        }
        for name, column in (("units", "quantity"), ("discount", "discount")):
            if column in line:
                self.parts[name] = sa.case((self.is_sale & self._is_sane(line[column]), line[column]))
        if is_member is not None:
            self.parts["member_sales"] = sa.case((self.is_sale & is_member, amount))

    def own(self, column: str) -> tuple[Column, Column]:
        """A site's measure is summed as written. The second is not NULL for a sale that lacks it."""
        value = self._line[column]
        counts = self._is_sane(value)
        return (
            sa.case((counts & self._is_sane(self._line["amount"]), value)),
            sa.case((self.is_sale & (value.is_(None) | ~counts), ZERO)),
        )

    def _is_sane(self, value: Column) -> Column:
        return (value < self._largest) & (value > -self._largest)
