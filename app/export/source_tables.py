"""The Sources page as tables."""

from collections.abc import Iterator

from app.export.cells import Table, money_cell
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from indicators.snapshot.sources import Sources
from widgets.content.doubt_wording import copy_name, outcome_name
from widgets.content.source_wording import SourceWording
from widgets.content.wording import route_name


def source_tables(snapshot: Snapshot, sources: Sources) -> Iterator[Table]:
    wording = SourceWording(snapshot, sources)

    def when(instant: int | None) -> str | None:
        return None if instant is None else wording.timestamp(instant)

    yield Table(
        _("Routes"),
        [
            {
                _("Name"): route_name(each.name),
                _("State"): wording.route_state(each)[0],
                _("Time"): when(each.as_of),
                _("Reason"): each.problem
                or " ".join(wording.why(doubt, each.name) for doubt in each.doubts)
                or None,
            }
            for each in sources.routes
        ],
    )
    if sources.job:
        state, detail, _is_faulty = wording.job()
        yield Table(_("Standby job"), [{_("State"): state, _("Reason"): detail}])
    yield Table(
        _("What was compared: paid sales"),
        [
            {
                _("Name"): copy_name(each.subject),
                _("Compared with"): copy_name(each.against),
                _("Its own"): money_cell(each.ours),
                _("The witness"): money_cell(each.theirs),
                _("State"): outcome_name(each.outcome),
            }
            for each in sources.checks
        ],
    )
    if comparison := sources.comparison:
        yield Table(
            _("Primary beside standby"),
            [
                {
                    _("Name"): each.name,
                    _("Primary"): money_cell(each.primary),
                    _("Standby"): money_cell(each.standby),
                    _("Settled"): money_cell(each.settled),
                    _("State"): wording.verdict(comparison) if each is comparison.total else None,
                }
                for each in (comparison.total, *comparison.channels, *comparison.stores)
            ],
        )
    yield Table(
        _("Channels"),
        [
            {
                _("Name"): each.channel.name,
                _("Primary in through"): when(each.primary_through),
                _("Standby in through"): when(each.standby_through),
            }
            for each in sources.channels
        ],
    )
    yield Table(
        _("Switches"),
        [
            {
                _("Time"): when(each.at),
                _("Name"): each.who,
                _("State"): each.what,
                _("Reason"): wording.free_text(each.reason),
            }
            for each in sources.log
        ],
    )
