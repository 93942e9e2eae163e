import json
import socket
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from tests.adapters.boathouse import SEEN, TEMPLATE, UNSEEN, UNSEEN_HIRE

import freeze
from freeze.adapters import MCPTools
from freeze.errors import ArgumentError, DefinitionError, ToolError

SERVER = [sys.executable, str(Path(__file__).with_name("server.py"))]
REPLY = "```python\nfinal_answer(hire(find_boat(kind)['id'], guest, int(hours)))\n```"
TASK_FILE = f"""
import freeze
from freeze.adapters import MCPTools

server = MCPTools({SERVER!r}, env={{"HIRES": "hires.jsonl"}}, trusted=True)
task = freeze.Task({TEMPLATE!r}, tools=server)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mcp")


@pytest.fixture(scope="module")
def server(folder):
    with MCPTools(SERVER, env={"HIRES": "hires.jsonl"}, cwd=folder, trusted=True) as tools:
        yield tools


@pytest.fixture(scope="module")
def graph(server, folder):
    agent = freeze.Agent(server, model=freeze.ScriptedModel([REPLY] * len(SEEN)))
    traces = [agent.run(TEMPLATE, inputs) for inputs in SEEN]
    (folder / "hiring.py").write_text(TASK_FILE)
    return freeze.compile(traces, out=folder / "graph", task="hiring:task").folder


def hired(folder):
    lines = (folder / "hires.jsonl").read_text().splitlines()
    return [tuple(json.loads(line)) for line in lines]


def test_a_servers_tools_become_a_graph_and_the_command_finds_them_again(graph, folder):
    assert "hours: int | str" in (graph / "tools.py").read_text()  # its schema has only anyOf
    before = hired(folder)
    pairs = [f"--input={name}={value}" for name, value in UNSEEN.items()]
    command = [sys.executable, "-m", "freeze", "run", "graph", *pairs]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    assert hired(folder) == [*before, UNSEEN_HIRE]


def test_a_server_that_dies_in_a_write_leaves_it_in_doubt_and_is_restarted(graph, server, folder):
    before = hired(folder)
    run = freeze.load(graph, server, store=folder / "runs.db").run(UNSEEN | {"guest": "Jonah"})
    assert run.status == "in_doubt"
    assert "server.py` went away" in run.reason and "the boathouse is on fire" in run.reason
    assert hired(folder) == [*before, ("B-59", "Jonah", 7)]
    assert server["find-boat"]("punt") == {"id": "B-71", "kind": "punt"}


def test_arguments_and_results_are_plain_json(server):
    assert (server["find_boat"].effect, server["hire"].effect) == ("read", "write")
    next_day = server["next_day"]
    assert next_day(**next_day.validate({"day": date(2025, 1, 31)})) == ["2025-02-01"]
    assert "format" not in next_day.spec.returns["items"]  # else a graph would expect a date
    with pytest.raises(ArgumentError, match=r"hire\(\) cannot take hours=1.5"):
        server["hire"].validate({"hours": 1.5})
    with pytest.raises(ToolError, match="There is no raft"):
        server["find_boat"]("raft")
    with pytest.raises(DefinitionError, match="It has: find-boat, hire"):
        server["sink"]
    with pytest.raises(DefinitionError, match="Unpack it"):
        freeze.Task("Row.", [server])


def test_over_http_with_headers_and_without_trust():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, handle = listener.getsockname()[1], listener.fileno()
        process = subprocess.Popen([*SERVER, str(handle)], pass_fds=[handle])
    try:
        url = f"http://127.0.0.1:{port}/mcp?key=hush"
        with MCPTools(url, headers={"x-token": "oar"}) as server:
            assert {tool.effect for tool in server} == {"write"}
            assert server["caller"]() == {"token": "oar"}
            with pytest.raises(ConnectionError, match="no usable answer"):  # which is no refusal
                server["hire"]("B-71", "Ada", 1)
            process.kill()
            process.wait()
            for says in ("went away", "Cannot reach"):
                with pytest.raises(ConnectionError, match=says) as lost:
                    server["find_boat"]("punt")
                assert f"127.0.0.1:{port}" in str(lost.value) and "hush" not in str(lost.value)
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize(
    ("server", "message"),
    [
        ([sys.executable, "-c", "exit('no mooring key is set')"], "last words: no mooring key"),
        (["./no-such-server"], "Cannot reach the MCP server `./no-such-server`.*No such file"),
        ("python server.py", "a command as a list"),
    ],
)
def test_a_server_that_cannot_start_says_why(server, message):
    with pytest.raises(DefinitionError, match=message):
        MCPTools(server)


def test_no_message_shows_what_a_server_was_given(tmp_path):
    program = tmp_path / "serve"
    program.write_text('#!/bin/sh\necho "cannot log in with $KEY to $1" >&2\n')
    program.chmod(0o700)
    with pytest.raises(DefinitionError, match="cannot log in") as refused:
        MCPTools([program, "postgresql://ada:hunter2@db/boats"], env={"KEY": "swordfish"})
    assert "hunter2" not in str(refused.value) and "swordfish" not in str(refused.value)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(DefinitionError, match=r"pip install .+\[mcp\]"):
        MCPTools(SERVER)
