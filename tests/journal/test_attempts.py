"""What real clients' errors say of a write, and how long a call is waited for."""

import asyncio
import math
import socket
import sqlite3
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import psycopg
import pytest
import requests

import freeze
from freeze.journal.gate import attempts


def by_urllib(url, method="POST"):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(urllib.request.Request(url, method=method)).close()


def by_httpx(url, method="POST"):
    httpx.request(method, url, trust_env=False, verify=False).raise_for_status()


def by_requests(url, method="POST"):
    with requests.Session() as session:
        session.trust_env = False
        session.request(method, url).raise_for_status()


each_client = pytest.mark.parametrize("send", [by_urllib, by_httpx, by_requests])


@pytest.fixture(scope="module")
def service():
    """Makes the URL of a server that gives these statuses and `Retry-After`s, then 200."""
    replies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, wait = replies.pop(0) if replies else (200, None)
            self.send_response_only(status)
            if wait:
                self.send_header("Retry-After", wait)
            self.end_headers()

        do_GET = do_POST

    def service(*given):
        replies[:] = given
        return f"http://127.0.0.1:{server.server_port}"

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield service
        server.shutdown()


@pytest.fixture
def closed():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    monkeypatch.setattr(attempts, "time", SimpleNamespace(sleep=(taken := []).append))
    return taken


def attempt(work, effect="write", **safeguards):
    def book():
        return work()

    return attempts.attempt(freeze.tool(book, effect, **safeguards), book)


@each_client
def test_only_a_plain_4xx_refuses_a_write(service, send, pauses):
    statuses = (400, 401, 404, 408, 409, 422, 499, 500, 501, 503, 522)
    unsure = {it for it in statuses if attempt(lambda: send(service((it, None)))).unsure}  # noqa: B023
    assert (unsure, pauses) == ({408, 499, 500, 501, 503, 522}, [])


@each_client
def test_a_write_that_found_no_connection_is_tried_again(closed, send, pauses):
    outcome = attempt(lambda: send(closed))
    assert (outcome.unsure, outcome.passing, len(pauses)) == (False, True, 2)


@each_client
@pytest.mark.parametrize("effect", ["read", "write"])
def test_a_call_waits_as_it_is_told(service, send, effect, pauses):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=120), usegmt=True)
    url = service((429, "7"), (429, later), (429, "1.5"), (429, "soon"))
    assert attempt(lambda: send(url), effect).error is None
    assert pauses == [7, pytest.approx(120, abs=30), 1.5, pytest.approx(0.15, abs=0.05)]


def test_an_sdks_error_is_read_too_and_no_wait_is_endless(pauses):
    from botocore.exceptions import ClientError

    def throttled(wait):
        said = {"HTTPStatusCode": 429, "HTTPHeaders": {"retry-after": wait}}
        raise ClientError({"ResponseMetadata": said}, "PutItem")

    for wait, taken in (("86400", []), ("3", [3] * attempts.MOST_WAITS)):
        outcome = attempt(lambda: throttled(wait))  # noqa: B023
        assert (outcome.unsure, outcome.passing, pauses) == (False, True, taken)


def test_a_refusal_of_a_later_request_says_nothing_of_the_write(service, closed, pauses):
    def then_looks():
        by_httpx(service((200, None), (429, "1")))
        by_httpx(service((429, "1")), "GET")

    def falls_back():
        try:
            by_requests(service((504, None)))
        except requests.HTTPError:
            by_requests(closed)

    def says_so():
        try:
            by_urllib(service((403, None)))
        except OSError as error:
            raise RuntimeError("Booked, but the guest was not told.") from error

    assert all(attempt(work).unsure for work in (then_looks, falls_back, says_so))
    assert pauses == []


@each_client
def test_a_tool_that_has_changed_something_is_not_refused_or_repeated(
    service, closed, send, pauses
):
    def charge_then(status, method="POST"):
        send(service(), method)
        send(service((status, "1")) if status else closed)

    assert all(attempt(partial(charge_then, it)).unsure for it in (422, 429, None))
    assert pauses == []
    assert not attempt(partial(charge_then, 422, "GET")).unsure
    assert sys.getprofile() is None


def test_nor_is_a_coroutine_and_its_neighbour_is_not_blamed(service):
    url, begun = service(), threading.Barrier(2)

    async def book(posts):
        async with httpx.AsyncClient(trust_env=False, verify=False) as client:
            await asyncio.to_thread(begun.wait)
            await asyncio.gather(*(client.post(url) for _ in range(posts)))
            await asyncio.to_thread(begun.wait)
        raise sqlite3.IntegrityError

    with ThreadPoolExecutor(2) as pool:
        outcomes = pool.map(lambda posts: attempt(partial(book, posts)), (0, 1))
        assert [it.unsure for it in outcomes] == [False, True]


@pytest.mark.parametrize("how", ["commit", "block", "autocommit", "rollback"])
@pytest.mark.parametrize("driver", ["sqlite", "postgres"])
def test_a_broken_constraint_takes_back_no_earlier_commit(request, driver, how):
    if driver == "sqlite":
        books = sqlite3.connect(":memory:", isolation_level=None if how == "autocommit" else "")
    else:
        url = request.getfixturevalue("postgres_server").url
        books = psycopg.connect(url, autocommit=how == "autocommit")

    def book():
        with getattr(books, "transaction", lambda: books)() if how == "block" else nullcontext():
            books.execute("INSERT INTO rooms VALUES (1)")
        if how == "commit":
            books.commit()
        books.execute("INSERT INTO rooms VALUES (0)")

    with closing(books):
        books.execute("CREATE TEMPORARY TABLE rooms (number int CHECK (number > 0))")
        books.commit()
        assert attempt(book).unsure is (how != "rollback")


def test_a_tool_stays_on_the_thread_that_its_connection_or_session_belongs_to():
    class Desk:
        def __init__(self, **settings):
            self.books = sqlite3.connect(":memory:", **settings)

        def thread(self):
            self.books.execute("SELECT 1")
            return threading.current_thread()

    def callers():
        tied, shared, local = Desk(), Desk(check_same_thread=False), threading.local()
        local.guest = "Ada"
        with closing(tied.books), closing(shared.books):
            works = (tied.thread, shared.thread, lambda: local.guest and threading.current_thread())
            return [attempt(it).result is threading.current_thread() for it in works]

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(callers).result() == [True, False, True]


def test_a_broken_constraint_is_a_refusal_and_a_bug_is_not():
    books = sqlite3.connect(":memory:")
    books.execute("CREATE TABLE rooms (number CHECK (number > 0))")
    assert not attempt(lambda: books.execute("INSERT INTO rooms VALUES (0)")).unsure
    assert attempt(lambda: books.execute("INSERT INTO rooms VALUES (1)").fetchone()[0]).unsure
    books.close()


def test_a_tool_with_no_timeout_is_given_up_on_any_thread(monkeypatch):
    monkeypatch.setenv("FREEZE_TOOL_SECONDS", "0.05")
    released = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        outcomes = [attempt(released.wait), pool.submit(attempt, released.wait).result()]
        monkeypatch.delenv("FREEZE_TOOL_SECONDS")
        own, *others = (
            pool.submit(attempt, threading.current_thread, timeout=limit).result().result
            for limit in (math.inf, None, None)
        )
        assert own is pool.submit(threading.current_thread).result() is not others[0] is others[1]
    released.set()
    assert all(it.unsure and "within 0.05 s" in str(it.error) for it in outcomes)
