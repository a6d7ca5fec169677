"""Each cell equals pandas's sum, rows add up, and a click on a figure opens a page with that figure."""

import asyncio
from dataclasses import replace
from datetime import date, timedelta

import pytest
from pytest import approx

from app.boards.files import FileRequest, file_session
from app.boards.live import live_session
from app.boards.session import Session
from datasource.feed.board import Board
from datasource.files.tables.options import FileOptions
from indicators.figures.pivot import TOTAL, Pivot
from indicators.model.query import Query
from tests.support.feeder import Feeder
from tests.support.looking import opened
from tests.support.random_chain import RandomChain, value_of
from widgets.content.tables.registry import pages
from widgets.content.wording import Wording

PAGES = ("overview", "trends", "explore", "stores", "regions", "products", "review")
# Their amounts are not those of the period, or are of only part of it.
NOT_OF_THE_PERIOD = ("drivers", "leading")


def growth(ours, theirs):
    return ours / theirs - 1 if ours is not None and theirs and theirs > 0 else None


def check_cells(chain, pivot):
    """Returns how many changes it has checked."""
    query, changes = pivot.query, 0
    ours, theirs = chain.sides(query, alike=query.like_for_like)
    alike = list(chain.sides(query, alike=True))
    rows = [TOTAL, *pivot.rows(lambda _row: True)]
    # To the last of the four places.
    assert pivot.total.sales.net.item() == round(value_of(ours, {}, "net") * 10_000), query
    for row in [TOTAL, *chain.luck.sample(rows, min(len(rows), 8))]:
        for column in [None, *chain.luck.sample(range(len(pivot.columns)), min(len(pivot.columns), 2))]:
            key = {} if column is None else pivot.crossed[0].key(pivot.columns[column])
            for measure in () if row.is_others else pivot.measures:
                own, figure = key | pivot.key(row), pivot.figure(row, measure, column)
                value, baseline = (value_of(each, own, measure.name) for each in (ours, theirs))
                assert (figure.value or None) == approx(value or None), (query, own, measure.name)
                if pivot.has_baseline and figure.value is not None:
                    assert (figure.baseline or None) == approx(baseline or None), (query, own, measure.name)
                    assert figure.change == approx(growth(value, baseline)), (query, own, measure.name)
                    changes += figure.change is not None
        if pivot.has_baseline and not row.is_others:
            found = pivot.levels[row.depth].like_for_like[row.cell]
            expected = growth(*(value_of(each, pivot.key(row), "net") for each in alike))
            assert found == approx(float("nan") if expected is None else expected, nan_ok=True), (query, row)
    return changes


def check_subtotals(pivot):
    net = pivot.measures[0]
    for row in [TOTAL, *pivot.rows(lambda _row: True)]:
        whole = pivot.figure(row, net)
        across = [pivot.figure(row, net, each) for each in range(len(pivot.columns))]
        for parts in filter(None, (across, [pivot.figure(each, net) for each in pivot.children(row)])):
            for side in (0, 1):
                assert sum(each[side] or 0 for each in parts) == approx(whole[side] or 0, abs=0.01), row


def listed_figures(snapshot, page):
    """Each list's rows, as the view that a click opens and what the row says of it."""
    if page == "explore":
        pivot = snapshot.detail(Pivot)
        for row in pivot.rows(lambda _row: True):
            for column in (None, *range(len(pivot.columns))):
                figure, link = pivot.figure(row, pivot.measures[0], column), pivot.link(row, column)
                if link and figure.value and not link.layout.times:
                    yield "explore", link, {"amount": round(figure.value * 10_000), "change": figure.change}
        return
    makers = (make for panel in pages()[page].panels.values() for make in panel.tables)
    for table in filter(None, (make(Wording(snapshot)) for make in makers)):
        for row in table.rows if table.key not in (*NOT_OF_THE_PERIOD, "markets") else ():
            link = row.get("narrow") or (table.key == "stores" and ("id", row["id"]))
            if link and row.get("amount"):
                yield table.key, link if isinstance(link, Query) else snapshot.query.narrowed(*link), row


async def check_links(chain, session, query, page):
    """Returns the lists that it has checked."""
    by_list = {}
    for name, link, row in listed_figures(await opened(session, query, page), page):
        by_list.setdefault(name, []).append((link, row))
    for name, rows in by_list.items():
        for link, row in chain.luck.sample(rows, min(len(rows), 2)):
            figures = (await opened(session, link)).figures
            change, target = figures.change, figures.target
            headline = {
                "amount": figures.headline.amount,
                "change": change and change.ratio,
                "ratio": change and change.like_for_like and change.like_for_like.ratio,
                "target": target and target.target,
            }
            # A slipping store's gap is against its own earlier weeks, and is headed so.
            keys = headline.keys() & row.keys() - ({"change"} if name == "slipping" else set())
            shown = {key: getattr(row[key], "target", row[key]) for key in keys}
            # No share can be had of a target of nothing, so a page has no tile for it.
            shown |= {"target": None} if shown.get("target") == 0 else {}
            assert shown == approx({key: headline[key] for key in shown}), f"{page} {name} {query} {link}"
    return set(by_list)


def check_chain(chain, session, queries, *, has_products=True):
    async def check():
        changes, lists = 0, set()
        async with session.running():
            for number in range(queries):
                query = chain.random_query(has_products=has_products)
                pivot = (await opened(session, query, "explore")).detail(Pivot)
                changes += check_cells(chain, pivot)
                check_subtotals(pivot)
                page = PAGES[number % len(PAGES)]
                if has_products or page != "products":
                    lists |= await check_links(chain, session, query, page)
        return changes, lists

    changes, lists = asyncio.run(check())
    assert changes > 5 * queries
    assert lists >= {"channels", "stores", "places", "explore", "areas"}


def on_files(chain, folder):
    chain.write_files(folder)
    return file_session(FileRequest([folder], FileOptions(time_zone=chain.zone)))


@pytest.mark.parametrize("seed", range(3))
def test_files(seed, tmp_path):
    chain = RandomChain(seed, date(2026, 1, 5) + timedelta(110 * seed))
    check_chain(chain, on_files(chain, tmp_path), 14)


def test_two_viewers_of_one_feed_each_get_their_own_days(tmp_path):
    chain = RandomChain(6, date(2026, 11, 30))
    first = on_files(chain, tmp_path)
    sessions = first, Session(Board(first.board.feed))
    queries = [Query(day=date(2026, each, 28), period="month", baseline="last_year") for each in (10, 11)]

    async def look():
        async with first.running():
            await asyncio.gather(*map(opened, sessions, queries))
            return [each.snapshot().figures.change for each in sessions * 2]

    for change, query in zip(asyncio.run(look()), queries * 2, strict=True):
        expected = [round(value_of(each, {}, "net") * 10_000) for each in chain.sides(query, alike=False)]
        assert [change.our_amount, change.their_amount] == expected


def live_chain(site, seed, route):
    chain = RandomChain(seed, site.today - timedelta(3), site.zone.key)
    site.create_schema()
    chain.fill_lists(site)
    feeder = Feeder(site)
    feeder.put([route], "S3", "10")
    feeder.flush()
    return chain


def test_tables(database_site):
    chain = live_chain(database_site, 10, "tables")
    chain.fill_tables(database_site)
    check_chain(chain, live_session(database_site.config(), Query()), 7)


def test_topics(site):
    chain = live_chain(site, 11, "kafka")
    asyncio.run(site.produce(site.topics["store_hour"], chain.messages()))
    check_chain(chain, live_session(site.config(), Query()), 7)


def test_a_months_target_is_the_sum_of_its_budget_however_it_is_split(tmp_path):
    chain = RandomChain(4, date(2026, 11, 30))
    session, budget = on_files(chain, tmp_path), chain.budget.merge(chain.stores)

    async def targets(by):
        query = Query(day=date(2026, 10, 31), period="month", baseline="target")
        async with session.running():
            snapshot = await opened(
                session, replace(query, layout=replace(query.layout, by=(by,))), "explore"
            )
        pivot = snapshot.detail(Pivot)
        found = {pivot.key(each)[by]: pivot.figure(each, pivot.measures[0]) for each in pivot.children(TOTAL)}
        return {name: each.baseline for name, each in found.items() if each.baseline}

    for by in ("region", "city", "format"):
        expected = budget[budget.month == "2026-10"].groupby(by).amount.sum()
        assert asyncio.run(targets(by)) == approx(expected[expected > 0].to_dict())
