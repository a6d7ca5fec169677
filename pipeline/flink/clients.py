"""Connection settings for Java's clients. A password is named by its variable, and never written."""

import json
from collections.abc import Callable

from datasource.connections.database import Database
from datasource.connections.kafka_access import KafkaAccess
from datasource.problem import Problem

# The prefix under which Flink's connector has Kafka's classes.
SHADED = "org.apache.flink.kafka.shaded."


def kafka_properties(access: KafkaAccess, secret: Callable[[str], str], package: str = "") -> dict[str, str]:
    properties = {"bootstrap.servers": access.bootstrap_servers}
    if access.username or access.uses_tls:
        properties["security.protocol"] = ("SASL_" if access.username else "") + (
            "SSL" if access.uses_tls else "PLAINTEXT"
        )
    if access.uses_tls and access.tls.ca_file:
        properties |= {"ssl.truststore.type": "PEM", "ssl.truststore.location": access.tls.ca_file.as_posix()}
    if access.uses_tls and not access.tls.verifies_name:
        properties["ssl.endpoint.identification.algorithm"] = ""
    if access.uses_tls and access.tls.cert_file:
        if access.tls.key_file:
            raise Problem(
                "Java reads a client certificate and its key from one file: put both in kafka.cert_file."
            )
        properties |= {"ssl.keystore.type": "PEM", "ssl.keystore.location": access.tls.cert_file.as_posix()}
    if access.tokens:
        oauth, tokens = f"{package}org.apache.kafka.common.security.oauthbearer", access.tokens
        login = {
            "clientId": access.username,
            "clientSecret": secret(access.password_variable),
            "scope": tokens.scope,
        }
        if tokens.issuer.uses_tls and (authority := tokens.issuer.tls.ca_file):
            login |= {"ssl.truststore.type": "PEM", "ssl.truststore.location": authority.as_posix()}
        login |= {f"extension_{name}": value for name, value in tokens.extensions().items()}
        options = " ".join(f"{name}={json.dumps(value)}" for name, value in login.items() if value)
        properties |= {
            "sasl.mechanism": "OAUTHBEARER",
            "sasl.oauthbearer.token.endpoint.url": tokens.issuer.url,
            "sasl.login.callback.handler.class": f"{oauth}.OAuthBearerLoginCallbackHandler",
            # The default in Kafka 4.1 needs a library that Flink's connector lacks.
            "sasl.oauthbearer.jwt.validator.class": f"{oauth}.ClientJwtValidator",
            "sasl.jaas.config": f"{oauth}.OAuthBearerLoginModule required {options};",
        }
    elif access.username:
        module = "plain.PlainLoginModule" if access.sasl_mechanism == "PLAIN" else "scram.ScramLoginModule"
        user = access.username.replace("\\", "\\\\").replace('"', '\\"')
        options = f'username="{user}" password="{secret(access.password_variable)}"'
        properties |= {
            "sasl.mechanism": access.sasl_mechanism,
            "sasl.jaas.config": f"{package}org.apache.kafka.common.security.{module} required {options};",
        }
    return properties


def token_option(access: KafkaAccess, package: str = "") -> str | None:
    """From Kafka 4, a client asks for tokens only at addresses that its JVM allows."""
    name = f"{package}org.apache.kafka.sasl.oauthbearer.allowed.urls"
    return f"-D{name}={access.tokens.issuer.url}" if access.tokens else None


def mysql_properties(database: Database) -> dict[str, str]:
    """For Connector/J. A private CA must be in the JVM's own trust store."""
    # A server's own name for its zone, such as CST, is often one that the driver refuses.
    properties = {"connectionTimeZone": "UTC"}
    if not database.uses_tls:
        # In plain text, MySQL 8's usual login needs the server's key to encrypt the password with.
        return properties | {"sslMode": "DISABLED", "allowPublicKeyRetrieval": "true"}
    return properties | {"sslMode": "VERIFY_IDENTITY" if database.tls.verifies_name else "VERIFY_CA"}
