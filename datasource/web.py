"""A web service that Kafka needs beside it: a schema registry, or the issuer of its tokens."""

import base64
import ssl
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec

from datasource.problem import Outage, Problem
from datasource.secret import Secret
from datasource.tls import Tls
from indicators.language import _

_LARGEST_ANSWER_BYTES = 4 << 20


class NotFoundError(Problem):
    pass


@dataclass(frozen=True)
class WebService:
    """It follows no redirect, which could lead a password elsewhere."""

    url: str
    # The settings that hold its TLS.
    section: str
    username: str | None = None
    password: Secret | None = None
    tls: Tls = field(default_factory=Tls)
    password_variable: str = ""

    @property
    def address(self) -> tuple[str, int]:
        parts = urlsplit(self.url)
        return parts.hostname or "", parts.port or (443 if self.uses_tls else 80)

    @property
    def uses_tls(self) -> bool:
        return urlsplit(self.url).scheme == "https"

    @property
    def account(self) -> str:
        """Its name in the keyring."""
        return f"{self.username}@{self.address[0]}:{self.address[1]}"

    def ask(self, path: str = "", form: dict[str, str] | None = None, timeout: float = 8) -> Any:
        """It blocks. With a `form` it posts that."""
        words = {"url": self.url, "section": self.section, "variable": self.password_variable}
        if not self.uses_tls and self.tls.applies_to(self.address[:1]):
            raise Problem(
                _("{url} is not encrypted: use https, or set {section}.tls = false for plain text.", **words),
                "TLS",
            )
        try:
            status, body = self._exchange(path, form, timeout)
        except ssl.SSLCertVerificationError:
            raise self.tls.unverified(self.url, self.section) from None
        except (OSError, HTTPException):
            raise Outage(_("Cannot reach {where}.", where=self.url)) from None
        if status in (401, 403):
            raise Problem(_("{url} refused the login: check the user name and {variable}.", **words), "login")
        if status != 200:
            kind = NotFoundError if status == 404 else Outage if status >= 500 or status == 429 else Problem
            raise kind(_("{url} answered with status {status}.", url=self.url, status=status))
        try:
            return msgspec.json.decode(body)
        except msgspec.DecodeError:
            raise Problem(_("{url} does not answer in JSON.", url=self.url)) from None

    def _exchange(self, path: str, form: dict[str, str] | None, timeout: float) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/x-www-form-urlencoded"} if form else {}
        if self.username:
            login = f"{self.username}:{self.password.reveal() if self.password else ''}"
            headers["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()
        connection = (
            HTTPSConnection(*self.address, timeout=timeout, context=self.tls.context())
            if self.uses_tls
            else HTTPConnection(*self.address, timeout=timeout)
        )
        with closing(connection):
            target = urlsplit(self.url).path.rstrip("/") + path or "/"
            connection.request("POST" if form else "GET", target, urlencode(form) if form else None, headers)
            answer = connection.getresponse()
            return answer.status, answer.read(_LARGEST_ANSWER_BYTES)
