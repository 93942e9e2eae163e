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
from pathlib import Path
from typing import Any

import uvicorn
from support.examples import instant_refunds
from support.ratios import Ratio, in_turns, report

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


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        return report(measure(Path(scratch)) for measure in (run_time,))


if __name__ == "__main__":
    sys.exit(main())
