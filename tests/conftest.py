import gc
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

from pipeline.lab.servers.server import MissingProgram
from tests.support.order_database import OrderDatabase
from tests.support.postgresql import PostgreSqlServer
from tests.support.servers import Certificates, make_database, make_kafka, unavailable
from tests.support.site import Site
from themes import locales

pytest.register_assert_rewrite("tests.support.faults", "tests.support.rig", "tests.support.processes")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

FIRST = (
    *("test_chain.py", "tests/widgets", "tests/app", "tests/pipeline", "tests/indicators", "tests/chain"),
    *("test_faults.py", "tests/simulation", "tests/servers"),
)


SERVERS = {"kafka_server", "database_server", "postgresql"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Run only the tests that need no server.")
    parser.addoption("--long", action="store_true", help="Also run the slow variants.")


def pytest_collection_modifyitems(config, items):
    """Slow ones go early, so that the workers finish together. Those with deadlines keep clear of Flink."""
    if not config.getoption("--long"):
        items[:] = [each for each in items if not each.get_closest_marker("long")]
    if config.getoption("--quick"):
        items[:] = [
            each
            for each in items
            if SERVERS.isdisjoint(each.fixturenames) and not each.get_closest_marker("chain")
        ]
    items.sort(key=lambda item: [each not in item.nodeid for each in FIRST])


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Tests see neither the user's settings nor their keyring."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
        patch.delenv("LANGUAGE", raising=False)
        patch.setenv("LC_ALL", "C.UTF-8")
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        yield


@pytest.fixture(autouse=sys.platform == "win32")
def private_windows_folders(tmp_path_factory, monkeypatch):
    """Windows goes by no XDG variable."""
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path_factory.mktemp("appdata")))


@pytest.fixture(autouse=True)
def collect_on_this_thread_only(request):
    """As the product does: collecting a Qt object on a feeder's or a poller's thread can crash."""
    gc.disable()
    yield
    gc.collect(2 if "qapp" in request.fixturenames else 0)


@pytest.fixture(autouse=True)
def in_english():
    locales.activate("en", "en_US")


@pytest.fixture(scope="session")
def display():
    """A real X server of our own where there is one, so that no window lands on the user's desktop."""
    if not shutil.which("Xvfb"):
        if os.environ.get("SALESDECK_REQUIRE_SERVERS"):
            pytest.fail("Xvfb is not installed.")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        yield
        return
    # `-terminate` ends it with its last client: ending it under a running Qt would kill the test run.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-terminate"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
    server.stdout.close()
    server.returncode = 0
    yield


@pytest.fixture(scope="session")
def qapp_args(display):
    return ["salesdeck-tests"]


def _served(server):
    try:
        with server:
            yield server
    except MissingProgram as missing:
        unavailable(str(missing))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def kafka_server(tmp_path_factory, certificates):
    yield from _served(make_kafka(tmp_path_factory.mktemp("kafka"), certificates))


@pytest.fixture(scope="session")
def database_server(tmp_path_factory, certificates):
    yield from _served(make_database(tmp_path_factory.mktemp("db"), certificates))


@pytest.fixture(scope="session")
def postgresql(certificates):
    yield from _served(PostgreSqlServer(certificates.server))


@pytest.fixture(params=["mysql", "postgresql"])
def orders(request, database_site):
    is_postgresql = request.param == "postgresql"
    return OrderDatabase(database_site, request.getfixturevalue("postgresql") if is_postgresql else None)


@pytest.fixture
def kafka(kafka_server):
    kafka_server.start()
    return kafka_server


@pytest.fixture
def mariadb(database_server):
    database_server.start()
    return database_server


def _site(tmp_path, monkeypatch, kafka, mariadb):
    site = Site(tmp_path, kafka, mariadb)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    if mariadb:
        monkeypatch.setenv("SALESDECK_DATABASE__PASSWORD", mariadb.password.reveal())
    yield site
    site.close()


@pytest.fixture
def site(tmp_path, monkeypatch, kafka, mariadb):
    yield from _site(tmp_path, monkeypatch, kafka, mariadb)


@pytest.fixture
def kafka_site(tmp_path, monkeypatch, kafka):
    yield from _site(tmp_path, monkeypatch, kafka, None)


@pytest.fixture
def database_site(tmp_path, monkeypatch, mariadb):
    yield from _site(tmp_path, monkeypatch, None, mariadb)
