import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from freeze import ModelUnavailable, Reply, ScriptedModel
from freeze.errors import DefinitionError
from freeze.model import LiteLLMModel, resolve_model

HELLO = [{"role": "user", "content": "Hello"}]


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if server.silent:
            server.finished.wait()
            return
        status = 400 if "stop" in server.requests[-1] else server.status
        message = {"role": "assistant", "content": server.content}
        answer = {"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
        body = json.dumps(answer if status == 200 else {"error": {"message": "refused"}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.requests, server.status, server.content = [], 200, "Hi"
        server.silent, server.finished = False, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "ANTHROPIC_API_BASE"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "test-key")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.finished.set()
        server.shutdown()


def test_a_name_reaches_its_provider(provider):
    assert resolve_model("openai/small").complete(HELLO) == Reply("Hi")
    assert provider.requests == [{"model": "small", "messages": HELLO}]


def test_a_schema_is_sent_and_no_content_is_empty_text(provider):
    provider.content = None
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}}
    assert resolve_model("openai/small").complete(HELLO, schema=schema) == Reply("")
    assert provider.requests[0]["response_format"]["json_schema"]["schema"] == schema


@pytest.mark.parametrize(("status", "fix"), [(401, "API key"), (429, "later"), (500, "later")])
def test_a_refusal_is_unavailability(provider, capfd, status, fix):
    provider.status = status
    with pytest.raises(ModelUnavailable, match=f"openai/small did not answer.*refused.*{fix}"):
        LiteLLMModel("openai/small", retries=0).complete(HELLO)
    assert capfd.readouterr() == ("", "")


def test_a_silent_provider_times_out(provider):
    provider.silent = True
    with pytest.raises(ModelUnavailable, match="Timeout"):
        LiteLLMModel("openai/small", timeout=0.2, retries=0).complete(HELLO)


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_a_missing_key_is_named(provider, monkeypatch, name):
    variable = f"{name.upper()}_API_KEY"
    monkeypatch.delenv(variable, raising=False)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
    with pytest.raises(ModelUnavailable, match=f"Set {variable}"):
        resolve_model(f"{name}/small").complete(HELLO)
    assert provider.requests == []


def test_an_unknown_provider_is_explained(provider):
    with pytest.raises(ModelUnavailable, match="provider/model"):
        resolve_model("nonesuch").complete(HELLO)


def test_scripted_replies_come_in_order_and_run_out():
    model = resolve_model(ScriptedModel(["a", Reply("b")]))
    assert [model.complete(HELLO).text for _ in range(2)] == ["a", "b"]
    with pytest.raises(ModelUnavailable, match="no reply left"):
        model.complete(HELLO)


@pytest.mark.parametrize("model", [None, "", 3])
def test_other_things_are_not_models(model):
    with pytest.raises(DefinitionError, match="is not a model"):
        resolve_model(model)


def test_setting_up_an_agent_loads_no_heavy_library():
    code = (
        "import sys, freeze\n"
        "def ping() -> str: ...\n"
        "freeze.Agent(tools=[freeze.tool(ping)], model='openai/small')\n"
        "heavy = {'graphviz', 'langgraph', 'libcst', 'litellm', 'networkx', 'pydantic', 'pytest'}\n"
        "print(sorted(heavy & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
