"""The options of commands that read order files."""

from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Option

from app.cli.options import pairs
from datasource.files.tables.options import FileOptions
from indicators.model.query import Query

if TYPE_CHECKING:
    from app.boards.files import FileRequest

_option = partial(Option, rich_help_panel="Order files")
_label = partial(_option, metavar="COLUMN=VALUE")
_file = partial(_option, metavar="FILE")


@dataclass(frozen=True)
class ReadingGroup:
    """Its fields are those of `FileOptions`."""

    columns: Annotated[
        list[str] | None,
        _option(
            "--map",
            metavar="FIELD=COLUMN",
            help="Name the column of a field such as time, store, order or amount. "
            "FIELD= says that there is none.",
        ),
    ] = None
    only: Annotated[list[str] | None, _label(help="Count only the rows with these values.")] = None
    skip: Annotated[list[str] | None, _label(help="Leave out the rows with this value.")] = None
    refund: Annotated[list[str] | None, _label(help="Rows with this value are refunds.")] = None
    time_zone: Annotated[
        str | None, _option(metavar="ZONE", help="The business's zone, for times that have an offset.")
    ] = None
    member_value: Annotated[
        str | None, _option(help="The value in the member column that means a member.")
    ] = None
    encoding: Annotated[str | None, _option(help="The files' encoding, if it is not recognised.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, _option(help="Day first or month first, if the dates do not show it.")
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None, _option(help="The decimal mark, if the numbers do not show it.")
    ] = None
    sheet: Annotated[str | None, _option(metavar="NAME", help="The workbook's sheet, or * for all.")] = None
    amount_is: Annotated[
        Literal["line", "order"] | None,
        _option(help="Whether an amount is its line's, or its order's total repeated."),
    ] = None
    overlap: Annotated[
        Literal["once", "twice"] | None, _option(help="How to count rows that are in two files.")
    ] = None
    refund_rows: Annotated[
        Literal["returned", "undone", "kept"] | None,
        _option(help="What a positive row that is marked as a refund is."),
    ] = None
    blanks: Annotated[
        Literal["repeat", "keep"] | None,
        _option(help="Whether a blank store, time or order is the one above it."),
    ] = None
    subtotals: Annotated[
        Literal["skip", "keep"] | None,
        _option(help="What to do with rows that have no label but equal the sum of others."),
    ] = None
    leading_zeros: Annotated[
        Literal["keep", "ignore"] | None, _option(help="Whether stores 007 and 7 differ.")
    ] = None
    rate_direction: Annotated[
        Literal["direct", "inverse"] | None,
        _option(
            help="Whether a rate is the worth of one unit in the reporting currency, or the other way round."
        ),
    ] = None

    @property
    def options(self) -> FileOptions:
        labels = {
            name: pairs(getattr(self, name), f"--{name}", "COLUMN=VALUE")
            for name in ("only", "skip", "refund")
        }
        columns = {field.lower(): column for field, column in pairs(self.columns, "--map", "FIELD=COLUMN")}
        plain: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(FileOptions)}
        plain.update(labels, columns=columns)
        return FileOptions(**plain)


@dataclass(frozen=True)
class FileBoardGroup(ReadingGroup):
    stores: Annotated[Path | None, _file(help="A list of stores, with names and regions.")] = None
    products: Annotated[Path | None, _file(help="A list of products, with brands and categories.")] = None
    targets: Annotated[Path | None, _file(help="A list of targets.")] = None
    rates: Annotated[Path | None, _file(help="Exchange rates, for sales in several currencies.")] = None
    closures: Annotated[Path | None, _file(help="A list of days on which stores are shut.")] = None
    currency: Annotated[
        str | None,
        _option(metavar="CODE", help="The files' currency, such as GBP, or with rates the one to report in."),
    ] = None

    def request(self, files: list[Path], query: Query, config: Path | None) -> "FileRequest":
        from app.boards.files import FileRequest
        from app.settings.file import load_for_files
        from app.settings.looks import appearance_of, plans_of
        from app.settings.schema import known_currency
        from app.settings.wiring import business_of

        try:
            currency = self.currency and known_currency(self.currency)
        except ValueError as error:
            raise BadParameter(f"{error}.", param_hint="--currency") from None
        lists = {
            "store": self.stores,
            "product": self.products,
            "target": self.targets,
            "rate": self.rates,
            "closure": self.closures,
        }
        given = {name: path for name, path in lists.items() if path}
        request = FileRequest(files, self.options, query, currency, given)
        if config is None:
            return request
        settings = load_for_files(config)
        return replace(
            request,
            declared=business_of(settings),
            appearance=appearance_of(settings),
            plans=plans_of(settings),
        )
