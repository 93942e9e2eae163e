"""A real server on loopback, over a small graph that can ask each kind of question."""

import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path

import httpx
import pytest
import uvicorn

import freeze
from freeze.journal.store import Store
from freeze.serve import create_app

CLAIMS = Path(__file__).parents[1] / "cli/office/graphs/claims"
TOKEN = "the-operators-token"


class Bank:
    """Over 100 needs approval, less than 0 is a decision, and the claim "lost" is in doubt."""

    def __init__(self):
        self.paid = []
        self.open = threading.Event()
        self.open.set()

    def pay(self, claim: str, amount: Decimal, day: date) -> str:
        """Pay a claim."""
        assert self.open.wait(30)
        self.paid.append((claim, amount))
        if claim == "lost":
            raise ConnectionResetError("The line went dead.")
        return "Paid."

    def graph(self, store, folder=CLAIMS):
        pay = freeze.tool(self.pay, approve=lambda amount: amount > 100)
        return freeze.load(folder, [pay], store=store)


class Client(httpx.Client):
    def start(self, claim, amount, wait=30, **fields):
        inputs = {"claim": claim, "amount": str(amount), "day": "2025-03-04"}
        body = {"inputs": inputs, "key": claim} | fields
        reply = self.post("/api/graphs/claims/runs", params={"wait": wait}, json=body)
        assert reply.is_success, reply.text
        return reply.json()

    def act(self, verb, run, **fields):
        body = {"question": run["question"]["number"]} | fields
        return self.post(f"/api/runs/{run['id']}/{verb}", json=body)

    def look(self, run, wait=0):
        return self.get(f"/api/runs/{run['id']}", params={"wait": wait}).json()


@contextmanager
def listening(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def bank():
    return Bank()


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def listen(running):
    return lambda app: running.enter_context(listening(app))


@pytest.fixture
def start_server(bank, store, listen, running):
    """Gives the operator's client, whose `app` is the application."""

    def start_server(*graphs, **options):
        app = create_app(graphs or [bank.graph(store)], token=TOKEN, **options)
        client = running.enter_context(Client(base_url=listen(app), timeout=60))
        client.headers["authorization"], client.app = f"Bearer {TOKEN}", app
        return client

    return start_server


@pytest.fixture
def api(start_server):
    return start_server()


@pytest.fixture
def holder(store, running):
    """Gives a client for a new token, beside the operator's."""

    def holder(api, name, *roles):
        client = running.enter_context(Client(base_url=api.base_url, timeout=60))
        client.token = Store(store).tokens.create(name, roles)
        client.headers["authorization"] = f"Bearer {client.token}"
        return client

    return holder


@pytest.fixture
def until():
    def until(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return until
