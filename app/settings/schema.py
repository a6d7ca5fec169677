"""The settings file's schema."""

import re
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError
from babel.numbers import is_currency
from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from app.settings.addresses import AnyUrl, MysqlUrl, SecretText
from app.settings.mapping import IndicatorSettings, Section, Sql, SwitchSettings, TableSettings
from app.settings.measures import MeasureSettings
from datasource.feed.health import Rules
from indicators.model.business import Business
from indicators.model.dimensions import attribute_name
from themes.tokens import ThemeName
from widgets.content.plan import WallPlan
from widgets.content.registry import pages


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as Asia/Shanghai") from None
    return name


def known_currency(code: str) -> str:
    if not is_currency(code.upper()):
        raise ValueError(f"{code!r} is not a currency code such as CNY")
    return code.upper()


def _servers(text: str) -> str:
    for server in text.split(","):
        host, _, port = server.strip().rpartition(":")
        if not host or not port.isdigit() or int(port) > 65535 or set("/@") & set(host):
            raise ValueError("it must look like HOST:9092, with commas between several")
    return text.replace(" ", "")


def _colour(text: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        raise ValueError('it must look like "#e4002b"')
    return text


def _known_locale(name: str) -> str:
    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        raise ValueError(f"{name!r} is not a locale such as en_IN") from None


def _known_pages(chosen: tuple[str, ...]) -> tuple[str, ...]:
    if not chosen or not set(chosen) <= pages().keys() or len(set(chosen)) < len(chosen):
        raise ValueError(f"it must list one or more of {', '.join(pages())}, once each")
    return chosen


def _known_panels(chosen: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    known = pages()
    for page, panels in chosen.items():
        if page not in known:
            raise ValueError(f"{page!r} is not one of {', '.join(known)}")
        if not panels or not set(panels) <= known[page].panels.keys():
            raise ValueError(f"{page} must list one or more of {', '.join(known[page].panels)}")
    return chosen


def _beside_settings(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context["folder"] if info.context else Path()
    return folder / path.expanduser()


Zone = Annotated[str, AfterValidator(_known_zone)]
File = Annotated[Path, AfterValidator(_beside_settings)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")]
Pages = Annotated[tuple[str, ...], AfterValidator(_known_pages)]
Monitor = Annotated[int, Field(ge=1)] | str
Attribute = Annotated[str, AfterValidator(attribute_name)]
Hour = Annotated[int, Field(ge=0, le=24)]


class BusinessSettings(Section):
    time_zone: Zone
    currency: Annotated[str, AfterValidator(known_currency)] | None = None
    name: str = "Sales"
    cutoff_hour: Annotated[int, Field(ge=0, le=23)] = 0
    headline: Literal["net", "paid"] = "net"
    trading_hours: tuple[Hour, Hour] = (0, 24)


class CampaignSettings(Section):
    name: str
    first_day: date
    last_day: date
    paired_first_day: date | None = None

    @model_validator(mode="after")
    def _days_are_in_order(self) -> Self:
        if not 0 <= (self.last_day - self.first_day).days < 62:
            raise ValueError("last_day must fall within 62 days from first_day")
        if self.paired_first_day and self.paired_first_day >= self.first_day:
            raise ValueError("paired_first_day must come before first_day")
        return self


class EventSettings(Section):
    name: str
    at: datetime


class MapSettings(Section):
    geojson: File | None = None


class DisplaySettings(Section):
    theme: ThemeName | None = None
    brand_colour: Annotated[str, AfterValidator(_colour)] | None = None
    logo: File | None = None
    language: Literal["en", "zh"] | None = None
    locale: Annotated[str, AfterValidator(_known_locale)] | None = None
    rise_colour: Literal["green", "red"] | None = None
    motion: bool = True
    visitor: bool = False


class ScreenSettings(Section):
    monitor: Monitor
    pages: Pages = WallPlan.pages


class WallSettings(Section):
    pages: Pages = WallPlan.pages
    monitor: Monitor | None = None
    panels: Annotated[dict[str, tuple[str, ...]], AfterValidator(_known_panels)] = {}
    rotate_every: Annotated[float, Field(ge=1, le=86_400)] = WallPlan.rotate_every
    return_after: Annotated[float, Field(ge=1, le=86_400)] = WallPlan.return_after
    night: tuple[Hour, Hour] = WallPlan.night
    night_brightness: Annotated[float, Field(ge=0.2, le=1)] = WallPlan.night_brightness
    screens: list[ScreenSettings] = []

    @model_validator(mode="after")
    def _each_screen_has_its_own_monitor(self) -> Self:
        if len({str(each.monitor) for each in self.screens}) < len(self.screens):
            raise ValueError("two of its screens name the same monitor")
        return self


class AlertSettings(Section):
    name: Name
    about: Literal["stores", "support"] = "stores"
    regions: tuple[str, ...] = ()
    url: SecretText | None = None

    @model_validator(mode="after")
    def _only_stores_have_regions(self) -> Self:
        if self.regions and self.about == "support":
            raise ValueError("alerts for support concern every region, so they take no regions")
        return self


class AlertingSettings(Section):
    confirm_after: Annotated[float, Field(ge=0, le=86_400)] = 30
    forgotten_pin_after: Seconds = 1800


class TlsSettings(Section):
    tls: bool | None = None
    ca_file: File | None = None
    cert_file: File | None = None
    key_file: File | None = None
    verify_name: bool = True

    @model_validator(mode="after")
    def _something_is_verified(self) -> Self:
        if not (self.verify_name or self.ca_file):
            raise ValueError("verify_name = false needs a ca_file, or any public certificate would pass")
        return self


class KafkaSettings(TlsSettings):
    bootstrap_servers: Annotated[str, AfterValidator(_servers)]
    username: str | None = None
    time_zone: Zone | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"


class ServerSettings(TlsSettings):
    url: MysqlUrl
    time_zone: Zone | None = None


class DatabaseSettings(ServerSettings):
    poll_every: Seconds | None = None
    region: Annotated[str, Field(min_length=1)] | None = None


class DetailsSettings(TlsSettings):
    url: MysqlUrl | None = None
    time_limit: Annotated[float, Field(gt=0, le=3600)] = 60


class OrdersSettings(TlsSettings):
    url: AnyUrl
    name: Name | None = None
    time_zone: Zone | None = None
    query: Sql | None = None
    mark_query: Sql | None = None
    stock_query: Sql | None = None
    channels: tuple[str, ...] = ()


class StandbySettings(Section):
    scan_every: Seconds = 3
    tolerance: Annotated[float, Field(ge=0, le=0.1)] = 0


class PipelineSettings(Section):
    topic_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")] = "salesdeck"
    partitions: Annotated[int, Field(ge=1, le=500)] = 6
    parallelism: Annotated[int, Field(ge=1, le=1000)] = 2
    open_days: Annotated[int, Field(ge=1, le=30)] = 2
    snapshot_locks: bool = False


class RetentionSettings(Section):
    # Every day of the past year will be some day's "last year", and is itself compared with the week before.
    table_days: Annotated[int, Field(ge=372, le=36_500)] = 430
    topic_days: Annotated[int, Field(ge=2, le=36_500)] | None = None


class CacheSettings(Section):
    enabled: bool = True


class FailoverSettings(Section):
    stale_after: Seconds = Rules.stale_after
    max_lag: Seconds = Rules.max_lag
    failback_after: Annotated[float, Field(ge=0, le=86_400)] = Rules.failback_after
    start_after: Annotated[float, Field(ge=0, le=86_400)] = Rules.start_after


class DimensionSettings(TableSettings):
    file: File | None = None
    encoding: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    hierarchy: Annotated[tuple[Attribute, ...], Field(min_length=1)] = Business.hierarchy


class Settings(Section):
    business: BusinessSettings
    campaigns: list[CampaignSettings] = []
    events: list[EventSettings] = []
    kafka: KafkaSettings | None = None
    database: DatabaseSettings | None = None
    standby_database: ServerSettings | None = None
    details: DetailsSettings = DetailsSettings()
    orders: list[OrdersSettings] = []
    standby: StandbySettings = StandbySettings()
    pipeline: PipelineSettings | None = None
    retention: RetentionSettings = RetentionSettings()
    cache: CacheSettings = CacheSettings()
    failover: FailoverSettings = FailoverSettings()
    indicators: dict[str, IndicatorSettings] = {}
    measures: dict[str, MeasureSettings] = {}
    dimensions: dict[str, DimensionSettings] = {}
    switch: SwitchSettings = SwitchSettings()
    display: DisplaySettings = DisplaySettings()
    wall: WallSettings = WallSettings()
    map: MapSettings = MapSettings()
    alerts: list[AlertSettings] = []
    alerting: AlertingSettings = AlertingSettings()
