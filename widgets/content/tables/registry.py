"""Every page and panel. Windows, wall settings, `--page`, the text report and exports all follow this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.content.table import Table
from widgets.content.tables import details, explore, one_store, sales, sources, stores, trends
from widgets.content.wording import Wording

Maker = Callable[[Wording], Table | None]


class PanelSpec:
    """Unless its page draws it in a way of its own, it is a list of its first table."""

    def __init__(self, title: str, *tables: Maker) -> None:
        self.title, self.tables = title, tables


@dataclass(frozen=True)
class PageSpec:
    title: str
    # By their names in a wall's settings, in the order of the exports.
    panels: Mapping[str, PanelSpec]
    # If not, it has no tab of its own to be reached by.
    is_listed: bool = True
    # If so, it is dark even on a desk, and only a wall lists it.
    is_for_walls: bool = False


def pages() -> dict[str, PageSpec]:
    """In the language of the moment."""
    tiles = PanelSpec(_("Key figures"))
    overview = {
        "total": PanelSpec(_("Total"), sales.total, sales.comparisons),
        "channels": PanelSpec(_("Channels"), sales.channels),
        "members": PanelSpec(_("Member sales")),
        "attention": PanelSpec(_("Needs attention"), stores.incidents, stores.flagged),
        "rankings": PanelSpec(_("Top stores"), stores.all_stores),
        "hours": PanelSpec(_("Sales by hour"), sales.hours, trends.days),
    }
    showpiece = {
        "total": overview["total"],
        "orders": PanelSpec(_("Orders")),
        "members": overview["members"],
        "milestones": PanelSpec(_("Milestones"), sales.milestones),
        "channels": overview["channels"],
        "map": PanelSpec(_("Map of stores")),
        "leaders": PanelSpec(_("Leading stores"), stores.all_stores),
    }
    changes = {
        "tiles": PanelSpec(_("Key figures"), sales.total, sales.comparisons),
        "beside": PanelSpec(_("Side by side"), trends.side_by_side),
        "why": PanelSpec(_("Why"), trends.drivers),
        "places": PanelSpec(_("Places"), trends.places),
        "parts": PanelSpec(_("Channels and brands"), trends.channels_and_brands),
        "slipping": PanelSpec(_("Weak for a week or more"), trends.slipping),
        "days": PanelSpec(_("Days"), trends.days),
    }
    own = {
        "tiles": changes["tiles"],
        "store": PanelSpec(_("Store"), stores.flagged),
        "beside": changes["beside"],
        "calls": PanelSpec(_("Call log"), one_store.call_log),
        "earlier": PanelSpec(_("Earlier flags"), one_store.earlier_flags),
        "brands": PanelSpec(_("Brands"), one_store.brand_gaps),
        "weeks": PanelSpec(_("Days"), one_store.weeks),
    }
    review = changes | {
        "hours": PanelSpec(_("Sales by hour"), sales.hours),
        "events": PanelSpec(_("Events"), sales.events),
        "winners": PanelSpec(_("Stores that gained most"), trends.winners),
        "losers": PanelSpec(_("Stores that lost most"), trends.losers),
        "incidents": PanelSpec(_("Incidents"), stores.incidents),
        "flagged": PanelSpec(_("Needs attention"), stores.flagged),
    }
    pace = {
        "tiles": PanelSpec(_("Key figures"), sales.total),
        "target": PanelSpec(_("Outlook"), sales.outlook),
        "comparisons": PanelSpec(_("Compared with"), sales.campaign_days, sales.comparisons),
        "running": PanelSpec(_("Running total"), sales.hours, trends.days),
        "pulse": PanelSpec(_("Sales by minute"), sales.events, sales.minutes),
    }
    listing = {
        "tiles": tiles,
        "list": PanelSpec(_("Stores"), stores.incidents, stores.all_stores),
        "store": PanelSpec(_("Store")),
    }
    regions = {
        "tiles": tiles,
        "list": PanelSpec(_("Regions"), stores.by_area),
        "map": PanelSpec(_("Map of stores")),
    }
    products = {
        "brands": PanelSpec(_("Brands"), details.brands),
        "markets": PanelSpec(_("Leading brands"), details.leading_brands, details.brands_by_market),
        "categories": PanelSpec(_("Categories"), details.categories),
        "top": PanelSpec(_("Top products"), details.top_products),
        "launches": PanelSpec(_("New launches"), details.launches),
    }
    stock = {
        "tiles": PanelSpec(_("Key figures"), details.stock_totals),
        "stock": PanelSpec(_("Stock against sales"), details.stock_lines),
        "transfers": PanelSpec(_("Suggested transfers"), details.transfers),
        "idle": PanelSpec(_("Not moving"), details.idle),
    }
    members = {
        "tiles": PanelSpec(_("Key figures"), details.buyers),
        "tiers": PanelSpec(_("By tier"), details.tiers),
        "sources": PanelSpec(_("Joined through"), details.recruiters),
        "daily": PanelSpec(_("Buyers by day"), details.daily_buyers),
        "retention": PanelSpec(_("Retention"), details.retention),
    }
    support = {
        "routes": PanelSpec(_("Routes"), sources.routes),
        "switch": PanelSpec(_("Switch"), sources.job),
        "screens": PanelSpec(_("Screens"), sources.screens),
        "checks": PanelSpec(_("What was compared: paid sales"), sources.checks),
        "links": PanelSpec(_("Primary beside standby"), sources.links),
        "delays": PanelSpec(_("How far behind each channel is"), sources.delays),
        "switches": PanelSpec(_("Switches"), sources.switches),
        "rejected": PanelSpec(_("Rejected records"), sources.rejected),
    }
    return {
        "overview": PageSpec(_("Overview"), overview),
        "trends": PageSpec(_("Trends"), changes),
        "explore": PageSpec(_("Explore"), {"table": PanelSpec(_("Explore"), explore.explored)}),
        "pace": PageSpec(_("Pace"), pace),
        "stores": PageSpec(_("Stores"), listing),
        "store": PageSpec(_("Store"), own, is_listed=False),
        "regions": PageSpec(_("Regions"), regions),
        "products": PageSpec(_("Products"), products),
        "stock": PageSpec(_("Stock"), stock),
        "members": PageSpec(_("Members"), members),
        "sources": PageSpec(_("Sources"), support),
        "showpiece": PageSpec(_("Showpiece"), showpiece, is_for_walls=True),
        "review": PageSpec(_("Review"), review, is_listed=False),
    }


def tables_of(snapshot: Snapshot, page: str, on_screen: Sequence[Table] = ()) -> list[Table]:
    """For a file or a terminal. A list `on_screen` keeps the order and the search that it has there."""
    wording, listed = Wording(snapshot), {each.key: each for each in on_screen}
    made = filter(None, (make(wording) for panel in pages()[page].panels.values() for make in panel.tables))
    tables = (listed.get(each.key, each) for each in made if any(own.is_exported for own in each.columns))
    return [each.released(wording.formats) for each in tables]
