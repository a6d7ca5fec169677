"""The settings file's schema. The line under each setting is its meaning in docs/settings.md."""

import re
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError
from babel.numbers import is_currency
from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from app.settings.addresses import AnyUrl, MysqlUrl, SecretText, WebUrl
from app.settings.mapping import IndicatorSettings, Section, Sql, SwitchSettings, TableSettings
from app.settings.measures import MeasureSettings
from datasource.health import Rules
from indicators.model.business import ABOUT_A_YEAR, LONGEST_CAMPAIGN_DAYS, Business
from indicators.model.dimensions import attribute_name
from indicators.model.holidays import country_code
from themes.tokens import ThemeName
from widgets.content.plan import WallPlan
from widgets.content.tables.registry import pages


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


def _known_country(name: str) -> str:
    try:
        return country_code(name)
    except ValueError as error:
        raise ValueError(f"{name!r} {error}") from None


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
ColumnName = Annotated[str, Field(pattern=r"^[^\W\d]\w*$")]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")]
Pages = Annotated[tuple[str, ...], AfterValidator(_known_pages)]
Monitor = Annotated[int, Field(ge=1)] | str
Attribute = Annotated[str, AfterValidator(attribute_name)]
Hour = Annotated[int, Field(ge=0, le=24)]


class BusinessSettings(Section):
    time_zone: Zone
    """The zone that days and hours are counted in."""
    currency: Annotated[str, AfterValidator(known_currency)] | None = None
    """The ISO code of the currency to report in. With none, amounts have no symbol."""
    amounts_converted: bool = False
    """Whether a live source's sales are all in that currency, though its store list gives others."""
    country: Annotated[str, AfterValidator(_known_country)] | None = None
    """Whose public holidays apply to stores that the list gives no country, as in `CN` or `DE-BY`."""
    name: str = "Sales"
    """The title on screen."""
    cutoff_hour: Annotated[int, Field(ge=0, le=23)] = 0
    """The hour at which a business day begins. 4 keeps trading until 04:00 in the day before."""
    headline: Literal["net", "paid"] = "net"
    """Whether the big figure is `net` of refunds, or `paid`, before them."""
    trading_hours: tuple[Hour, Hour] = (0, 24)
    """With no heartbeat, quiet outside these hours is no fault."""
    week_starts: Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"] = (
        "monday"
    )
    """The first day of a week."""
    year_starts: Annotated[int, Field(ge=1, le=12)] = 1
    """The month in which the fiscal year begins."""
    calendar: Literal["gregorian", "4-4-5", "4-5-4", "5-4-4"] = "gregorian"
    """Or `4-4-5`, `4-5-4` or `5-4-4`, whose months are whole weeks."""
    week_names: Literal["fiscal", "iso"] | None = None
    """`fiscal` counts weeks from the fiscal year's start, as those calendars do by default. Or `iso`."""
    last_year: Literal["dates", "weekdays"] | None = None
    """`dates` or `weekdays`. By default, a month, quarter or year that is over meets the same dates."""


class CampaignSettings(Section):
    name: str
    """Its name on screen, and in targets."""
    first_day: date
    """Its first business day."""
    last_day: date
    """Its last, within 62 days."""
    paired_first_day: date | None = None
    """The first day of the campaign to compare with, day for day."""

    @model_validator(mode="after")
    def _days_are_in_order(self) -> Self:
        if not 0 <= (self.last_day - self.first_day).days < LONGEST_CAMPAIGN_DAYS:
            raise ValueError("last_day must fall within 62 days from first_day")
        if self.paired_first_day and self.paired_first_day >= self.first_day:
            raise ValueError("paired_first_day must come before first_day")
        return self


class FeastSettings(CampaignSettings):
    name: str
    """Such as Spring Festival."""
    paired_first_day: date
    """The day of the year before that its first day is compared with."""

    @model_validator(mode="after")
    def _is_a_year_before(self) -> Self:
        if (self.first_day - self.paired_first_day).days not in ABOUT_A_YEAR:
            raise ValueError("paired_first_day must be 300 to 430 days before first_day")
        return self


class EventSettings(Section):
    name: str
    """Its name on the minute chart."""
    at: datetime
    """When it began, in the business zone."""


class MapSettings(Section):
    land: bool = True
    """Whether maps show the world's coasts. They have no borders."""
    geojson: File | None = None
    """Your own outlines, in degrees, in place of those. At most 30 MB."""


class DisplaySettings(Section):
    theme: ThemeName | None = None
    """`dark`, `light` or `contrast`. By default a wall is dark and a desk light."""
    brand_colour: Annotated[str, AfterValidator(_colour)] | None = None
    """The accent, as `#e4002b`. It is adjusted until text in it is legible."""
    logo: File | None = None
    """A PNG, JPEG or SVG for the header. At most 5 MB."""
    language: Literal["en", "zh"] | None = None
    """`en` or `zh`. By default, the system's."""
    locale: Annotated[str, AfterValidator(_known_locale)] | None = None
    """How numbers are written, such as `en_IN`."""
    rise_colour: Literal["green", "red"] | None = None
    """`green` or `red`. By default, red where that means up."""
    motion: bool = True
    """Whether totals roll and rankings slide."""
    visitor: bool = False
    """Masks every amount, and cannot then be turned off on screen."""


class ScreenSettings(Section):
    monitor: Monitor
    """Its name, or its number from the left."""
    pages: Pages = WallPlan.pages
    """The pages that this monitor takes in turn."""


class WallSettings(Section):
    pages: Pages = WallPlan.pages
    """The pages to take in turn. The first is the main one."""
    monitor: Monitor | None = None
    """Its name, or its number from the left. By default, the primary one."""
    panels: Annotated[dict[str, tuple[str, ...]], AfterValidator(_known_panels)] = {}
    """For each page, the panels to keep."""
    rotate_every: Annotated[float, Field(ge=1, le=86_400)] = WallPlan.rotate_every
    """Seconds on each page."""
    return_after: Annotated[float, Field(ge=1, le=86_400)] = WallPlan.return_after
    """Seconds after the last touch, before it goes back to its main page and filters."""
    night: tuple[Hour, Hour] = WallPlan.night
    """The hours from and to which it is dimmed. Equal hours mean never."""
    night_brightness: Annotated[float, Field(ge=0.2, le=1)] = WallPlan.night_brightness
    """How bright it is then, from 0.2 to 1."""
    screens: list[ScreenSettings] = []

    @model_validator(mode="after")
    def _each_screen_has_its_own_monitor(self) -> Self:
        if len({str(each.monitor) for each in self.screens}) < len(self.screens):
            raise ValueError("two of its screens name the same monitor")
        return self


class AlertSettings(Section):
    name: Name
    """This destination's name, also in the variable that holds its URL."""
    about: Literal["stores", "support", "digest", "review"] = "stores"
    """`stores` for flags and incidents, `support` for the routes; or, on a schedule, `digest` or `review`."""
    regions: tuple[str, ...] = ()
    """Only these regions' stores. By default, all. A digest or a review is sent for each."""
    at: time = time(8)
    """When a digest or a review is sent, in the business's zone."""
    every: Literal["day", "week", "month"] = "day"
    """How often: each day, or on the first day of each week or month."""
    period: Literal["day", "week", "month", "quarter", "year"] | None = None
    """What it covers, through the day before. By default, as `every`."""
    url: SecretText | None = None
    """Where to send. It is a secret, and is better kept in the environment or the keyring."""

    @model_validator(mode="after")
    def _only_stores_have_regions(self) -> Self:
        if self.regions and self.about == "support":
            raise ValueError("alerts for support concern every region, so they take no regions")
        if self.about in ("stores", "support") and self.model_fields_set & {"at", "every", "period"}:
            raise ValueError("only a digest or a review takes at, every and period")
        return self


class AlertingSettings(Section):
    confirm_after: Annotated[float, Field(ge=0, le=86_400)] = 30
    """Seconds that a change must stand before it is sent."""
    forgotten_pin_after: Seconds = 1800
    """Seconds after which support is reminded of a pin."""


class TlsSettings(Section):
    tls: bool | None = None
    """Whether to use TLS. By default, for any server but this computer."""
    ca_file: File | None = None
    """The authority to trust, in place of the system's."""
    cert_file: File | None = None
    """A client certificate."""
    key_file: File | None = None
    """Its key."""
    verify_name: bool = True
    """Whether the certificate must be in the server's name."""

    @model_validator(mode="after")
    def _something_is_verified(self) -> Self:
        if not (self.verify_name or self.ca_file):
            raise ValueError("verify_name = false needs a ca_file, or any public certificate would pass")
        return self


class KafkaSettings(TlsSettings):
    bootstrap_servers: Annotated[str, AfterValidator(_servers)]
    """`HOST:9092`, with commas between several."""
    username: str | None = None
    """For a SASL login."""
    time_zone: Zone | None = None
    """The zone of times in messages that carry none. By default, the business's."""
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = "SCRAM-SHA-512"
    """Or `SCRAM-SHA-256`, `PLAIN` or `OAUTHBEARER`."""
    schema_registry: WebUrl | None = None
    """Its URL, for Avro, Protobuf and JSON Schema."""

    @model_validator(mode="after")
    def _tokens_have_a_client(self) -> Self:
        if self.sasl_mechanism == "OAUTHBEARER" and not self.username:
            raise ValueError("OAUTHBEARER needs the client's id as username")
        return self


class RegistrySettings(TlsSettings):
    username: str | None = None
    """For a schema registry that wants a login."""


class OauthSettings(TlsSettings):
    token_url: WebUrl
    """Where OAUTHBEARER's tokens are issued."""
    scope: str | None = None
    """What to ask for."""
    extensions: dict[str, str] = {}
    """SASL extensions, such as `logicalCluster`."""


class MetricsSettings(Section):
    host: str = "127.0.0.1"
    """The address that `--metrics-port` listens on."""


class ServerSettings(TlsSettings):
    url: MysqlUrl
    """As `mysql+pymysql://USER@HOST:3306/DATABASE`."""
    time_zone: Zone | None = None
    """The zone of times in its tables that carry none. By default, the business's."""


class DatabaseSettings(ServerSettings):
    poll_every: Seconds | None = None
    """Seconds between polls. By default 2, or a sixth of `stale_after` if that is less."""
    region: Annotated[str, Field(min_length=1)] | None = None
    """Read only this region's views."""


class DetailsSettings(TlsSettings):
    url: MysqlUrl | None = None
    """Where products, stock and members are read. By default, `[database]`."""
    time_limit: Annotated[float, Field(gt=0, le=3600)] = 60
    """Seconds after which a page of details is given up."""


class OrderTableSettings(Section):
    table: Annotated[str, Field(pattern=r"^[^\W\d]\w*(\.[^\W\d]\w*)?$")]
    """Its name."""
    key: ColumnName = "id"
    """The one column of its primary key."""
    header: ColumnName | None = None
    """For lines and refunds: the column that holds their header's key."""
    columns: dict[str, ColumnName]
    """Its column for each field, such as `paid_at` or `amount`."""
    status: ColumnName | None = None
    """The column that says whether a row counts."""
    counts: tuple[int | Annotated[str, Field(pattern=r"^[\w .-]+$")], ...] = ()
    """The statuses that do."""
    in_cents: bool = False
    """Whether its amounts and discounts are in hundredths."""


class OrdersSettings(TlsSettings):
    url: AnyUrl
    """An order system, on MySQL, PostgreSQL or Oracle."""
    name: Name | None = None
    """Needed when there are several."""
    time_zone: Zone | None = None
    """The zone of its times that carry none. By default, the business's."""
    query: Sql | None = None
    """Gives its order lines. By default, all of `order_line`."""
    mark_query: Sql | None = None
    """Gives each channel, and the time through which its orders are in."""
    stock_query: Sql | None = None
    """Gives the standby's stock."""
    channels: tuple[str, ...] = ()
    """Those to report on even if the system cannot be read. Declared tables need them all."""
    header: OrderTableSettings | None = None
    """Its table of orders."""
    lines: OrderTableSettings | None = None
    """Its table of order lines, in place of a `query` and of orders.sql."""
    refunds: OrderTableSettings | None = None
    """Its table of refunds."""

    @model_validator(mode="after")
    def _tables_are_declared_whole(self) -> Self:
        if (self.header or self.refunds) and not self.lines:
            raise ValueError("header and refunds need lines")
        if self.lines and (self.query or not self.channels):
            raise ValueError("declared tables need channels, and take no query")
        return self


class StandbySettings(Section):
    scan_every: Seconds = 3
    """Seconds between passes over the orders."""
    tolerance: Annotated[float, Field(ge=0, le=0.1)] = 0
    """The share by which a settled hour may differ between the links and still agree."""


class PipelineSettings(Section):
    topic_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")] = "salesdeck"
    """The start of the names of Debezium's topics."""
    partitions: Annotated[int, Field(ge=1, le=500)] = 6
    """Of the orders topic."""
    parallelism: Annotated[int, Field(ge=1, le=1000)] = 2
    """Of each Flink job."""
    open_days: Annotated[int, Field(ge=1, le=30)] = 2
    """A change counts if it is committed within so many days after its own."""
    order_days: Annotated[int, Field(ge=7, le=1000)] = 120
    """With a header table: for so many days after an order is written, it can be paid or refunded."""
    snapshot_locks: bool = False
    """Whether Debezium's first snapshot locks the tables."""


class RetentionSettings(Section):
    # A year to date is compared with last year's, which began up to two years and two weeks ago.
    table_days: Annotated[int, Field(ge=372, le=36_500)] = 750
    """Days that `prune` keeps in the tables."""
    topic_days: Annotated[int, Field(ge=2, le=36_500)] | None = None
    """Days that it keeps in the topics. By default, as in the tables."""


class CacheSettings(Section):
    enabled: bool = True
    """Whether the last figures and closed days are kept on this computer."""


class FailoverSettings(Section):
    stale_after: Seconds = Rules.stale_after
    """Seconds with no new beat, after which a route is stale."""
    max_lag: Seconds = Rules.max_lag
    """A route is also stale when its newest beat is this many seconds old."""
    failback_after: Annotated[float, Field(ge=0, le=86_400)] = Rules.failback_after
    """Seconds that a better route must be fresh before a screen returns to it."""
    start_after: Annotated[float, Field(ge=0, le=86_400)] = Rules.start_after
    """Seconds that the primary must be stale or in doubt before the standby job scans."""


class DimensionSettings(TableSettings):
    file: File | None = None
    """A CSV or Excel file, in place of the table."""
    encoding: str | None = None
    """The file's encoding, where it is misread."""
    date_order: Literal["dmy", "mdy"] | None = None
    """`dmy` or `mdy`, where its dates could be either."""
    decimal: Literal[".", ","] | None = None
    """Its decimal mark, where that is unclear."""
    sheet: str | None = None
    """Its sheet, where it has several."""
    rate_direction: Literal["direct", "inverse"] | None = None
    """`direct` if a file's rate is the worth of one unit in the reporting currency, else `inverse`."""
    hierarchy: Annotated[tuple[Attribute, ...], Field(min_length=1)] = Business.hierarchy
    """For `store`: the attributes to drill through, from the widest."""


class Settings(Section):
    business: BusinessSettings
    campaigns: list[CampaignSettings] = []
    feasts: list[FeastSettings] = []
    events: list[EventSettings] = []
    kafka: KafkaSettings | None = None
    registry: RegistrySettings = RegistrySettings()
    oauth: OauthSettings | None = None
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
    metrics: MetricsSettings = MetricsSettings()
