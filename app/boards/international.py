"""The board on the demo's second chain."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from app.boards.answers import AnswerBook
from app.boards.files import FileRequest, read_files
from app.boards.session import Session
from indicators.language import _
from indicators.model.business import Business
from indicators.model.calendar import Calendar
from indicators.model.query import Query
from pipeline.lab.simulator.international import CUTOFF_HOUR, HOME, OPENING_TIME, write_chain


def international_session(seed: int, query: Query) -> Session:
    business = Business(Calendar(ZoneInfo(HOME), CUTOFF_HOUR), _("Northlight Clothing"))
    if query.day is None and not query.is_rewound:
        query = replace(query, at=OPENING_TIME, speed=1)
    with TemporaryDirectory(prefix="salesdeck-") as folder:
        write_chain(Path(folder), seed)
        request = FileRequest([Path(folder)], query=query, declared=business)
        session = read_files(request, AnswerBook(business.measures))[0]
    recorded = session.board.feed.recorded
    assert recorded is not None
    recorded.remarks = ()
    return replace(session, label=_("Simulated"), records=None, inputs=())
