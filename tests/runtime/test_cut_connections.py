"""Cuts a write's connection at every point, for real clients and servers on loopback."""

import itertools
import json
import logging
import socket
import threading
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from types import SimpleNamespace

import psycopg
import pytest
import uvicorn
from mcp.server.mcpserver import MCPServer
from tests.agent.till import answer, calls
from tests.runtime.cutter import Cutter

import freeze
from freeze.adapters import MCPTools
from freeze.journal.gate import attempts
from freeze.tools.calls import faults

NUMBERS = itertools.count(1000)


@contextmanager
def database(request):
    server = request.getfixturevalue("postgres_server")
    cutter = Cutter(server.port)
    through = server.url.replace(str(server.port), str(cutter.port)) + "?sslmode=disable"

    def send(parcel):
        with psycopg.connect(through, gssencmode="disable") as connection:
            connection.execute("INSERT INTO shelved VALUES (%s)", [parcel])
        return "Shelved."

    with psycopg.connect(server.url, autocommit=True) as books:
        books.execute("CREATE TABLE shelved (parcel TEXT)")
        query = "SELECT count(*) FROM shelved WHERE parcel = %s"
        yield cutter, send, lambda parcel: books.execute(query, [parcel]).fetchone()[0]
        books.execute("DROP TABLE shelved")


@contextmanager
def web(_):
    shelved = []

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            size = int(self.headers.get("content-length") or -1)
            if size > 0 and len(body := self.rfile.read(size)) == size:
                shelved.append(body.decode())
                self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n"Shelved."')  # a cut one looks whole

        def send_error(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        cutter = Cutter(server.server_port)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def send(parcel):
            with opener.open(f"http://127.0.0.1:{cutter.port}", parcel.encode()) as reply:
                return json.load(reply)

        yield cutter, send, shelved.count
        server.shutdown()


@contextmanager
def mcp(_):
    shelved, handlers = [], logging.root.handlers[:]
    service = MCPServer("shelves", log_level="CRITICAL")
    logging.root.handlers[:] = handlers  # which the server has added to
    logging.root.setLevel(logging.WARNING)

    @service.tool()
    def shelve(parcel: str) -> str:
        shelved.append(parcel)
        return "Shelved."

    app = service.streamable_http_app(json_response=True)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        cutter = Cutter(listener.getsockname()[1])
        serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
        serving.start()
        with MCPTools(f"http://127.0.0.1:{cutter.port}/mcp") as tools:
            yield cutter, tools["shelve"], shelved.count
        server.should_exit = True
        serving.join()


@pytest.fixture
def trials(request, load, world, shelving, judge, monkeypatch):
    """Gives, for each cut, how often the write was made and whether it was ever in doubt."""

    def retrier(parcel):
        again = calls(("shelve_parcel", {"parcel_id": parcel, "shelf": "frozen", "weight": 6.0}))
        tries = iter([again] * 3)

        def complete(messages, *, schema=None):
            has_worked = "Shelved." in str(messages[-1])
            return freeze.Reply(answer(1) if has_worked else next(tries, answer(1)))

        return freeze.Agent(model=SimpleNamespace(complete=complete), tool_calling=True)

    def frozen(task, parcel, count):
        world.deliveries["D-103"] |= {"remark": None}
        world.deliveries["D-103"]["parcels"][0]["parcel_id"] = parcel
        graph = load(judge({"shelf": "frozen"}), tools=task, hand_off=retrier(parcel))
        run = graph.run({"delivery_id": "D-103"})
        if doubted := run.status == "in_doubt":  # so a person looks in the books
            found = {"happened": True, "result": "Shelved."}
            run = graph.answer(run, found if count(parcel) else {"happened": False})
        return count(parcel) if run.status == "done" else 0, doubted

    def exploring(task, parcel, count):
        doubted = retrier(parcel).run(task, {"delivery_id": "D-103"}).flaw is not None
        return count(parcel) or int(doubted), doubted  # one that is reported is not lost

    def trials(service):
        chance = Random(7)
        with service(request) as (cutter, send, count):
            monkeypatch.setattr(attempts, "time", SimpleNamespace(sleep=lambda _: cutter.listen()))

            def shelve_parcel(parcel_id: str, shelf: str, weight: float) -> str:
                return send(parcel_id)

            def trial(drive, turn, share, reset):
                send("warm")
                cutter.settle()
                cutter.plan(turn, share, reset)
                if turn is None:
                    cutter.refuse()
                outcome = drive(shelving(shelve_parcel), f"P-{next(NUMBERS)}", count)
                assert cutter.has_cut
                cutter.plan()
                cutter.listen()
                return outcome

            send("warm")
            cutter.settle()
            cutter.plan()
            send("measure")
            cutter.settle()
            cuts = ((n, share) for n in range(cutter.turns) for share in (0, chance.random()))
            points = [(*cut, chance.random() < 0.5) for cut in cuts]
            points += [(cutter.turns - 1, 0.99, False), (None, 0, False)]
            outcomes = {(d.__name__, *p): trial(d, *p) for d in (frozen, exploring) for p in points}
        cutter.refuse()
        return outcomes

    return trials


@pytest.mark.parametrize("service", [database, web, mcp])
def test_no_write_is_repeated_or_lost(trials, service):
    outcomes = trials(service)
    assert {point: made for point, (made, _) in outcomes.items() if made != 1} == {}
    assert any(doubted for _, doubted in outcomes.values())
    if service is not mcp:  # whose client may be about to use a connection that has just closed
        assert outcomes["frozen", None, 0, False] == (1, False)  # what was never sent needs nobody


def test_the_cuts_catch_a_rule_that_takes_any_unknown_error_for_a_refusal(trials, monkeypatch):
    monkeypatch.setattr(faults, "is_refused", lambda error, **_: not faults.is_passing(error))
    assert max(made for made, _ in trials(web).values()) > 1
