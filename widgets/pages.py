"""Every page, by its name on the command line."""

from indicators.language import _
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
    "sources": SourcesPage,
}


def page_titles() -> dict[str, str]:
    return {
        "overview": _("Overview"),
        "pace": _("Pace"),
        "stores": _("Stores"),
        "regions": _("Regions"),
        "sources": _("Sources"),
    }
