import json
import logging
import pickle
import socket
import ssl
from datetime import UTC
from threading import Event, Thread

import keyring
import pytest

from app.host.logs import _OneLine
from app.settings import passwords
from app.settings.file import parse_settings
from app.settings.wiring import order_systems_of, source_of
from datasource.problem import Problem
from datasource.secret import Secret
from tests.support.processes import eventually

SETTINGS = """
[business]
time_zone = "UTC"
[kafka]
bootstrap_servers = "127.0.0.1:9092"
username = "me"
[database]
url = "mysql://me@127.0.0.1/sales"
"""


def test_a_secret_cannot_be_printed_dumped_or_logged():
    secret = Secret("p@ss word")
    assert f"{secret} {secret!r} {[secret]}" == "*** *** [***]"
    for dump in (pickle.dumps, json.dumps, vars):
        with pytest.raises(TypeError):
            dump(secret)
    error = ValueError("refused p@ss word in p%40ss%20word")
    record = logging.LogRecord("any", logging.ERROR, "", 0, "%s", (error,), (ValueError, error, None))
    assert _OneLine().format(record) == "refused *** in ***\nValueError: refused *** in ***"


def test_settings_show_no_secret_in_any_form():
    more = '[[orders]]\nurl = "postgresql://me:canary@db/x?sslpassword=canary"\n'
    settings = parse_settings(SETTINGS + more + '[[alerts]]\nname = "a"\nurl = "dingtalk://canary"', None)
    forms = (settings, settings.model_dump(), settings.model_dump_json(), order_systems_of(settings))
    assert "canary" not in repr(forms)


def test_two_servers_on_one_host_have_a_password_each_and_an_entry_with_no_port_serves_for_any(monkeypatch):
    ring = {"me@127.0.0.1": "either"}
    monkeypatch.setattr(keyring, "get_password", lambda _service, user: ring.get(user))
    monkeypatch.setattr(keyring, "set_password", lambda _service, user, text: ring.update({user: text}))
    source = source_of(parse_settings(SETTINGS, None))
    assert source.kafka.password == source.database.password == Secret("either")
    for server, text in ((source.kafka, "one"), (source.database, "other")):
        assert passwords.keep_password(server.password_variable, server.account, Secret(text))
    source = source_of(parse_settings(SETTINGS, None))
    assert (source.kafka.password, source.database.password) == (Secret("one"), Secret("other"))


def test_a_locked_keyring_holds_nothing_up_and_is_used_once_it_is_unlocked(monkeypatch):
    unlocked = Event()
    monkeypatch.setattr(keyring, "get_password", lambda *_: unlocked.wait() and "late")
    monkeypatch.setattr(passwords, "_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(passwords, "_overdue", [])
    assert (source_of(parse_settings(SETTINGS, None)).database.password, passwords.late_answers()) == (
        None,
        0,
    )
    unlocked.set()
    eventually(passwords.late_answers)
    assert source_of(parse_settings(SETTINGS, None)).database.password == Secret("late")


@pytest.mark.parametrize(
    ("authority", "verifies_name", "is_trusted"),
    [("ca", "false", True), ("ca", "true", False), ("wrong_ca", "false", False)],
)
def test_oracle_is_spoken_to_only_through_a_verified_certificate(
    certificates, authority, verifies_name, is_trusted
):
    """The listener speaks TLS, and no more."""
    context, heard = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(certificates.server)

    def listen():
        try:
            with context.wrap_socket(listener.accept()[0], server_side=True) as line:
                heard.append(line.recv(4096))
        except OSError:
            pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=listen, daemon=True).start()
        url = f"oracle://me:pw@localhost:{listener.getsockname()[1]}?service_name=tills"
        more = f'[[orders]]\nurl = "{url}"\nca_file = "{getattr(certificates, authority).as_posix()}"'
        more += f"\nverify_name = {verifies_name}"
        (system,) = order_systems_of(parse_settings(SETTINGS + more, None))
        with pytest.raises(Problem) as raised, system.database.connected(UTC):
            pass
    assert (any(heard), "could not be verified" in str(raised.value)) == (is_trusted, not is_trusted), (
        raised.value
    )
