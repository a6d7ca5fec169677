"""Each registry format's rate: decoded beside Confluent's deserializer, and from Kafka to a window.

./dev bench registry
"""

import asyncio
import time
from datetime import datetime
from decimal import Decimal

import numpy as np
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext
from PySide6.QtWidgets import QApplication

from app.boards.live import live_session
from app.runtime.run import on_qt
from app.runtime.window_options import WindowOptions
from app.runtime.windows import Screens
from benchmarks.servers import evening_site
from datasource.kafka.formats.codec import Codec, Topic
from datasource.web import WebService
from indicators.model.query import Query
from tests.support.books import Message
from tests.support.registry import FORMATS, Registry

FIELDS = {
    "hour": "time",
    **dict.fromkeys(("store_id", "channel"), "text"),
    **dict.fromkeys(("sales", "refunds", "discount", "member_sales"), "money"),
    **dict.fromkeys(("orders", "units", "last_order_at"), "count"),
}
STORES, ROUNDS, SLICE = 5000, 60, 1000


def rows(hour, sales):
    amounts = {name: Decimal("12.5") for name, kind in FIELDS.items() if kind == "money"} | {
        "sales": Decimal(sales)
    }
    counts = {"orders": 10, "units": 17, "last_order_at": 1_700_000_000_000}
    return [
        {"hour": hour, "store_id": f"S{each}", "channel": f"c{each % 10}", **amounts, **counts}
        for each in range(STORES)
    ]


def best_rate(decode, values):
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        decode(values)
        seconds.append(time.perf_counter() - began)
    return len(values) / min(seconds)


def decoding_rates(form, registry, topic, values):
    codec, context = (
        Codec(WebService(registry.url, "registry")),
        SerializationContext(topic, MessageField.VALUE),
    )
    messages = [Message(None, each) for each in values]

    async def decode(some):
        for at in range(0, len(some), SLICE):
            await codec.hand_over(Topic(topic), some[at : at + SLICE], len)

    theirs = {
        "avro": lambda: AvroDeserializer(registry.client),
        "protobuf": lambda: ProtobufDeserializer(registry.message, {"use.deprecated.format": False}),
        "json": lambda: JSONDeserializer(None, schema_registry_client=registry.client),
    }[form]()
    ours = best_rate(lambda some: asyncio.run(decode(some)), messages)
    return ours, best_rate(lambda some: [theirs(each, context) for each in some], values)


async def watch(config, total):
    """The seconds until the window has the total, and the p99 of its event loop's pauses meanwhile."""
    async with (session := live_session(config, Query())).running():
        window, pauses, began = Screens(session, WindowOptions()).windows[0], [], time.monotonic()
        while not (
            (figures := window.snapshot.figures) and figures.headline and figures.headline.amount == total
        ):
            before = time.monotonic()
            await asyncio.sleep(0.001)
            pauses.append(time.monotonic() - before)
        window.close()
        return time.monotonic() - began, np.percentile(pauses, 99)


def main():
    application = QApplication([])
    print("            ours/s  Confluent/s      ×   window/s  pause p99")
    for form in FORMATS:
        with evening_site() as site, Registry() as registry:
            topic, hour = (
                site.topics["store_hour"],
                datetime.now(site.zone).replace(minute=0, second=0, microsecond=0),
            )
            write, beat = registry.writer(form, topic, FIELDS), b'{"channel":"c0","beat_at":%d}'
            earlier, last = (list(map(write, rows(hour, each))) for each in ("100.25", "200.5"))
            ours, theirs = decoding_rates(form, registry, topic, last)
            keys = [b"%d" % each for each in range(STORES)]
            messages = [*list(zip(keys, earlier, strict=True)) * (ROUNDS - 1), *zip(keys, last, strict=True)]
            asyncio.run(site.produce(topic, messages, max_batch_size=1 << 18, linger_ms=20))
            asyncio.run(site.produce(site.topics["heartbeat"], [(b"c0", beat % (time.time() * 1000))]))
            config = site.config(
                {"kafka": site.sections["kafka"] | {"schema_registry": registry.url}, "database": None}
            )
            seconds, pause = on_qt(application, watch(config, STORES * 188 * 10_000))
            rates = f"{ours:>10,.0f}{theirs:>13,.0f}{ours / theirs:>7.1f}{len(messages) / seconds:>11,.0f}"
            print(f"{form:<8}{rates}{pause * 1000:>8.0f} ms", flush=True)


if __name__ == "__main__":
    main()
