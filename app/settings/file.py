"""Reads the settings file. Whatever is wrong gets one sentence that names the setting."""

import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from itertools import combinations
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from app.host.paths import default_settings
from app.settings.mapping import IndicatorSettings
from app.settings.measures import measures_of
from app.settings.schema import Settings
from datasource.connections.database import Database
from datasource.decode.dimension_rows import DIMENSION_SPECS, JOINED_SPECS, STORE_SPEC
from datasource.decode.layout import MEMBER_RATIO, stand_ins
from datasource.decode.naming import Naming
from datasource.fleet.switch_table import SWITCH_FIELDS
from datasource.problem import Problem
from datasource.sql.change_cursor import UPDATED_AT
from indicators.model.contract import INDICATORS, MEMBER_SALES, STORE_HOUR, WITH_DETAILS, Indicator
from indicators.model.formula import nesting

_DETAIL_SETTINGS = {"table", "query", "standby_table", "standby_query", "fields", "columns", "where"}
_LONGEST, _DEEPEST = 1_000_000, 16
# A string may be left open, so that no search runs to the end of the file twice.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*"?|'
    r"'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*",
    re.DOTALL,
)
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_DEEPEST}}}")


def load_settings(path: Path | None) -> Settings:
    return parse_settings(read_settings(path), path)


def load_for_files(path: Path) -> Settings:
    """Order files need no source and no zone, so settings for them may be only their measures."""
    return parse_settings(read_settings(path), path, is_for_files=True)


def read_settings(path: Path | None) -> str:
    path = path or default_settings()
    try:
        with path.open(encoding="utf-8-sig") as file:
            # One more than the limit is enough for it to be refused.
            return file.read(_LONGEST + 1)
    except OSError as error:
        raise Problem(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except UnicodeError:
        raise Problem(f"{path} must be saved as UTF-8.") from None


def parse_settings(text: str, path: Path | None, *, is_for_files: bool = False) -> Settings:
    path = path or default_settings()
    document = _document(text, path)
    try:
        if is_for_files and isinstance(business := document.setdefault("business", {}), dict):
            business.setdefault("time_zone", "UTC")
        settings = Settings.model_validate(document, context={"folder": path.parent})
        if not is_for_files:
            _check_sources(settings)
        _check_names(settings)
    except ValidationError as error:
        raise Problem(f"In {path}, {_explain(error)}") from None
    except Problem as problem:
        raise Problem(f"In {path}, {problem}") from None
    return settings


def _document(text: str, path: Path) -> dict[str, Any]:
    if len(text) > _LONGEST:
        raise Problem(f"{path} is longer than the limit of {_LONGEST:,} characters for settings.")
    bare = _STRING_OR_COMMENT.sub("_", text)
    if nesting(bare) > _DEEPEST or _DEEP_KEY.search(bare):
        raise Problem(f"{path} is nested deeper than the limit of {_DEEPEST} levels.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"{path} is not valid TOML: {error}.") from None
    except ValueError:
        raise Problem(f"{path} has a number that is too long.") from None


def _explain(error: ValidationError) -> str:
    # A misspelt key also makes the right one missing, and the misspelling is the better clue.
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = fault["loc"]
    name = ".".join(part for part in place if isinstance(part, str))
    if fault["type"] == "missing":
        return f"{'business.time_zone' if name == 'business' else name} is required."
    if fault["type"] != "extra_forbidden":
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        given = f", not {fault['input']!r}" if fault["type"] == "literal_error" else ""
        return f"{name} is wrong: {reason}{given}."
    if place[-1] == "password":
        return f"{name} is refused: put it in the keyring, or in SALESDECK_{name.upper().replace('.', '__')}."
    return _unknown(name, str(place[-1]), _keys_at(place[:-1]))


def _keys_at(place: Sequence[str | int]) -> list[str]:
    model: type[BaseModel] = Settings
    for part in place:
        if isinstance(part, str) and (field := model.model_fields.get(part)):
            kinds: list[Any] = [field.annotation, *get_args(field.annotation)]
            model = next(
                (each for each in kinds if isinstance(each, type) and issubclass(each, BaseModel)), model
            )
    return list(model.model_fields)


def _unknown(name: str, key: str, known: Collection[str]) -> str:
    if nearest := get_close_matches(key, known, n=1):
        return f"there is no setting {name}; did you mean {nearest[0]}?"
    return f"there is no setting {name}; the choices there are {', '.join(known)}."


def _check_keys(section: str, keys: Iterable[str], known: Collection[str]) -> None:
    for key in keys:
        if key not in known:
            raise Problem(_unknown(f"{section}.{key}", key, known))


def _check_sources(settings: Settings) -> None:
    if not settings.kafka and not settings.database:
        raise Problem("there is no source: add a [kafka] or a [database] section.")
    if settings.standby_database and not settings.database:
        raise Problem("[standby_database] needs a [database]. With only one server, call it [database].")
    if settings.kafka and settings.database and settings.database.region:
        raise Problem("database.region cannot be used with [kafka], whose topics carry the whole chain.")
    names = [each.name for each in settings.orders]
    if len(names) > 1 and (None in names or len({str(name).upper() for name in names}) < len(names)):
        raise Problem("each of several [[orders]] needs a name of its own.")
    if len({each.name.upper().replace("-", "_") for each in settings.alerts}) < len(settings.alerts):
        raise Problem("each of several [[alerts]] needs a name of its own.")
    for each in settings.orders:
        # Other drivers take TLS in their own ways, which cannot be checked from here.
        database = Database(url := each.url.url)
        if not database.has_known_driver and database.uses_tls and each.tls is not False:
            raise Problem(
                f"Salesdeck cannot verify TLS for the driver {url.drivername}: "
                "set it up in orders.url by that driver's own options, and then set orders.tls = false."
            )


def _check_dimensions(settings: Settings) -> None:
    _check_keys("dimensions", settings.dimensions, DIMENSION_SPECS | JOINED_SPECS)
    for name, dimension in settings.dimensions.items():
        _check_keys(
            f"dimensions.{name}.fields", dimension.fields, (DIMENSION_SPECS | JOINED_SPECS)[name].fields
        )
        if "hierarchy" in dimension.model_fields_set and name != STORE_SPEC.name:
            raise Problem(f"dimensions.{name} takes no hierarchy: only stores have one.")
        if dimension.file and name in JOINED_SPECS:
            raise Problem(
                f"dimensions.{name} is joined in the database, so it takes a table or a query and no file."
            )


def _check_names(settings: Settings) -> None:
    _check_keys("indicators", settings.indicators, WITH_DETAILS)
    _check_dimensions(settings)
    _check_keys("switch.fields", settings.switch.fields, SWITCH_FIELDS)
    summed = measures_of(settings.measures).summed
    for name, indicator in settings.indicators.items():
        _check_indicator(WITH_DETAILS[name].with_sums(summed), indicator)
        if name not in INDICATORS and (other := indicator.model_fields_set - _DETAIL_SETTINGS):
            raise Problem(
                f"indicators.{name} takes no {min(other)}: give it a query that has the contract's shape."
            )
        if indicator.where and indicator.query and not (settings.kafka or indicator.standby_table):
            raise Problem(f"indicators.{name}.where does not filter a query: put the condition in the query.")
    for kind in ("topic", "table"):
        named = [
            (given, each.where) for each in settings.indicators.values() if (given := getattr(each, kind))
        ]
        for (name, where), (other, other_where) in combinations(named, 2):
            if name == other and all(other_where.get(path, value) == value for path, value in where.items()):
                raise Problem(
                    f"two indicators name the {kind} {name!r}, "
                    "so each needs a `where` that tells its rows apart."
                )
    naming = Naming({name: each.names(WITH_DETAILS[name]) for name, each in settings.indicators.items()})
    if (
        settings.database
        and settings.database.region
        and (
            settings.standby_database
            or settings.database.time_zone
            or not naming.is_plain_table(STORE_HOUR.name)
        )
    ):
        raise Problem(
            "database.region needs one server whose store_hour has the contract's shape and time zone."
        )


def _check_indicator(indicator: Indicator, given: IndicatorSettings) -> None:
    section = f"indicators.{indicator.name}"
    fields = [*(field.name for field in indicator.fields), *stand_ins(indicator), UPDATED_AT]
    for part, names in (("fields", given.fields), ("columns", given.fields | given.columns)):
        _check_keys(f"{section}.{part}", names, fields)
        spelled = [
            names.get(field, field) for field in fields if field in names or field not in stand_ins(indicator)
        ]
        if twice := [each for each in spelled if spelled.count(each) > 1]:
            raise Problem(f"{section}.{part} uses {twice[0]!r} for two fields.")
        if {MEMBER_RATIO, MEMBER_SALES.name} <= names.keys():
            raise Problem(f"{section}.{part} takes member_sales or member_ratio, not both.")
    _check_keys(f"{section}.decimal_scale", given.names(indicator).layout.decimal_scale, fields)
    _check_keys(f"{section}.constants", given.constants, [each.name for each in indicator.key])
    if both := given.constants.keys() & (given.fields.keys() | given.columns.keys()):
        raise Problem(f"{section} gives {min(both)} both a constant and a field.")
    if (
        indicator.period
        and indicator.period.name in given.constants
        and (given.table != "" or given.standby_table)
    ):
        raise Problem(f'{section}.constants.{indicator.period.name} is only for a topic: add table = "".')
