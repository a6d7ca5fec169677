"""How to reach a Kafka cluster, and what to say when that fails."""

import ssl
from dataclasses import dataclass, field
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn

from datasource.problem import Outage, Problem
from datasource.tls import Tls

REQUEST_TIMEOUT_SECONDS = 8
KAFKA_FAILURES = (errors.KafkaError, OSError)


@dataclass(frozen=True)
class KafkaAccess:
    bootstrap_servers: str
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    sasl_mechanism: str = "SCRAM-SHA-512"
    tls: Tls = field(default_factory=Tls)

    @property
    def addresses(self) -> list[tuple[str, int]]:
        return [(host, port) for host, port, _ in collect_hosts(self.bootstrap_servers, randomize=False)]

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
                raise Problem(f"Kafka user {self.username!r} has no password: set SALESDECK_KAFKA__PASSWORD.")
            options |= {
                "sasl_mechanism": self.sasl_mechanism,
                "sasl_plain_username": self.username,
                "sasl_plain_password": self.password,
            }
        return options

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

    def explain(self, error: Exception) -> Problem:
        where = f"Kafka at {self.bootstrap_servers}"
        if isinstance(error, Problem):
            return error
        if isinstance(error, errors.SaslAuthenticationFailed):
            return Problem(
                f"{where} refused the password of user {self.username!r}: check SALESDECK_KAFKA__PASSWORD."
            )
        if isinstance(error, errors.UnsupportedSaslMechanismError | errors.IllegalSaslStateError):
            return Problem(
                f"{where} does not offer {self.sasl_mechanism} logins: check kafka.sasl_mechanism."
            )
        if isinstance(error, errors.TopicAuthorizationFailedError):
            return Problem(f"{where} does not let this account read a topic ({error}).")
        if isinstance(error, ssl.SSLCertVerificationError):
            return Problem(
                f"{where} has a certificate that could not be verified: "
                "check kafka.ca_file and the host name.",
                "TLS",
            )
        if self.uses_tls and isinstance(error, ssl.SSLError | ConnectionResetError):
            return Problem(
                f"{where} did not accept TLS: turn it on there, or set kafka.tls = false for plain text.",
                "TLS",
            )
        if isinstance(error, errors.KafkaTimeoutError | errors.RequestTimedOutError | TimeoutError):
            return Outage(f"{where} does not answer.")
        if isinstance(error, errors.KafkaConnectionError):
            return Outage(
                f"{where} dropped the connection: it is going down, or it wants TLS, "
                "a login or a client certificate."
            )
        if isinstance(error, OSError | errors.NodeNotReadyError):
            return Outage(f"Cannot reach {where}.")
        return Outage(f"{where} failed: {type(error).__name__}.")
