"""One topic's messages, through the product's own codec and intake, with no broker."""

import asyncio
from dataclasses import replace
from decimal import Decimal
from functools import partial
from zoneinfo import ZoneInfo

from aiokafka import TopicPartition

from datasource.decode.layout import Layout
from datasource.decode.naming import Names, Naming
from datasource.kafka.formats.codec import Codec
from datasource.kafka.intake import Intake
from datasource.kafka.joining import Joining
from datasource.kafka.subscription import topic_of
from datasource.web import WebService
from indicators.model.contract import STORE_HOUR, RouteName
from tests.support.books import DAY, Books, Message
from tests.support.changelogs import encoded


class Topic:
    def __init__(self, indicator=STORE_HOUR, *, registry=None, books=None, time_zone=None, **layout):
        self.books = books or Books()
        zones = {RouteName.STREAM: ZoneInfo(time_zone)} if time_zone else {}
        naming = Naming({indicator.name: Names(layout=Layout(**layout))}, zones=zones)
        decoding = replace(self.books.decoding, naming=naming)
        self.intake, self.offset = Intake(decoding, Joining(), DAY, (), lambda beats: None), 0
        self.intake.expect({"t": [indicator]})
        self.books.ledger, self.rejects = self.intake.ledger, decoding.rejects
        self._codec = Codec(
            registry and WebService(registry.url, "registry"), None, self.books.business.currency
        )
        self._topic = topic_of("t", [indicator], naming)

    def send(self, pairs):
        for key, value in encoded(pairs):
            self.send_bytes(key, value)
        return self

    def send_bytes(self, key, value):
        self.offset += 1
        self.intake.handle(TopicPartition("t", 0), [Message(key, value, offset=self.offset)])

    def deliver(self, *messages):
        """As one fetch."""
        for each in messages:
            each.offset = self.offset = self.offset + 1
        handle = partial(self.intake.handle, TopicPartition("t", 0))
        asyncio.run(self._codec.hand_over(self._topic, messages, handle))
        return self

    def settled(self):
        self.intake.apply_deletes(float("inf"))
        return self

    @property
    def total(self):
        headline = self.books.figures().headline
        return Decimal(headline.amount if headline else 0) / 10_000

    @property
    def hours(self):
        return {
            each.hour: Decimal(each.net) / 10_000 for each in self.books.figures().hours.elapsed if each.net
        }

    @property
    def reasons(self):
        return " ".join(each.reason for each in self.rejects.samples())
