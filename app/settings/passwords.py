"""Passwords come from the environment or the system's keyring."""

import logging
import os
from concurrent.futures import Future
from threading import Thread

import keyring
from keyring.errors import KeyringError

from datasource.secret import Secret

log = logging.getLogger(__name__)

KEYRING_SERVICE = "salesdeck"
# A locked keyring asks for its own password, and at a wall there is nobody to give it.
_PATIENCE_SECONDS = 8

_overdue: list[Future[str | None]] = []


def find_password(variable: str, account: str) -> Secret | None:
    """`account` is the keyring's user name, USER@HOST:PORT. One with no port serves for any."""
    text = os.environ.get(variable)
    for name in dict.fromkeys([account, account.rpartition(":")[0] or account]):
        text = _ask_keyring(name) if text is None else text
    return None if text is None else Secret(text)


def late_answers() -> int:
    """It rises when a keyring that was given up on is unlocked."""
    return sum(each.done() and not each.exception() for each in _overdue)


def keep_password(variable: str, account: str, password: Secret) -> bool:
    """False if there is no keyring, when it lasts only as long as this process."""
    try:
        keyring.set_password(KEYRING_SERVICE, account, password.reveal())
        is_kept = keyring.get_password(KEYRING_SERVICE, account) == password.reveal()
    except KeyringError:
        is_kept = False
    if not is_kept or variable in os.environ:
        os.environ[variable] = password.reveal()
    return is_kept


def _ask_keyring(account: str) -> str | None:
    if not all(each.done() for each in _overdue):
        return None
    answer = Future[str | None]()

    def ask() -> None:
        try:
            answer.set_result(keyring.get_password(KEYRING_SERVICE, account))
        except Exception as error:
            answer.set_exception(error)

    Thread(target=ask, name="keyring", daemon=True).start()
    try:
        return answer.result(_PATIENCE_SECONDS)
    except KeyringError:
        # Servers and kiosks often have no keyring. If a password is needed, the refused login says so.
        return None
    except TimeoutError:
        log.warning("The keyring did not answer, and may be locked, so its passwords are not used.")
        _overdue.append(answer)
        return None
