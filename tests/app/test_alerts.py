import base64
import hmac
import json
import time
from contextlib import closing
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest

from app.alerts.alarms import Alarm, Alarms
from app.alerts.destination import Destination
from app.alerts.outbox import Letter, Outbox
from app.alerts.records import AlertRecords
from app.settings.schema import AlertSettings
from indicators.language import Rounded
from indicators.snapshot.snapshot import State
from indicators.snapshot.sources import Sources
from tests.support.chains import Chain
from tests.support.webhooks import Webhooks

NO_SOURCES = Sources((), (), False, None, None, None, (), ())


def alarms(chain, state=State.LIVE, **view):
    snapshot = chain.snapshot(state=state, **view)
    snapshot = replace(snapshot, sources=NO_SOURCES, status=replace(snapshot.status, route=None))
    return Alarms(snapshot, expects_job=False, pin_seconds=1)


def redirected(url, hook, hooks):
    destination = Destination(AlertSettings(name="chat", url=url))
    assert hasattr(destination._service[0], hook)
    setattr(destination._service[0], hook, f"http://{hooks.address}/chat")
    return destination


@pytest.fixture
def outbox():
    with closing(AlertRecords(None)) as records:
        yield Outbox(
            Destination(AlertSettings(name="east", regions=["East"], url="json://127.0.0.1:1")), records, 30
        )


def told(outbox, found, start):
    """Everything that is sent in the minute from `start`."""
    lines = []
    for second in range(start, start + 60):
        if letter := outbox.due(found, second):
            assert second >= start + 30
            assert len("\n".join(letter.lines).encode()) < 1700
            lines += letter.lines
            outbox.delivered(letter)
    return [line.partition(" · ")[0] for line in lines]


def test_a_flag_is_told_once_and_nothing_clears_while_it_cannot_be_seen(outbox):
    chain = Chain(hourly=40).trade(lambda store, hour: store not in (3, 4) or hour < 17, hours=range(10, 18))
    assert told(outbox, alarms(chain), 0) == ["Store 3 (East): No sale since 17:00"]
    assert told(outbox, alarms(chain), 60) == []
    chain.trade(lambda store, hour: store % 3 > 0 or store >= 60, hours=range(18, 19))
    assert told(outbox, alarms(chain), 120) == ["East region, 20 stores: No sale since 18:00"]
    chain.trade(hours=range(19, 20))
    assert told(outbox, alarms(chain, State.STALE), 180) == []
    assert told(outbox, alarms(chain), 240) == [
        "Store 3 (East) is no longer flagged.",
        "East is trading again.",
    ]


def test_an_alarm_with_a_rounded_amount_in_it_is_recorded(outbox):
    alarm = Alarm("slipping A", "slipping", "stores", Rounded("A: ¥1.2K", "A: ¥1,234.00"), "A is back")
    outbox.delivered(Letter((alarm,), is_clearing=False))
    assert outbox._records.all("told east", Alarm) == {alarm.key: alarm}


def test_many_flags_are_split_among_messages_and_a_new_day_does_not_claim_that_they_cleared(outbox):
    chain = Chain(910, weeks=2).trade(lambda store, hour: store % 21 > 0 or store >= 900 or hour < 15)
    assert len(told(outbox, alarms(chain), 0)) == 43
    chain.now = chain.instant("2026-11-12 00:01")
    assert told(outbox, alarms(chain, day=chain.business.calendar.day_of(chain.now)), 60) == []


@pytest.mark.parametrize(
    ("url", "hook"),
    [
        ("dingtalk://abc123", "notify_url"),
        ("wecombot://abc123", "api_url"),
        ("feishu://abc123", "notify_url"),
        ("slack://TEST/TEST/test", "webhook_url"),
    ],
)
def test_each_chat_service_is_sent_plain_text(url, hook):
    with Webhooks() as hooks:
        hooks.answer = b"ok" if "slack" in url else b'{"errcode": 0, "code": 0}'
        assert (
            redirected(url, hook, hooks).send("双11", '宁波 <!channel> <at user_id="all"> *1*', is_good=False)
            is None
        )
    ((_, body),) = hooks.posts
    sent = json.dumps(body, ensure_ascii=False)
    assert ("宁波" in sent, "*1*" in sent, "<at" in sent) == (True, True, False)
    assert "<!channel" not in sent
    assert "slack" in url or "markdown" not in sent


@pytest.mark.parametrize(
    ("url", "hook", "answer", "why"),
    [
        (
            "dingtalk://abc123",
            "notify_url",
            '{"errcode":310000,"errmsg":"keywords not in content"}',
            "keywords",
        ),
        ("dingtalk://SECa1@abc123", "notify_url", '{"errcode":410100,"errmsg":"send too fast"}', "410100"),
        (
            "wecombot://abc123",
            "api_url",
            '{"errcode":93000,"errmsg":"invalid key abc123"}',
            "invalid key ***",
        ),
        ("wecombot://abc123", "api_url", "<html>a proxy's own page</html>", "check its URL"),
        ("feishu://abc123", "notify_url", '{"code":19024,"msg":"Key Words Not Found"}', "check its URL"),
    ],
)
def test_a_refusal_that_comes_with_http_200_is_no_delivery(url, hook, answer, why):
    with Webhooks() as hooks:
        hooks.answer = answer.encode()
        assert why in redirected(url, hook, hooks).send("Sales", "text", is_good=False)


def test_no_message_is_longer_than_wecom_takes():
    with Webhooks() as hooks:
        redirected("wecombot://abc123", "api_url", hooks).send("店" * 500, "宁" * 3000, is_good=False)
    assert 2000 < len(hooks.posts[0][1]["text"]["content"].encode()) <= 2048


def test_dingtalk_is_signed_by_its_own_rule():
    """Base64 of the HMAC-SHA256 of "TIMESTAMP\\nSECRET", keyed by the secret, and URL-encoded once."""
    with Webhooks() as hooks:
        hooks.answer = b'{"errcode": 0}'
        assert redirected("dingtalk://SECa1@abc123", "notify_url", hooks).send("a", "b", is_good=True) is None
    query = parse_qs(urlsplit(hooks.posts[0][0]).query)
    (timestamp,) = query["timestamp"]
    digest = hmac.digest(b"SECa1", f"{timestamp}\nSECa1".encode(), "sha256")
    assert query["sign"] == [base64.b64encode(digest).decode()]
    assert abs(int(timestamp) / 1000 - time.time()) < 60
