"""Every page, by its name on the command line."""

from indicators.language import _
from widgets.kit.page import Page
from widgets.pages.details.members import MembersPage
from widgets.pages.details.products import ProductsPage
from widgets.pages.details.stock import StockPage
from widgets.pages.overview.page import OverviewPage
from widgets.pages.pace.page import PacePage
from widgets.pages.regions.page import RegionsPage
from widgets.pages.sources.page import SourcesPage
from widgets.pages.stores.page import StoresPage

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
