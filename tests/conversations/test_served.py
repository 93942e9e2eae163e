"""Replies by HTTP, by MCP and from the inbox."""

import re

import httpx
import pytest
from tests.conversations.desk import Reader
from tests.serve.conftest import listening

import freeze
from freeze.journal.store import Store
from freeze.serve import create_app

ROLES = {"shop": "start", "other shop": "start", "clerk": "approve", "auditor": "view"}


@pytest.fixture
def ask(closing, desk, store):
    """Makes a request with the token of one of the roles' holders."""
    graph = freeze.load(closing, desk.task(), model=Reader(), store=store)
    tokens = {name: Store(store).tokens.create(name, [role]) for name, role in ROLES.items()}
    with listening(create_app([graph])) as url, httpx.Client(base_url=url, timeout=60) as client:

        def ask(who, method, path, **options):
            headers = {"authorization": f"Bearer {tokens[who]}", "accept": "*/*"}
            return client.request(method, path, headers=headers, **options)

        yield ask


def started(ask):
    body = {"inputs": {"account_id": "A-66"}}
    return ask("shop", "POST", "/api/graphs/closing/runs?wait=30", json=body).json()


def test_whoever_started_a_run_may_reply_to_it_once(ask, desk):
    path = f"/api/runs/{started(ask)['id']}/reply"

    def reply(who, text="Yes."):
        return ask(who, "POST", path, json={"question": 1, "text": text})

    assert [reply(who).status_code for who in ("other shop", "auditor")] == [403, 403]
    assert "blank" in reply("shop", " ").json()["error"]
    assert (reply("shop").json()["output"], desk.closed) == ("closed", ["A-66"])
    assert reply("clerk", "No, wait.").status_code == 409


def test_an_mcp_client_passes_the_message_on_and_the_reply_back(ask):
    def call(who, name, **arguments):
        params = {"name": name, "arguments": arguments}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        return ask(who, "POST", "/mcp", json=body).json()["result"]

    waiting = call("shop", "closing", account_id="A-66")
    assert re.search("reply_to_run with question 1.*I pay out 75", waiting["content"][0]["text"])
    reply = {"id": waiting["structuredContent"]["id"], "question": 1, "text": "No, keep it."}
    assert call("other shop", "reply_to_run", **reply)["isError"]
    assert call("shop", "reply_to_run", **reply)["structuredContent"]["output"] == "kept"


def test_an_approver_replies_from_the_inbox(ask):
    run = started(ask)["id"]
    page = ask("clerk", "GET", "/").text
    assert "I pay out 75" in page and 'name="text"' in page
    form = {"card": f"{run}-1", "do": "reply", "text": "Yes."}
    assert ask("auditor", "POST", f"/runs/{run}", data=form).status_code == 403
    assert not ask("clerk", "POST", f"/runs/{run}", data=form).is_error
    record = ask("shop", "GET", f"/api/runs/{run}?wait=30").json()
    assert (record["output"], record["questions"][0]["answered_by"]) == ("closed", "clerk")
