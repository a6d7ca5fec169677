"""Verified TLS for every host but loopback, unless settings say otherwise."""

import ipaddress
import ssl
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from datasource.problem import Problem
from indicators.language import _


@dataclass(frozen=True)
class Tls:
    enabled: bool | None = None
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    # Off only with a `ca_file`, for a server whose certificate does not name its host.
    verifies_name: bool = True

    def applies_to(self, hosts: Iterable[str]) -> bool:
        if self.enabled is not None:
            return self.enabled
        return bool(self.ca_file or self.cert_file) or not all(map(_is_loopback, hosts))

    def context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            context.check_hostname = self.verifies_name
            # From Python 3.13 this refuses an authority that lacks optional extensions, as many do.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            if self.cert_file:
                # An empty passphrase stops OpenSSL from prompting on a terminal that nobody watches.
                context.load_cert_chain(self.cert_file, self.key_file, password="")
        except OSError as error:
            files = ", ".join(str(each) for each in (self.ca_file, self.cert_file, self.key_file) if each)
            raise Problem(
                _("Cannot load the TLS files {files}: {strerror}.", files=files, strerror=error.strerror),
                "TLS",
            ) from None
        return context

    def unverified(self, where: str, section: str) -> Problem:
        """What to say of a server whose certificate was refused."""
        if self.ca_file and self.verifies_name:
            advice = _(
                "check {section}.ca_file, and set {section}.verify_name = false if it does not name the host",
                section=section,
            )
        else:
            advice = _("check {section}.ca_file and the host name", section=section)
        text = _(
            "{where} has a certificate that could not be verified: {advice}.", where=where, advice=advice
        )
        return Problem(text, "TLS")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        # A path is a folder of Unix sockets.
        return host == "localhost" or host.startswith("/")
