"""Every page, by its name on the command line."""

from indicators.language import _
from widgets.details.members import MembersPage
from widgets.details.products import ProductsPage
from widgets.details.stock import StockPage
from widgets.overview.page import OverviewPage
from widgets.pace.page import PacePage
from widgets.page import Page
from widgets.regions.page import RegionsPage
from widgets.sources.page import SourcesPage
from widgets.stores.page import StoresPage

PAGES: dict[str, type[Page]] = {
    "overview": OverviewPage,
    "pace": PacePage,
    "stores": StoresPage,
    "regions": RegionsPage,
    "products": ProductsPage,
    "stock": StockPage,
    "members": MembersPage,
    "sources": SourcesPage,
}


def page_titles() -> dict[str, str]:
    return {
        "overview": _("Overview"),
        "pace": _("Pace"),
        "stores": _("Stores"),
        "regions": _("Regions"),
        "products": _("Products"),
        "stock": _("Stock"),
        "members": _("Members"),
        "sources": _("Sources"),
    }
