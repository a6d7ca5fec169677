"""OAUTHBEARER logins, by OAuth's client credentials."""

import asyncio
import time
from collections.abc import Mapping

from aiokafka.abc import AbstractTokenProvider

from datasource.problem import Problem
from datasource.secret import Secret
from datasource.web import WebService
from indicators.language import _

_USUAL_LIFE_SECONDS = 300


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, issuer: WebService, scope: str | None, extensions: Mapping[str, str]) -> None:
        self.issuer, self.scope, self._extensions = issuer, scope, dict(extensions)
        self._form = {"grant_type": "client_credentials", **({"scope": scope} if scope else {})}
        self._token, self._good_until = Secret(""), 0.0

    async def token(self) -> str:
        """One serves every connection for half of its life."""
        if time.time() >= self._good_until:
            answer = await asyncio.to_thread(self.issuer.ask, form=self._form)
            try:
                self._token = Secret(answer["access_token"])
                self._good_until = time.time() + float(answer.get("expires_in") or _USUAL_LIFE_SECONDS) / 2
            except (KeyError, TypeError, ValueError):
                raise Problem(_("{url} gave no access token.", url=self.issuer.url), "login") from None
        return self._token.reveal()

    def extensions(self) -> dict[str, str]:
        return self._extensions
