"""An order system's own tables. The connector, the Flink SQL and the standby's query all follow from this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# What a line or a refund takes from its header, if it has no column of its own for it.
INHERITED = ("store_id", "channel", "order_id", "member_id")
AMOUNTS = ("amount", "discount")
FIELDS = ("paid_at", *INHERITED, "sku", "quantity", *AMOUNTS, "updated_at")
# A line with a rate is converted by it. Any other is summed apart under its currency, for boards to convert.
CURRENCY_FIELDS = ("currency", "rate")


@dataclass(frozen=True)
class OrderTable:
    table: str
    key: str
    # By field, a site's own measures among them.
    columns: Mapping[str, str]
    # The column that holds its header's key.
    header: str | None = None
    # With a status that is not among `counts`, a row is worth nothing.
    status: str | None = None
    counts: Sequence[str | int] = ()
    in_cents: bool = False

    @property
    def read_columns(self) -> list[str]:
        """Those that the pipeline needs."""
        own = (column for field, column in self.columns.items() if field != "updated_at")
        return list(dict.fromkeys(filter(None, (self.key, self.header, self.status, *own))))

    @property
    def bare_name(self) -> str:
        return self.table.rpartition(".")[2]


@dataclass(frozen=True)
class Declaration:
    lines: OrderTable
    refunds: OrderTable | None = None
    header: OrderTable | None = None
    # For rows that have no column for it.
    channel: str | None = None
    # Cost, and those of a site's own measures that are money.
    money: Sequence[str] = ()

    @property
    def tables(self) -> list[OrderTable]:
        return [each for each in (self.header, self.lines, self.refunds) if each]

    @property
    def parts(self) -> list[OrderTable]:
        return [self.lines, *filter(None, [self.refunds])]

    def owner(self, part: OrderTable, field: str) -> OrderTable | None:
        """The table that has this field for the part's rows."""
        is_inherited = field in (*INHERITED, *CURRENCY_FIELDS) or (
            part is self.lines and field in ("paid_at", "updated_at")
        )
        header = (
            self.header
            if self.header and part.header and is_inherited and field in self.header.columns
            else None
        )
        # A change of status is the header's, and matters more than one of a line.
        return header if field not in part.columns or (header and field == "updated_at") else part

    def deciders(self, part: OrderTable) -> list[OrderTable]:
        """Those whose status says whether a row counts. A refund stands whatever becomes of its order."""
        return [each for each in (part, self.header if part is self.lines else None) if each and each.status]

    def fault(self) -> str | None:
        if len({each.bare_name for each in self.tables}) < len(self.tables):
            return "header, lines and refunds must be three tables"
        if any(bool(each.status) != bool(each.counts) for each in self.tables):
            return "status and counts go together"
        if bool(self.header) != bool(self.lines.header) or (
            self.refunds and self.refunds.header and not self.header
        ):
            return "a header table and the `header` column of its lines go together"
        for name, part in zip(("lines", "refunds"), self.parts, strict=False):
            needed = ("paid_at", "store_id", "amount", *([] if self.channel else ["channel"]))
            if missing := [each for each in needed if not self.owner(part, each)]:
                return f"{name} has no column for {', '.join(missing)}"
        return None if self.owner(self.lines, "order_id") else "lines has no column for order_id"


def released_schema(summed: Sequence[str]) -> Declaration:
    """The tables of orders.sql."""
    same = {each: each for each in (*INHERITED, "sku", "amount", *summed)}
    lines = OrderTable("sale_line", "id", same | {each: each for each in ("paid_at", "quantity", "discount")})
    return Declaration(lines, OrderTable("refund", "id", same | {"paid_at": "refunded_at"}))


def quoted(name: str, *, is_mysql: bool) -> str:
    mark = "`" if is_mysql else '"'
    return ".".join(f"{mark}{each}{mark}" for each in name.split("."))


def spelled(value: str | int) -> str:
    """Settings allow no quote or backslash in these."""
    return f"'{value}'" if isinstance(value, str) else str(value)


def scan_query(declared: Declaration, summed: Sequence[str], *, is_mysql: bool) -> str:
    """A status makes the amount zero and is no WHERE, since a row that vanishes has no `updated_at`."""

    def column(table: OrderTable, name: str) -> str:
        return f"{'h' if table is declared.header else 'p'}.{quoted(name, is_mysql=is_mysql)}"

    def cell(part: OrderTable, field: str) -> str:
        value = as_written(part, field)
        currency, rate = (declared.owner(part, each) and as_written(part, each) for each in CURRENCY_FIELDS)
        if rate and field in (*AMOUNTS, *declared.money):
            return f"ROUND(({value}) * COALESCE({rate}, 1), 4)"
        if currency and field == "channel":
            code, has_no_rate = f"UPPER(TRIM({currency}))", f" AND {rate} IS NULL" * bool(rate)
            tag = f"CASE WHEN LENGTH({code}) > 0{has_no_rate} THEN CONCAT('@', {code}) ELSE '' END"
            return f"CONCAT(TRIM({value}), {tag})"
        return value

    def as_written(part: OrderTable, field: str) -> str:
        if (owner := declared.owner(part, field)) is None:
            return (
                spelled(declared.channel or "")
                if field == "channel"
                else "NULL"
                if field in (*INHERITED, "sku")
                else "0"
            )
        value = column(owner, owner.columns[field]) + " * 0.01" * (owner.in_cents and field in AMOUNTS)
        value = f"-{value}" if field == "amount" and part is declared.refunds else value
        tests = [
            f"{column(each, each.status or '')} IN ({', '.join(map(spelled, each.counts))})"
            for each in declared.deciders(part)
        ]
        return (
            f"CASE WHEN {' AND '.join(tests)} THEN {value} ELSE 0 END"
            if tests and field in ("amount", *summed)
            else value
        )

    fields = [
        each for each in (*FIELDS, *summed) if declared.owner(declared.lines, each) or each == "channel"
    ]
    if not all(declared.owner(part, "updated_at") for part in declared.parts):
        fields = [each for each in fields if each != "updated_at"]
    arms = []
    for part in declared.parts:
        cells = ", ".join(f"{cell(part, each)} AS {quoted(each, is_mysql=is_mysql)}" for each in fields)
        arms.append(f"SELECT {cells} FROM {quoted(part.table, is_mysql=is_mysql)} p")
        if (header := declared.header) and part.header:
            keys = f"{column(header, header.key)} = {column(part, part.header)}"
            arms[-1] += f" JOIN {quoted(header.table, is_mysql=is_mysql)} h ON {keys}"
    return "\nUNION ALL\n".join(arms)


def times_query(declared: Declaration, *, is_mysql: bool) -> str:
    """Each header's key among `:keys`, with the times of its lines."""
    lines = declared.lines
    table = declared.owner(lines, "paid_at") or lines
    key = lines.header if table is lines else table.key
    key, time, name = (
        quoted(each or "", is_mysql=is_mysql) for each in (key, table.columns["paid_at"], table.table)
    )
    return f"SELECT DISTINCT {key}, {time} FROM {name} WHERE {key} IN :keys"
