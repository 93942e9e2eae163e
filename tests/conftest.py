"""Real servers, and a store of either kind. A test marked `each_store` runs on both."""

import os
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import servers

for name in [it for it in os.environ if it.startswith(("FREEZE_STORE", "TEMPORAL_"))]:
    del os.environ[name]  # a developer's own servers are not to be written to
os.environ.pop("COLUMNS", None)  # where lines wrap must not depend on who runs the tests


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("each_store") and "store" in metafunc.fixturenames:
        metafunc.parametrize("store", ["sqlite", "postgres"], indirect=True)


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
