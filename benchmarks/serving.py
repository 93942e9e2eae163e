"""What HTTP adds to a run, and how the inbox's time grows with the runs that wait.

The server is a process of its own, on loopback and SQLite. Tools and the model answer at once, so
that the server's share is as large as it can be.
"""

import http.client
import json
import multiprocessing
import socket
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import uvicorn
from support.examples import instant_refunds
from support.ratios import Ratio, in_turns, report

from freeze.journal.store import Store
from freeze.serve import create_app

HEADERS = {"authorization": "Bearer benchmark", "content-type": "application/json"}


def serve(listener: socket.socket, store: Path) -> None:
    with instant_refunds() as refunds:
        app = create_app([refunds.load(store)], token="benchmark", rate=10**6)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])


@contextmanager
def served(store: Path) -> Iterator[http.client.HTTPConnection]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = multiprocessing.get_context("spawn").Process(target=serve, args=(listener, store))
        server.start()
        try:
            with closing(http.client.HTTPConnection(*listener.getsockname())) as connection:
                yield connection
        finally:
            server.terminate()
            server.join()


def fetch(connection: http.client.HTTPConnection, path: str, body: Any = None) -> bytes:
    connection.request("POST" if body else "GET", path, body and json.dumps(body), HEADERS)
    if (reply := connection.getresponse()).status != 200:
        sys.exit(f"{path} gave {reply.status}: {reply.read()!r}")
    return reply.read()


def run_time(scratch: Path) -> Ratio:
    with instant_refunds() as refunds, served(scratch / "served.db") as connection:
        graph = refunds.load(scratch / "direct.db")

        def over_http(inputs: dict[str, str], key: str) -> Any:
            body = {"inputs": inputs, "key": key}
            return json.loads(fetch(connection, "/api/graphs/refunds/runs?wait=30", body))["output"]

        def milliseconds(run: Any) -> float:
            key, began = uuid.uuid4().hex, time.perf_counter()
            if str(output := run({"ticket_id": key}, key)) != "45.00":
                sys.exit(f"A run gave {output!r}.")
            return 1000 * (time.perf_counter() - began)

        both = (
            lambda: milliseconds(over_http),
            lambda: milliseconds(lambda inputs, key: graph.run(inputs, key).output),
        )
        in_turns(50, *both)  # to warm up
        return Ratio("ms a run, over HTTP to direct", *in_turns(400, *both), 1.5)


def fill(file: Path, count: int) -> Path:
    """Copies of two real runs in turn: one waits for an approval, and one for a decision."""
    with instant_refunds(total="500.00") as refunds:
        graphs = refunds.load(file), refunds._replace(model=None).load(file)
        models = [graph.run({"ticket_id": "T-1"}) for graph in graphs]
    store = Store(file)
    journals = {it.id: store.calls.entries(it.id) for it in models}
    terms = store.runs.terms(models[0].id)
    for model in islice(cycle(models), count - len(models)):
        origin = {"template": "", "task": None, "graph": model.graph, "version": model.version}
        run = store.runs.start(model.inputs, key=None, terms=terms, **origin)
        for entry in journals[model.id]:
            store.calls.put(last := replace(entry, id=entry.id._replace(run=run.id)))
        store.calls.ask(last, model.question.kind, model.question.text, model.question.schema)
        store.runs.set_status(run.id, model.status, reason=model.reason)
    store.commit()
    return file


def inbox_time(scratch: Path) -> Ratio:
    def milliseconds(connection: http.client.HTTPConnection) -> float:
        began = time.perf_counter()
        if (cards := fetch(connection, "/").count(b"<article")) != 10:
            sys.exit(f"The inbox shows {cards} questions.")
        return 1000 * (time.perf_counter() - began)

    stores = fill(scratch / "many.db", 10_000), fill(scratch / "few.db", 100)
    with served(stores[0]) as many, served(stores[1]) as few:
        both = (lambda: milliseconds(many), lambda: milliseconds(few))
        for connection in (many, few):  # one that lay idle while the other started is closed
            milliseconds(connection)
            connection.close()
        return Ratio("ms to load the inbox, 10,000 waiting runs to 100", *in_turns(100, *both), 2)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        return report(measure(Path(scratch)) for measure in (run_time, inbox_time))


if __name__ == "__main__":
    sys.exit(main())
