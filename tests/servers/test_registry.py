import asyncio
import gc
import re
import struct
import subprocess
import time
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from confluent_kafka.serialization import MessageField

from app.boards.live import live_session
from app.operations.pruning import run_prune
from app.settings.file import load_settings
from app.settings.wiring import kafka_of, source_of
from app.setup.browsing import list_topics, sample_topic
from app.setup.previews import preview_source
from datasource.problem import Problem
from indicators.model.query import Query
from indicators.snapshot.snapshot import State
from pipeline.flink.clients import SHADED, kafka_properties
from pipeline.lab.servers.connect import CONNECT_POM
from pipeline.lab.servers.flink import FLINK_POM
from pipeline.lab.servers.jars import java_command
from tests.support.processes import salesdeck
from tests.support.registry import FORMATS, LOGIN, Registry
from tests.support.serializers import protobuf

KEY = {"hour": "time", "store_id": "text", "channel": "text"}


async def until(session, condition):
    deadline = time.monotonic() + 30
    while not condition(snapshot := session.snapshot()):
        assert time.monotonic() < deadline, (snapshot.figures and snapshot.figures.headline, snapshot.status)
        await asyncio.sleep(0.05)
    return snapshot


@pytest.mark.parametrize("form", FORMATS)
def test_confluents_messages_give_the_exact_total_across_a_change_and_with_the_registry_stopped(
    form, kafka_site, certificates, monkeypatch
):
    site, hour = kafka_site, datetime.now(kafka_site.zone).replace(hour=9, minute=0, second=0, microsecond=0)
    topic, beats = site.topics["store_hour"], site.topics["heartbeat"]
    site.create_schema()
    monkeypatch.setenv("SALESDECK_REGISTRY__PASSWORD", LOGIN[1])

    async def run(registry, config):
        key = registry.writer(form, topic, KEY, MessageField.KEY)
        old, new, newest = (
            registry.writer(form, topic, KEY | fields)
            for fields in (
                {"sales": "money"},
                {"sales": "money", "refunds": "money"},
                {"sales": "money", "orders": "count"},
            )
        )
        beat = registry.writer(form, beats, {"channel": "text", "beat_at": "time"})

        async def send(write, store, at=hour, **values):
            row = {"hour": at, "store_id": store, "channel": "c", **values}
            await site.produce(topic, [(key(row), write and write(row))])
            await site.produce(beats, [(b"c", beat({"channel": "c", "beat_at": datetime.now(site.zone)}))])

        def shows(total):
            return lambda now: (
                now.figures and now.figures.headline and now.figures.headline.amount == Decimal(total) * 10**4
            )

        await send(old, "A", hour.replace(year=2020), sales=Decimal(5))
        await send(old, "A", sales=Decimal("99999999999.0001"))
        await send(old, "上海", sales=Decimal(7))
        async with (session := live_session(config, Query())).running():
            await until(session, shows("100000000006.0001"))
            await send(new, "B", sales=Decimal("0.30"), refunds=Decimal("0.10"))
            await send(new, "D", sales=Decimal(0), refunds=Decimal(4))
            await until(session, shows("100000000002.2001"))
            await send(None, "D")
            await until(session, shows("100000000006.2001"))
        assert {"hour", "sales", "refunds"} <= set(
            (await sample_topic(kafka_of(load_settings(config)), topic)).columns
        )
        registry.is_down = True
        await send(new, "E", sales=Decimal(1), refunds=Decimal(0))
        async with (session := live_session(config, Query())).running():
            await until(session, shows("100000000007.2001"))
            await send(newest, "C", sales=Decimal(10), orders=1)
            held = await until(
                session,
                lambda now: (
                    "waits for schema" in "".join(now.status.problems) and now.status.state is State.STALE
                ),
            )
            assert shows("100000000007.2001")(held)
            registry.is_down = False
            assert (await until(session, shows("100000000017.2001"))).status.rejected == 0

    with Registry(certificates.server) as registry:
        login = {"username": LOGIN[0], "ca_file": str(certificates.ca)}
        config = site.config(
            {"kafka": site.sections["kafka"] | {"schema_registry": registry.url}, "registry": login}
        )
        asyncio.run(run(registry, config))
        assert f"Topic {topic}: would remove 1 keys" in "".join(
            run_prune(load_settings(config), is_trial=True)
        )


# aiokafka does not wait for TLS to close, so a loop that ends at once may leave a socket to the collector.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_token_logs_in_to_kafka(kafka_site, certificates, monkeypatch):
    trust = {"ca_file": str(certificates.ca)}
    kafka = {
        "bootstrap_servers": f"127.0.0.1:{kafka_site.kafka.ports['login']}",
        "username": LOGIN[0],
        "sasl_mechanism": "OAUTHBEARER",
    }
    kafka_site.create_schema()
    with Registry(certificates.server) as issuer:
        config = kafka_site.config(
            {"kafka": kafka | trust, "oauth": {"token_url": f"{issuer.url}/token", **trust}}
        )
        monkeypatch.setenv("SALESDECK_KAFKA__PASSWORD", LOGIN[1])
        assert kafka_site.topics["heartbeat"] in asyncio.run(list_topics(kafka_of(load_settings(config))))
        assert issuer.asked == 1
        monkeypatch.setenv("SALESDECK_KAFKA__PASSWORD", "not the secret")
        with pytest.raises(Problem, match="refused the login"):
            asyncio.run(list_topics(kafka_of(load_settings(config))))
    gc.collect()


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "America/New_York"])
def test_doctor_and_set_up_name_the_setting_for_a_wall_clock_that_protobuf_cannot_mark(kafka_site, zone):
    site, now = kafka_site, datetime.now(ZoneInfo(zone))
    site.sections["business"]["time_zone"] = zone
    site.create_schema()
    topic, advice = site.topics["store_hour"], 'indicators.store_hour.time_format = "wall_millis"'
    hour = now.replace(minute=0, second=0, microsecond=0, tzinfo=UTC)
    with Registry() as registry:
        site.sections["kafka"]["schema_registry"] = registry.url
        write = registry.writer("protobuf", topic, KEY | {"sales": "money"})
        row = write({"hour": hour, "store_id": "A", "channel": "c", "sales": 5})
        asyncio.run(site.produce(topic, [(struct.pack(">iq", 1021, 0), row)]))
        assert advice in salesdeck("doctor", "--config", site.config()).stdout
        preview = asyncio.run(preview_source(source_of(load_settings(site.config())), date.max))
        assert advice in preview.warning
        site.sections["indicators.store_hour"]["time_format"] = "wall_millis"
        assert "time_format" not in salesdeck("doctor", "--config", site.config()).stdout


def test_money_in_another_currency_is_not_shown_as_the_businesss(kafka_site):
    site = kafka_site
    site.create_schema()
    fields = dict.fromkeys(("hour", "store_id", "channel"), "string") | {"sales": ".google.type.Money"}
    row = {
        "hour": site.hour(9),
        "store_id": "A",
        "channel": "c",
        "sales": {"currency_code": "USD", "units": 20},
    }
    with Registry() as registry:
        site.sections["kafka"]["schema_registry"] = registry.url
        asyncio.run(site.produce(site.topics["store_hour"], [(b"A", protobuf(registry, fields)(row).value)]))
        done = salesdeck("report", "--config", site.config())
    assert (done.returncode, "is in USD, and cannot be added to CNY" in done.stderr) == (1, True)


LOG_IN = """
import PACKAGEorg.apache.kafka.clients.admin.Admin;

public class LogIn {
  public static void main(String[] arguments) throws Exception {
    var settings = new java.util.Properties();
    for (String each : arguments) settings.put(each.split("=", 2)[0], each.split("=", 2)[1]);
    try (var admin = Admin.create(settings)) { System.out.println(admin.listTopics().names().get()); }
  }
}"""


@pytest.mark.parametrize(("program", "pom"), [("Kafka Connect", CONNECT_POM), ("Flink", FLINK_POM)])
def test_javas_clients_log_in_by_token_with_the_option_that_the_manual_gives(
    kafka_site, certificates, tmp_path, program, pom
):
    site, trust, package = kafka_site, {"ca_file": str(certificates.ca)}, SHADED * (pom is FLINK_POM)
    site.create_schema()
    (source := tmp_path / "LogIn.java").write_text(LOG_IN.replace("PACKAGE", package))
    kafka = {"bootstrap_servers": f"127.0.0.1:{site.kafka.ports['login']}", "sasl_mechanism": "OAUTHBEARER"}
    with Registry(certificates.server) as issuer:
        config = site.config(
            {
                "kafka": kafka | trust | {"username": LOGIN[0]},
                "oauth": {"token_url": f"{issuer.url}/token", **trust},
                "orders": [{"url": "mysql://debezium@127.0.0.1:1/pos"}],
            }
        )
        secret = {"SALESDECK_KAFKA__PASSWORD": LOGIN[1]}
        said = salesdeck("pipeline", "--config", config, "--output", tmp_path / "out", env=secret).stdout
        option = re.search(rf"{program} with (-D\S+),", said)[1]
        settings = kafka_properties(kafka_of(load_settings(config)), lambda _variable: LOGIN[1], package)
        words = [str(source), *(f"{name}={value}" for name, value in settings.items())]
        refused, allowed = (
            subprocess.run([*java_command(pom, 256), *each, *words], capture_output=True, text=True)
            for each in ([], [option])
        )
    assert ("oauthbearer.allowed.urls" in refused.stderr, site.topics["heartbeat"] in allowed.stdout) == (
        True,
        True,
    ), allowed.stderr
    assert option.partition("=")[0] in (Path(__file__).parents[2] / "docs" / "pipeline.md").read_text("utf-8")
