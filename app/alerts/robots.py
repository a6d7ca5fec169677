"""DingTalk's and WeCom's robots. They refuse with HTTP 200 and a code, which Apprise never reads."""

from typing import Any

import requests
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.wecombot import NotifyWeComBot

from datasource.secret import HIDDEN

Robot = NotifyDingTalk | NotifyWeComBot
UNREACHED = "check its URL and the network"


def post_to_robot(robot: Any, text: str) -> str | None:
    """`robot` is Apprise's reading of the URL. Returns why the message was not delivered."""
    message: dict[str, Any] = {"msgtype": "text", "text": {"content": text}}
    signature = None
    if isinstance(robot, NotifyWeComBot):
        url, key = robot.api_url, robot.key
    else:
        url, key = robot.notify_url.format(token=robot.token), robot.token
        message["at"] = {"atMobiles": robot.targets, "isAtAll": False}
        if robot.secret:
            timestamp, sign = robot.get_signature()
            signature = {"timestamp": timestamp, "sign": sign}
    try:
        answer = requests.post(
            url,
            json=message,
            params=signature,
            verify=robot.verify_certificate,
            timeout=robot.request_timeout,
            allow_redirects=False,
        )
        answer.raise_for_status()
        verdict = answer.json()
        reason = str(verdict.get("errmsg")).replace(key, HIDDEN)
        return None if verdict["errcode"] == 0 else f"it answered {verdict['errcode']}, {reason}"
    except (requests.RequestException, KeyError, AttributeError):
        # Such an error's own text has the URL.
        return UNREACHED
