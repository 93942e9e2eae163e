"""One suite for every back end. Podman is real; the hosted ones run through stand-ins."""

import os
import runpy
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

from freeze import Agent, ScriptedModel
from freeze.errors import DefinitionError, ExecutorError
from freeze.executor import E2B, Blaxel, Container, Local, Modal
from freeze.executor.backends import blaxel, boot, hosted

HERE = Path(__file__).parent
IMAGE = runpy.run_path(str(HERE / "image.py"))["IMAGE"]
STAND_INS = runpy.run_path(str(HERE / "stand_ins.py"))
HOSTED = {"e2b": E2B(), "modal": Modal(), "blaxel": Blaxel()}
# Podman's own defaults ask for more than a nested or virtual machine may give.
OPTIONS = ["--runtime=runc", "--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"]


def podman(*words):
    return subprocess.run(["podman", *words], capture_output=True, text=True)


@cache
def has_image():
    return shutil.which("podman") and podman("image", "exists", IMAGE).returncode == 0


def container(**settings):
    if not has_image():
        note = "the container tests need podman and runc, and `python tests/executor/image.py`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(note)
    return Container(**{"image": IMAGE, "engine": "podman", "options": OPTIONS} | settings)


@pytest.fixture(scope="class", params=["local", "container", *HOSTED])
def backend(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param in HOSTED:
            STAND_INS[request.param](patch, [])
            patch.setattr(blaxel, "_QUIET_SECONDS", 0.2)
            yield replace(HOSTED[request.param], memory_mb=256)
        else:
            yield Local(memory_mb=256) if request.param == "local" else container(memory_mb=256)


@pytest.fixture(scope="class")
def shared(backend, start_shared):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHOP_TOKEN", "made-up")
        return start_shared(backend=backend)


class TestEveryBackEnd:
    def test_inputs_variables_and_printing(self, shared):
        assert shared("x = [date.year]").changed == ("x",)
        outcome = shared("print('é', time); x")
        assert (outcome.printed, outcome.shown) == ("é noon\n", "[2024]")

    def test_tools_and_host_functions(self, shared):
        code = "try: fail('KeyError: k')\nexcept KeyError: final_answer(echo(2) * ask(bool))"
        assert shared(code).answer == 14

    def test_large_and_odd_values(self, shared):
        code = (
            "import decimal; final_answer(echo([decimal.Decimal('1.50'), '\\ud800\\n' * 300_000]))"
        )
        assert shared(code).answer == [Decimal("1.50"), "\ud800\n" * 300_000]

    @pytest.mark.parametrize(
        ("code", "timeout", "error"),
        [
            ("1 / 0", 30, "ZeroDivisionError"),
            ("10 ** 10 ** 8", 0.2, "TimeoutError"),
            ("bytearray(300 << 20)", 30, "MemoryError"),
            ("os._exit(1)", 30, "WorkerError"),
        ],
    )
    def test_a_failure_is_rolled_back(self, shared, code, timeout, error):
        shared("import os; x = [1]")
        outcome = shared(f"x.append(2); print('begun'); {code}", timeout=timeout)
        assert (outcome.error[: len(error)], outcome.printed) == (error, "begun\n")
        assert shared.value("x") == "[1]"

    def test_a_lost_worker_is_rebuilt(self, backend, start):
        run = start(backend=backend)
        before = run.value(
            "import os, random, time\n(x := [echo(1), random.random(), time.time()])"
        )
        assert "WorkerError" in run("os.killpg(0, 9)").error
        assert (run.value("x"), len(run.calls)) == (before, 1)

    def test_an_agent_calls_a_tool_that_is_another_agent(self, backend):
        def agent(code, *tools):
            return Agent(tools, model=ScriptedModel([f"```python\n{code}\n```"]), executor=backend)

        double = agent("final_answer(2 * n)").as_tool("double", "Doubles it.", "Double {n}.")
        assert agent("final_answer(double(4) + 1)", double).run("Count.").output == 9

    def test_the_hosts_environment_stays_behind(self, shared):
        code = "import os, sys; 'SHOP_TOKEN' in os.environ, sys.flags.hash_randomization"
        assert shared.value(code) == "(False, 0)"

    def test_versions(self, backend, shared):
        found = shared.executor.versions()
        assert found["python"] == f"cpython {sys.version.split()[0]}"
        assert ("image" in found) != isinstance(backend, Local)


def test_a_container_has_only_its_grants(start, tmp_path):
    for name in ("shown", "open", "private"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    run = start("socket", backend=container(read=[tmp_path / "shown"], write=[tmp_path / "open"]))
    run(f"import os, socket; os.chdir('{tmp_path}')")
    run.value("with open('open/copy', 'w') as copy: copy.write(open('shown/file').read())")
    assert (tmp_path / "open/copy").read_text() == "shown"
    assert "Read-only" in run("open('shown/file', 'w')").error
    assert "Read-only" in run("open('/new', 'w')").error
    assert "FileNotFoundError" in run("open('private/file')").error
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.socket().connect({server.getsockname()})"
        assert "ConnectionRefusedError" in run(code).error
        assert start("socket", backend=Local(confinement="off"))(code).error is None
    identity = podman("image", "inspect", "--format={{.Id}}", IMAGE).stdout.strip()
    assert run.executor.versions()["image"] == identity


HOST = """
import sys
from freeze.executor import Container
from freeze.executor.host import Executor

backend = Container(engine="podman", image=sys.argv[1], options=sys.argv[2:])
with Executor([], {}, backend=backend) as executor:
    print(flush=True)
    executor.run("while True: pass", None, timeout=120)
"""


def test_no_container_outlives_a_killed_host(tmp_path):
    label = f"label=test={tmp_path}"
    command = [sys.executable, "-c", HOST, container().image, *OPTIONS, f"--{label}"]

    def containers():
        return podman("ps", "--all", "--quiet", f"--filter={label}").stdout.split()

    with subprocess.Popen(command, stdout=subprocess.PIPE) as host:
        host.stdout.readline()
        running = containers()
        host.kill()
    assert len(running) == 1
    deadline = time.monotonic() + 60
    while containers() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert not containers()


def test_the_command_line_for_docker_starts_a_worker(start, tmp_path):
    docker = tmp_path / "docker"
    docker.write_text('#!/bin/sh\nexec podman "$@"\n')
    docker.chmod(0o755)
    assert start(backend=container(engine=str(docker))).value("echo(3)") == "3"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"image": "localhost/absent"}, "podman pull localhost/absent"),
        ({"engine": "no-such-engine"}, "Cannot find no-such-engine"),
        ({"options": ["--no-such-flag"]}, "(?s)did not start.*no-such-flag"),
    ],
)
def test_a_container_that_cannot_start_says_why(start, settings, message):
    with pytest.raises(ExecutorError, match=message):
        start(backend=container(**settings))


@pytest.mark.parametrize("name", HOSTED)
def test_a_sandbox_is_offline_has_a_lifetime_and_is_ended(name, start, monkeypatch):
    STAND_INS[name](monkeypatch, made := [])
    run = start(backend=replace(HOSTED[name], lifetime=900))
    [machine] = made
    assert (machine.settings["offline"], machine.settings["timeout"]) == (True, 900)
    assert not machine.ended
    run.executor.__exit__()
    assert machine.ended


@pytest.mark.parametrize("name", HOSTED)
def test_a_sandbox_whose_worker_does_not_start_is_ended(name, start, monkeypatch):
    STAND_INS[name](monkeypatch, made := [])
    monkeypatch.setattr(blaxel, "_QUIET_SECONDS", 0.2)
    monkeypatch.setattr(boot, "_FROM_STDIN", "import sys; input(); sys.exit('too old')")
    with pytest.raises(ExecutorError, match=r"(?s)did not start.*too old"):
        start(backend=HOSTED[name])
    assert made[0].ended


def test_a_providers_error_ends_the_sandbox_and_is_passed_on(start, monkeypatch):
    def refuse(*_):
        raise ConnectionError("over quota")

    STAND_INS["e2b"](monkeypatch, made := [])
    monkeypatch.setattr(STAND_INS["Machine"], "start", refuse)
    with pytest.raises(ExecutorError, match=r"(?s)credentials.*over quota"):
        start(backend=E2B())
    assert made[0].ended


def test_a_missing_sdk_names_its_extra(start, monkeypatch):
    monkeypatch.setattr(hosted, "find_spec", lambda name: None)
    with pytest.raises(ExecutorError, match='"modal" extra'):
        start(backend=Modal())


def test_bad_settings_are_refused():
    with pytest.raises(DefinitionError, match="300 or more"):
        Blaxel(lifetime=5)
    with pytest.raises(DefinitionError, match="takes a list"):
        Container(options="--cpus 1")
