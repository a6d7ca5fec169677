"""How to reach a Kafka cluster, and what to say when that fails."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.conn import collect_hosts, create_conn

from datasource.connections.kafka_repairs import repair_fetcher
from datasource.connections.kafka_tokens import Tokens
from datasource.problem import Outage, Problem
from datasource.secret import Secret
from datasource.tls import Tls
from datasource.web import WebService
from indicators.language import _

REQUEST_TIMEOUT_SECONDS = 8
KAFKA_FAILURES = (errors.KafkaError, OSError)


@dataclass(frozen=True)
class KafkaAccess:
    bootstrap_servers: str
    username: str | None = None
    password: Secret | None = None
    sasl_mechanism: str = "SCRAM-SHA-512"
    tls: Tls = field(default_factory=Tls)
    registry: WebService | None = None
    # For OAUTHBEARER, whose issuer takes the user name and the password in place of Kafka.
    tokens: Tokens | None = field(default=None, compare=False)

    @property
    def addresses(self) -> list[tuple[str, int]]:
        return [(host, port) for host, port, _ in collect_hosts(self.bootstrap_servers, randomize=False)]

    @property
    def account(self) -> str:
        """Its name in the keyring."""
        return f"{self.username}@{self.addresses[0][0]}:{self.addresses[0][1]}"

    @property
    def password_variable(self) -> str:
        return "SALESDECK_KAFKA__PASSWORD"

    @property
    def label(self) -> str:
        return _("Kafka at {bootstrap_servers}", bootstrap_servers=self.bootstrap_servers)

    @property
    def uses_tls(self) -> bool:
        return self.tls.applies_to(host for host, _ in self.addresses)

    def client_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {
            "bootstrap_servers": self.bootstrap_servers,
            "client_id": "salesdeck",
            "request_timeout_ms": REQUEST_TIMEOUT_SECONDS * 1000,
            "security_protocol": ("SASL_" if self.username else "")
            + ("SSL" if self.uses_tls else "PLAINTEXT"),
            "ssl_context": self.tls.context() if self.uses_tls else None,
        }
        if self.username:
            if self.password is None:
                raise Problem(
                    _(
                        "Kafka user {username!r} has no password: set SALESDECK_KAFKA__PASSWORD.",
                        username=self.username,
                    )
                )
            options |= {
                "sasl_mechanism": self.sasl_mechanism,
                "sasl_plain_username": self.username,
                "sasl_plain_password": self.password.reveal(),
                "sasl_oauth_token_provider": self.tokens,
            }
        return options

    @asynccontextmanager
    async def consumer(self) -> AsyncIterator[AIOKafkaConsumer]:
        """It joins no consumer group, so every board gets every message."""
        repair_fetcher()
        consumer = AIOKafkaConsumer(
            **self.client_options(),
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            # Offset requests queue behind a waiting fetch on the same socket.
            fetch_max_wait_ms=100,
            fetch_max_bytes=4 << 20,
            metadata_max_age_ms=2000,
        )
        try:
            async with asyncio.timeout(2 * REQUEST_TIMEOUT_SECONDS):
                await self.start(consumer)
            yield consumer
        finally:
            await asyncio.wait([asyncio.ensure_future(_stop(consumer))], timeout=1)

    async def start(self, client: Any) -> None:
        """Starts an aiokafka client. It hides why it could not, so ask the first broker again."""
        try:
            await client.start()
        except errors.KafkaConnectionError:
            await self.log_in(*self.addresses[0])
            raise

    async def log_in(self, host: str, port: int) -> None:
        options = {
            name: value for name, value in self.client_options().items() if name != "bootstrap_servers"
        }
        (await create_conn(host, port, **options)).close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except KAFKA_FAILURES as error:
            raise self.explain(error) from None

    def explain(self, error: Exception) -> Problem:
        if isinstance(error, Problem):
            return error
        if isinstance(error, ssl.SSLCertVerificationError):
            return self.tls.unverified(self.label, "kafka")
        if self.uses_tls and isinstance(error, ssl.SSLError | ConnectionResetError):
            text = _(
                "{where} did not accept TLS: turn it on there, or set kafka.tls = false for plain text.",
                where=self.label,
            )
            return Problem(text, "TLS")
        refusal = self._refusal(error)
        return Problem(refusal) if refusal else Outage(self._outage(error))

    def _refusal(self, error: Exception) -> str | None:
        words = {"where": self.label, "username": self.username, "sasl_mechanism": self.sasl_mechanism}
        if isinstance(error, errors.SaslAuthenticationFailed):
            return _(
                "{where} refused the password of user {username!r}: check SALESDECK_KAFKA__PASSWORD.", **words
            )
        if isinstance(error, errors.UnsupportedSaslMechanismError | errors.IllegalSaslStateError):
            return _("{where} does not offer {sasl_mechanism} logins: check kafka.sasl_mechanism.", **words)
        if isinstance(error, errors.TopicAuthorizationFailedError):
            return _("{where} does not let this account read a topic ({error}).", error=error, **words)
        return None

    def _outage(self, error: Exception) -> str:
        if isinstance(error, errors.KafkaTimeoutError | errors.RequestTimedOutError | TimeoutError):
            return _("{where} does not answer.", where=self.label)
        if isinstance(error, errors.KafkaConnectionError):
            return _(
                "{where} dropped the connection: it is going down, or it wants TLS, "
                "a login or a client certificate.",
                where=self.label,
            )
        if isinstance(error, OSError | errors.NodeNotReadyError):
            return _("Cannot reach {where}.", where=self.label)
        return _("{where} failed: {name}.", where=self.label, name=type(error).__name__)


async def partitions_of(consumer: AIOKafkaConsumer, topic: str) -> list[TopicPartition]:
    # Asking about any partition of a topic loads the list of them all.
    await consumer.end_offsets([TopicPartition(topic, 0)])
    return [TopicPartition(topic, each) for each in consumer.partitions_for_topic(topic)]


async def _stop(consumer: AIOKafkaConsumer) -> None:
    """After a broker dies, `stop` raises CancelledError halfway and leaves its connections open."""
    await asyncio.gather(consumer.stop(), return_exceptions=True)
    await asyncio.gather(consumer._client.close(), return_exceptions=True)
