"""One place that alerts go to. Its URL holds a token, so it is never shown or logged."""

import logging
import mimetypes
import re
from collections.abc import Mapping

import apprise
from apprise.attachment.memory import AttachMemory

from app.alerts.alarms import Alarm
from app.alerts.robots import UNREACHED, Robot, post_to_robot, takes_pictures
from app.host.notes import printable
from app.settings.schema import AlertSettings
from app.settings.wiring import alert_url_of, alert_url_variable
from datasource.problem import Problem
from datasource.secret import scrubbed

# Feishu, WeCom and Slack read these as mentions even in plain text.
_MENTION = re.compile(r"<(?=at\b|[@!#])")
# WeCom, the strictest, takes 2,048 in all.
_TITLE_BYTES, _TEXT_BYTES = 200, 1840
_REFUSAL_LENGTH = 200


class Destination:
    def __init__(self, settings: AlertSettings) -> None:
        self.name, self.regions, self._audience = settings.name, frozenset(settings.regions), settings.about
        self.settings, self.is_scheduled = settings, settings.about in ("digest", "review")
        # Both quote URLs in their messages.
        for library in ("apprise", "urllib3"):
            logging.getLogger(library).setLevel(logging.CRITICAL + 1)
        if not (url := alert_url_of(settings)):
            raise Problem(f"Alert {self.name!r} has no URL: set {alert_url_variable(settings)}.")
        # With no image URLs, a chat service is not sent off to fetch Apprise's logo.
        self._service = apprise.Apprise(
            asset=apprise.AppriseAsset(app_id="Salesdeck", image_url_mask="", image_url_logo="")
        )
        # A service's limits are on the address, whichever alerts share it.
        self.address = url
        if not self._service.add(url.reveal()) or len(self._service) != 1:
            raise Problem(f"The URL of alert {self.name!r} is not one Apprise URL, such as dingtalk://TOKEN.")

    def wants(self, alarm: Alarm) -> bool:
        return alarm.audience == self._audience and (not self.regions or bool(self.regions & alarm.regions))

    @property
    def forms(self) -> tuple[str, ...]:
        """Of the files that go with a scheduled message, as far as its service takes any."""
        service = self._service[0]
        if isinstance(service, Robot):
            return ("png",) if takes_pictures(service) else ()
        if not service.attachment_support:
            return ()
        return ("pdf", "xlsx") if self._audience == "review" else ("png",)

    def send(
        self, title: str, text: str, *, is_good: bool, files: Mapping[str, bytes] | None = None
    ) -> str | None:
        """It blocks until the service has answered, and returns why the message was not delivered."""
        title, text = (
            _MENTION.sub("<\u200b", each).encode()[:most].decode(errors="ignore")
            for each, most in ((title, _TITLE_BYTES), (text, _TEXT_BYTES))
        )
        if isinstance(service := self._service[0], Robot):
            refusal = post_to_robot(service, f"{title}\n{text}", next(iter((files or {}).values()), None))
            return refusal and printable(scrubbed(refusal))[:_REFUSAL_LENGTH]
        kind = apprise.NotifyType.SUCCESS if is_good else apprise.NotifyType.WARNING
        attached = [
            AttachMemory(data, name=name, mimetype=mimetypes.guess_type(name)[0])  # type: ignore[no-untyped-call]
            for name, data in (files or {}).items()
        ]
        is_sent = self._service.notify(
            text, title, kind, body_format=apprise.NotifyFormat.TEXT, attach=attached or None
        )
        return None if is_sent else UNREACHED
