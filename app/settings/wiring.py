"""Turns settings into the source that a feed reads."""

import re
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

from app.settings.addresses import Address
from app.settings.measures import measures_of
from app.settings.passwords import find_password
from app.settings.schema import (
    AlertSettings,
    DetailsSettings,
    DimensionSettings,
    KafkaSettings,
    OrdersSettings,
    PipelineSettings,
    ServerSettings,
    Settings,
    TlsSettings,
)
from datasource.connections.database import Database
from datasource.connections.kafka_access import KafkaAccess
from datasource.connections.kafka_tokens import Tokens
from datasource.connections.source import Source
from datasource.decode.dimension_rows import DIMENSION_SPECS, DimensionRows
from datasource.decode.layout import Layout
from datasource.decode.naming import Names, Naming
from datasource.details.live import LiveSource
from datasource.files.tables.options import FileOptions, Unclear
from datasource.fleet.switch_table import SWITCH_TABLE
from datasource.health import Rules
from datasource.problem import Problem
from datasource.secret import Secret
from datasource.sql.region import regional_naming
from datasource.tls import Tls
from datasource.web import WebService
from indicators.model.business import Business, Campaign, Event
from indicators.model.calendar import Calendar
from indicators.model.contract import WITH_DETAILS, Kind, RouteName
from indicators.model.period import WEEKDAYS, FiscalCalendar
from pipeline.flink.plan import Shape
from pipeline.scan.declaration import CURRENCY_FIELDS, FIELDS, Declaration, OrderTable, scan_query
from pipeline.scan.order_system import OrderSystem


def source_of(settings: Settings) -> Source:
    naming, database = naming_of(settings), settings.database
    rules = Rules(**settings.failover.model_dump())
    return Source(
        business=business_of(settings),
        kafka=kafka_of(settings),
        database=database_of(database, "database") if database else None,
        naming=regional_naming(naming, database.region) if database and database.region else naming,
        tolerance=settings.standby.tolerance,
        rules=rules,
        poll_every=(database and database.poll_every) or min(Source.poll_every, rules.stale_after / 6),
        dimension_files=_dimension_files(settings),
        standby_database=database_of(settings.standby_database, "standby_database")
        if settings.standby_database
        else None,
        is_switch_on_standby=settings.switch.server == "standby_database",
        is_converted=settings.business.amounts_converted,
        has_details_apart=settings.details.url is not None,
    )


def details_of(settings: Settings, source: Source) -> LiveSource | None:
    given = settings.details
    database = database_of(given, "details") if given.url else source.database
    return LiveSource(database, given.time_limit) if database else None


def order_systems_of(settings: Settings) -> list[OrderSystem]:
    sections = {"database": settings.database, "standby_database": settings.standby_database}
    results, systems = [database_of(each, name) for name, each in sections.items() if each], []
    for each in settings.orders:
        database = database_of(each, f"orders.{each.name}" if each.name else "orders")
        # One account on one server has one password.
        for other in results:
            if database.password is None and other.url.set(database="") == database.url.set(database=""):
                database = replace(database, password=other.password)
        declared, summed = _declaration(each, settings), [own.name for own in naming_of(settings).as_written]
        systems.append(
            OrderSystem(
                each.name or "orders",
                database,
                scan_query(declared, summed, is_mysql=database.is_mysql)
                if declared
                else each.query or OrderSystem.query,
                each.mark_query,
                each.channels,
                each.stock_query,
                _other_zone(each.time_zone, settings),
                declared,
            )
        )
    return systems


def _declaration(given: OrdersSettings, settings: Settings) -> Declaration | None:
    lines, refunds, header = (
        OrderTable(**each.model_dump()) if each else None
        for each in (given.lines, given.refunds, given.header)
    )
    if lines is None:
        return None
    channel, place = (
        given.channels[0] if len(given.channels) == 1 else None,
        f"Order system {given.name or 'orders'!r}",
    )
    declared, known = (
        Declaration(
            lines,
            refunds,
            header,
            channel,
            [each.name for each in naming_of(settings).as_written if each.kind is Kind.MONEY],
        ),
        [*FIELDS, *CURRENCY_FIELDS, *(each.name for each in naming_of(settings).as_written)],
    )
    if unknown := [name for each in declared.tables for name in each.columns if name not in known]:
        raise Problem(f"{place} has no field {unknown[0]!r}: the fields are {', '.join(known)}.")
    if not all(re.fullmatch(r"[\w .-]+", each) for each in given.channels):
        raise Problem(f"{place}: a channel's id may have only letters, digits, spaces, dots and hyphens.")
    if fault := declared.fault():
        raise Problem(f"{place}: {fault}.")
    return declared


def business_of(settings: Settings) -> Business:
    own = settings.business
    campaigns = tuple(Campaign(**each.model_dump()) for each in settings.campaigns)
    calendar = Calendar(ZoneInfo(own.time_zone), own.cutoff_hour)
    events = tuple(Event(each.name, calendar.wall(calendar.instant(each.at))) for each in settings.events)
    return Business(
        calendar,
        own.name,
        own.currency,
        own.headline,
        campaigns,
        own.trading_hours,
        events,
        settings.dimensions.get("store", DimensionSettings()).hierarchy,
        measures_of(settings.measures),
        FiscalCalendar(
            WEEKDAYS.index(own.week_starts),
            own.year_starts,
            tuple(map(int, re.findall(r"\d", own.calendar))),
            own.week_names == "fiscal" if own.week_names else own.calendar != "gregorian",
        ),
        tuple(Campaign(**each.model_dump()) for each in settings.feasts),
        own.country,
        year_by=own.last_year,
    )


def shape_of(settings: Settings) -> Shape:
    shape = Shape(**(settings.pipeline or PipelineSettings()).model_dump())
    return shape if any(each.header for each in settings.orders) else replace(shape, order_days=0)


def naming_of(settings: Settings) -> Naming:
    summed = measures_of(settings.measures).summed
    renamed = {
        name: each.names(WITH_DETAILS[name].with_sums(summed)) for name, each in settings.indicators.items()
    }
    tables = {**settings.dimensions, SWITCH_TABLE: settings.switch}
    renamed |= {
        name: Names(table=each.table, query=each.query, layout=Layout(each.fields, where=each.where))
        for name, each in tables.items()
    }
    servers = {
        RouteName.STREAM: settings.kafka,
        RouteName.TABLES: settings.database,
        RouteName.STANDBY: settings.standby_database or settings.database,
    }
    zones = {
        route: zone
        for route, each in servers.items()
        if each and (zone := _other_zone(each.time_zone, settings))
    }
    return Naming(renamed, zones=zones, summed=summed)


def kafka_of(settings: Settings) -> KafkaAccess | None:
    if (given := settings.kafka) is None:
        return None
    access = KafkaAccess(given.bootstrap_servers, given.username, None, given.sasl_mechanism, _tls(given))
    if given.username:
        access = replace(access, password=find_password(access.password_variable, access.account))
    if given.schema_registry:
        registry = WebService(
            given.schema_registry,
            "registry",
            settings.registry.username,
            None,
            _tls(settings.registry),
            "SALESDECK_REGISTRY__PASSWORD",
        )
        password = find_password(registry.password_variable, registry.account) if registry.username else None
        access = replace(access, registry=replace(registry, password=password))
    if (given.sasl_mechanism == "OAUTHBEARER") != bool(oauth := settings.oauth):
        raise Problem('An [oauth] section and kafka.sasl_mechanism = "OAUTHBEARER" go together.')
    if oauth:
        issuer = WebService(
            oauth.token_url, "oauth", given.username, access.password, _tls(oauth), access.password_variable
        )
        access = replace(access, tokens=Tokens(issuer, oauth.scope, oauth.extensions))
    return access


def database_of(settings: ServerSettings | OrdersSettings | DetailsSettings, section: str) -> Database:
    given = settings.url
    assert given is not None
    database = Database(given.url, None, _tls(settings), section)
    password = find_password(database.password_variable, database.account) or given.password
    return replace(database, password=password)


def alert_url_variable(settings: AlertSettings) -> str:
    return f"SALESDECK_ALERTS__{settings.name.upper().replace('-', '_')}__URL"


def alert_url_of(settings: AlertSettings) -> Secret | None:
    return find_password(alert_url_variable(settings), f"alerts.{settings.name}") or settings.url


def look_up_secrets(settings: Settings) -> None:
    """Of every section, in use or not, so that text can be scrubbed of them."""
    for name, value in settings:
        for section in value if isinstance(value, list) else [value]:
            if isinstance(section, AlertSettings):
                alert_url_of(section)
            elif isinstance(section, KafkaSettings):
                kafka_of(settings)
            elif isinstance(getattr(section, "url", None), Address):
                database_of(section, ".".join(filter(None, [name, getattr(section, "name", None)])))


def _other_zone(name: str | None, settings: Settings) -> ZoneInfo | None:
    return ZoneInfo(name) if name and name != settings.business.time_zone else None


def _tls(settings: TlsSettings) -> Tls:
    return Tls(settings.tls, settings.ca_file, settings.cert_file, settings.key_file, settings.verify_name)


def _dimension_files(settings: Settings) -> dict[str, DimensionRows]:
    return {
        name: _dimension_file(name, settings, each.file)
        for name, each in settings.dimensions.items()
        if each.file
    }


def _dimension_file(name: str, settings: Settings, path: Path) -> DimensionRows:
    # pandas costs a second and 50 MB, which a board with no files need not pay.
    from datasource.files.orders.lists import join_stores
    from datasource.files.tables.dimension_file import ShownCurrency, read_dimension_file
    from datasource.files.tables.rate_file import read_rate_file
    from indicators.model.currencies import currencies_among, store_currencies

    given, business, stores = settings.dimensions[name], settings.business, settings.dimensions.get("store")
    is_narrowed = False
    if name == "target" and stores and stores.file:
        # Beside such a list, only the targets in the reporting currency are used.
        listed = join_stores([], {}, _dimension_file("store", settings, stores.file)).stores
        is_narrowed = len(currencies_among(store_currencies(listed)[1].values())) > 1
    converted = {"currency": ""} if name == "target" and business.amounts_converted else {}
    options = FileOptions(
        {**given.fields, **converted},
        **given.model_dump(include={"encoding", "date_order", "decimal", "sheet", "rate_direction"}),
    )
    try:
        if name == "rate":
            return read_rate_file(path, options, business.currency)
        return read_dimension_file(
            path, DIMENSION_SPECS[name], options, ShownCurrency(business.currency, is_narrowed)
        )
    except Unclear as unclear:
        if unclear.choices[0].columns == {"currency": ""}:
            advice = "If they have been converted, set business.amounts_converted = true."
            raise Problem(f"{unclear.question} {advice}") from None
        answers = [
            f'{key} = "{value}"'
            for each in unclear.choices
            for key, value in {
                **each.options,
                **{f"fields.{field}": column for field, column in each.columns.items()},
            }.items()
        ]
        raise Problem(f"{unclear.question} In [dimensions.{name}], set {' or '.join(answers)}.") from None
