"""The settings that say where a site keeps its figures, and in what shape."""

import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, model_validator

from datasource.decode.layout import EPOCH_FORMATS, Layout, Scalar
from datasource.decode.naming import Names
from indicators.model.contract import Indicator, Kind


def _time_format(text: str) -> str:
    """A table is searched by comparing such times as text, so they must sort in order."""
    if text not in EPOCH_FORMATS and not re.fullmatch(
        r"%Y[^%]?%m[^%]?%d([^%]{0,2}%H([^%]?%M([^%]?%S)?)?)?[^%]{0,6}", text
    ):
        raise ValueError(
            f"it must be {', '.join(EPOCH_FORMATS)}, or a pattern from the year down such as %Y%m%d%H"
        )
    return text


Unit = Annotated[Decimal, Field(gt=0, le=10**8, decimal_places=8)]
Scale = Annotated[int, Field(ge=0, le=30)]
# A query's literals can hold credentials, so it is left out wherever settings are written as JSON.
Sql = Annotated[str, PlainSerializer(lambda _text: "(left out)", when_used="json")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class TableSettings(Section):
    table: str | None = None
    """Your own table or view."""
    query: Sql | None = None
    """A SELECT, in place of a table."""
    fields: dict[str, str] = {}
    """Your name for each of the contract's fields."""
    where: dict[str, Scalar] = {}
    """Only the rows with these values."""

    @model_validator(mode="after")
    def _is_a_table_or_a_query(self) -> Self:
        if self.table and self.query:
            raise ValueError("it takes a table or a query, not both")
        return self


class SwitchSettings(TableSettings):
    server: Literal["database", "standby_database"] = "standby_database"
    """Where there is a `[standby_database]`: the server that holds the switch."""


class IndicatorSettings(TableSettings):
    topic: str | None = None
    """Your own topic."""
    standby_table: str | None = None
    """The standby link's table."""
    standby_query: Sql | None = None
    """A SELECT, in place of that."""
    columns: dict[str, str] = {}
    """Names for the tables, where they are not the topic's."""
    constants: dict[str, str | int | date] = {}
    """A value for a key that you lack."""
    amount_unit: Unit = Decimal(1)
    """What 1 is worth: 0.01 for cents."""
    ratio_unit: Unit = Decimal(1)
    """Likewise for `member_ratio`: 0.01 for a percentage."""
    decimal_scale: Scale | dict[str, Scale] = {}
    """The places of base64 decimals that have no schema."""
    time_format: Annotated[str, AfterValidator(_time_format)] | None = None
    """How its times are written, where they are numbers or unusual text."""

    @model_validator(mode="after")
    def _the_standby_is_a_table_or_a_query(self) -> Self:
        if self.standby_table and self.standby_query:
            raise ValueError("it takes a standby_table or a standby_query, not both")
        return self

    def names(self, indicator: Indicator) -> Names:
        scales = self.decimal_scale
        if isinstance(scales, int):
            scales = {each.name: scales for each in indicator.values if each.kind is Kind.MONEY}
        constants = {name: str(value) for name, value in self.constants.items()}
        layout = Layout(
            self.fields, constants, self.where, self.amount_unit, self.ratio_unit, scales, self.time_format
        )
        return Names(
            self.topic, self.table, self.standby_table, self.query, self.standby_query, layout, self.columns
        )
