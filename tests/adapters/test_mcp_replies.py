"""What an MCP server's every kind of reply makes of a write."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import freeze
from freeze.adapters import MCPTools
from freeze.journal.gate import Gate, Manner, attempts
from freeze.journal.history import History, Visit

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
SCHEMA = {"type": "object", "properties": {"litres": {"type": "number", "multipleOf": 0.1}}}


def said(text, **more):
    return {"result": {"content": [{"type": "text", "text": text}], **more}}


def error(code, message="No."):
    return {"error": {"code": code, "message": message}}


@pytest.fixture(scope="module")
def fill():
    """Makes one write, which gets these replies: a status, a body and headers."""
    replies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            known = {
                "initialize": {"result": HELLO | {"serverInfo": {"name": "pump", "version": "1"}}},
                "tools/list": {"result": {"tools": [{"name": "fill", "inputSchema": SCHEMA}]}},
            }
            usual = (200 if "id" in asked else 202), known.get(asked["method"], error(-32601)), {}
            status, body, headers = replies.pop(0) if asked["method"] == "tools/call" else usual
            if isinstance(body, dict):
                body = json.dumps({"jsonrpc": "2.0", "id": asked.get("id"), **body})
            headers = {"content-type": "application/json"} | headers
            if headers["content-type"] == "text/event-stream":
                body = f"data: {body}\n\n"
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    def fill(*given, litres=0.7):
        replies[:] = given
        task = freeze.Task("Fill.", tools)
        visit = Visit(History.in_memory(task.budget), "node", 1)
        return Gate(task, visit, Manner(can_wait=False)).call("fill", [litres], {})

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/mcp"
        with MCPTools(url, refused=lambda text: "is full" in text) as tools:
            yield fill
        server.shutdown()


@pytest.mark.parametrize(
    ("reply", "says", "in_doubt"),
    [
        ((200, said("The valve did not report back.", isError=True), {}), "valve", True),
        ((200, said("The tank is full.", isError=True), {}), "is full", False),
        ((200, error(-32602), {}), "No.", False),
        ((200, error(-32602, "Output validation error"), {}), "Output", True),
        ((200, error(-32603), {}), "No.", True),
        ((200, {"result": {"content": 5}}, {}), "no usable answer", True),
        ((200, "<p>Done</p>", {"content-type": "text/html"}), "no usable answer", True),
        ((202, "", {}), "no usable answer", True),
        ((400, "Bad header", {}), "400", False),
        ((403, "Wrong scope", {}), "403. Wrong scope", False),
        ((502, error(-32602), {}), "502", True),
    ],
)
def test_a_write_is_in_doubt_unless_it_was_refused(fill, reply, says, in_doubt):
    call = fill(reply)
    assert (says in call.error, call.in_doubt) == (True, in_doubt), call.error


def test_a_busy_server_is_waited_for(fill, monkeypatch):
    monkeypatch.setattr(attempts, "time", SimpleNamespace(sleep=(pauses := []).append))
    call = fill((429, "", {"retry-after": "4"}), (200, said("Filled."), {}))
    assert (call.result, pauses) == ("Filled.", [4])


def test_a_long_result_arrives_in_a_stream(fill):
    text = "drip " * 500_000
    assert fill((200, said(text), {"content-type": "text/event-stream"})).result == text


def test_a_multiple_is_one_in_decimals(fill):
    assert fill((200, said("Filled."), {}), litres=2.3).result == "Filled."
    assert "not a multiple of 0.1" in fill(litres=2.35).error
