"""The real command, a real MCP client, and real kills."""

import asyncio
import json
import os
import re
import signal
import time

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def server(background):
    """Gives the process, and a client with the token that it printed or was given."""

    def server(options="", token=None):
        process = background(f"serve graphs/claims --port 0 {options}")

        def printed():
            assert process.process.is_alive(), process.stderr.read_text()
            wanted = r"at (http://127.0.0.1:\d+)\n" + ("()" if token else r".*#token=(\S+)\n")
            return re.search(wanted, process.stdout.read_text())

        url, made = until(printed).groups()
        headers = {"authorization": f"Bearer {token or made}"}
        return process, httpx.Client(base_url=url, headers=headers, timeout=60)

    return server


def start(api, claim, amount, wait=0):
    body = {"inputs": {"claim": claim, "amount": amount, "day": "2025-03-04"}, "key": claim}
    return api.post(f"/api/graphs/claims/runs?wait={wait}", json=body).json()


def statuses(api):
    return {run["key"]: run["status"] for run in api.get("/api/runs").json()["runs"]}


def test_an_mcp_client_calls_a_graph_and_is_told_of_a_run_that_waits(server, paid):
    _, api = server()

    async def converse():
        async with (
            httpx2.AsyncClient(headers={"authorization": api.headers["authorization"]}) as http,
            Client(streamable_http_client(f"{api.base_url}/mcp", http_client=http)) as client,
        ):
            tools = {it.name: it for it in (await client.list_tools()).tools}
            assert tools["claims"].input_schema["required"] == ["claim", "amount", "day"]
            small = {"claim": "a", "amount": "5", "day": "2025-03-04", "idempotency_key": "a"}
            for _ in range(2):
                assert (await client.call_tool("claims", small)).structured_content["output"] == "5"
            wrong = await client.call_tool("claims", small | {"day": "soon"})
            assert wrong.is_error and "'day'" in wrong.content[0].text

            waits = await client.call_tool(
                "claims", small | {"amount": "500", "idempotency_key": "b"}
            )
            run = waits.structured_content["id"]
            assert f"Run {run} is not finished. It is waiting" in waits.content[0].text
            api.post(f"/api/runs/{run}/approve", json={"question": 1})
            assert "is done" in (await client.call_tool("get_run", {"id": run})).content[0].text

    asyncio.run(converse())
    assert paid() == ["a 5 2025-03-04", "a 500 2025-03-04"]


@pytest.mark.each_store
def test_a_kill_with_runs_under_way_and_waiting_repeats_and_loses_no_write(
    server, background, office, paid, store, command
):
    token = command(f"tokens create Ada --role start,approve --store {store}").stdout.strip()
    first, api = server(f"--slots 1 --store {store}", token)
    assert "token=" not in first.stdout.read_text()
    waiting = start(api, "waiting", "500", wait=60)
    # The first payment hangs on opening this pipe, so that the other runs are still in line.
    os.mkfifo(office / "paid.txt")
    held = start(api, "held", "1")
    until(lambda: api.get(f"/api/runs/{held['id']}").json()["calls"])
    for number in range(3):
        start(api, f"in line {number}", "2")
    first.process.kill()
    first.process.join()
    (office / "paid.txt").unlink()

    (office / "signal.txt").write_text("SIGKILL")  # this one dies just after its first payment
    second = background(f"serve graphs/claims --port 0 --slots 1 --store {store}")
    assert second.ended().returncode == -signal.SIGKILL
    (office / "signal.txt").unlink()

    third, api = server(f"--store {store}", token)
    until(lambda: "running" not in statuses(api).values())
    assert statuses(api) == {
        "waiting": "waiting",
        "held": "in_doubt",
        "in line 0": "in_doubt",
        "in line 1": "done",
        "in line 2": "done",
    }
    for claim, answer in [("held", {"happened": False}), ("in line 0", {"happened": True})]:
        [run] = api.get("/api/runs", params={"key": claim}).json()["runs"]
        result = {"result": "Paid."} if answer["happened"] else {}
        api.post(f"/api/runs/{run['id']}/answer", json={"question": 1, "answer": answer | result})
    api.post(f"/api/runs/{waiting['id']}/approve", json={"question": 1})
    assert set(statuses(api).values()) == {"done"}
    assert sorted(line.rsplit(" ", 2)[0] for line in paid()) == sorted(statuses(api))
    assert "approved by Ada" in command(f"runs show {waiting['id']} --store {store}").stdout

    third.process.terminate()
    assert "Traceback" not in third.ended().stderr


def test_tokens_are_listed_and_revoked_and_a_port_in_use_is_named(server, command):
    command("tokens create Ada --role view")
    assert "these roles" in command("tokens create Bo --role admin", code=2).stderr
    command("tokens revoke Ada")
    [ada] = json.loads(command("tokens --json").stdout)["tokens"]
    assert ada["roles"] == ["view"] and ada["revoked_at"]
    _, api = server()
    assert "in use" in command(f"serve graphs/claims --port {api.base_url.port}", code=2).stderr
