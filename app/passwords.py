"""Passwords come from the environment or the system's keyring."""

import os

import keyring
from keyring.errors import KeyringError

KEYRING_SERVICE = "salesdeck"


def find_password(variable: str, account: str) -> str | None:
    """`account` is the keyring's user name: USER@HOST."""
    if variable in os.environ:
        return os.environ[variable]
    try:
        return keyring.get_password(KEYRING_SERVICE, account)
    except KeyringError:
        # Servers and kiosks often have no keyring. If a password is needed, the refused login says so.
        return None


def keep_password(variable: str, account: str, password: str) -> bool:
    """False if there is no keyring, when it lasts only as long as this process."""
    try:
        keyring.set_password(KEYRING_SERVICE, account, password)
        is_kept = keyring.get_password(KEYRING_SERVICE, account) == password
    except KeyringError:
        is_kept = False
    if not is_kept or variable in os.environ:
        os.environ[variable] = password
    return is_kept
