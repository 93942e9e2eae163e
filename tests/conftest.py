"""Real servers, a browser, and a store of either kind. A test marked `each_store` runs on both."""

import gc
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import servers

for name in [it for it in os.environ if it.startswith(("FREEZE_STORE", "TEMPORAL_"))]:
    del os.environ[name]  # a developer's own servers are not to be written to
os.environ.pop("COLUMNS", None)  # where lines wrap must not depend on who runs the tests
os.environ["OMP_NUM_THREADS"] = "1"  # its threads would spin while other tests hold the cores
gc.set_threshold(20_000)  # as the command does


def pytest_collection_finish():
    gc.freeze()  # what is imported by now stays, so no collection need go through it


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("each_store") and "store" in metafunc.fixturenames:
        metafunc.parametrize("store", ["sqlite", "postgres"], indirect=True)


def lacking(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI may not skip the browser tests.")
    pytest.skip(f"{what} is not installed, so pages are not tested in a browser.")


@pytest.fixture(scope="module")  # no longer, since Playwright keeps an event loop running
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        lacking("Playwright")
    # The first has no windows of its own to draw, and is much the quickest.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or lacking("Chromium")
    shutil.which("dot") or lacking("Graphviz")
    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet, timeout=120_000)


@pytest.fixture(scope="session")
def serve():
    with ExitStack() as running:

        def serve(kind, *arguments):
            try:
                return running.enter_context(kind(*arguments))
            except servers.NotInstalled as absent:
                (pytest.fail if os.environ.get("CI") else pytest.skip)(str(absent))

        yield serve


@pytest.fixture(scope="session")
def postgres_server(serve):
    return serve(servers.Postgres)


@pytest.fixture
def postgres(postgres_server, tmp_path, monkeypatch):
    """The server, with no store in it."""
    monkeypatch.setenv("FREEZE_VERSIONS", str(tmp_path / "versions"))
    with psycopg.connect(postgres_server.url) as connection:
        connection.execute("DROP SCHEMA IF EXISTS freeze_store CASCADE")
    return postgres_server


@pytest.fixture
def store(request, tmp_path):
    if getattr(request, "param", None) == "postgres":
        return request.getfixturevalue("postgres").url
    return tmp_path / "runs.db"


@pytest.fixture
def stored(store):
    """Gives all the text that the store holds."""

    def stored():
        if isinstance(store, Path):
            files = store.parent.glob(f"{store.name}*")
            return "".join(it.read_text("latin-1") for it in files if it.is_file())
        with psycopg.connect(store) as connection:
            dump = "SELECT schema_to_xml('freeze_store', false, false, '')::text"
            return connection.execute(dump).fetchone()[0]

    return stored
