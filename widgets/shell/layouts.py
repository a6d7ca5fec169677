"""The pages that are laid out in a way of their own. Any other in the registry is a column of lists."""

from widgets.kit.page import Page
from widgets.pages.details.members import MembersPage
from widgets.pages.details.products import ProductsPage
from widgets.pages.details.stock import StockPage
from widgets.pages.explore.page import ExplorePage
from widgets.pages.overview.page import OverviewPage
from widgets.pages.pace.page import PacePage
from widgets.pages.regions.page import RegionsPage
from widgets.pages.showpiece.page import ShowpiecePage
from widgets.pages.sources.page import SourcesPage
from widgets.pages.stores.own_page import StorePage
from widgets.pages.stores.page import StoresPage
from widgets.pages.trends.page import TrendsPage
from widgets.pages.trends.review import ReviewPage

LAYOUTS: dict[str, type[Page]] = {
    "overview": OverviewPage,
    "showpiece": ShowpiecePage,
    "trends": TrendsPage,
    "explore": ExplorePage,
    "store": StorePage,
    "review": ReviewPage,
    "pace": PacePage,
    "stores": StoresPage,
    "regions": RegionsPage,
    "products": ProductsPage,
    "stock": StockPage,
    "members": MembersPage,
    "sources": SourcesPage,
}
