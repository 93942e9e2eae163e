"""The real litellm, against a loopback server that speaks each provider's format."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from freeze import Agent, ModelUnavailable
from freeze.errors import DefinitionError
from freeze.model import lite, resolve_model

pytestmark = pytest.mark.xdist_group("litellm")  # it takes seconds to import
HELLO = [{"role": "user", "content": "Hello"}]
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}}


def answer(path, text, finish):
    if path.endswith("/messages"):
        usage = {"input_tokens": 7, "output_tokens": 3}
        content = [{"type": "text", "text": text}]
        return {
            "id": "m",
            "model": "m",
            "content": content,
            "stop_reason": "end_turn",
            "usage": usage,
        }
    if path.endswith("/converse"):
        usage = {"inputTokens": 7, "outputTokens": 3, "totalTokens": 10}
        message = {"role": "assistant", "content": [{"text": text}]}
        return {"output": {"message": message}, "stopReason": "end_turn", "usage": usage}
    message = {"role": "assistant", "content": text}
    if path.endswith("/api/chat"):
        return {"message": message, "done": True, "prompt_eval_count": 7, "eval_count": 3}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    return {"choices": [{"index": 0, "finish_reason": finish, "message": message}], "usage": usage}


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        if server.silent:
            server.finished.wait()
            return
        status = server.statuses.pop(0) if server.statuses else 200
        if request.get("response_format", {}).get("type") in server.rejects:
            status = 500
        if "schema" in request.get("response_format", {}) and "schema" in server.rejects:
            status = 400
        refusal = {"error": {"message": f"refused {self.headers['Authorization']}"}}
        reply = answer(self.path.partition("?")[0], server.content, server.finish)
        body = json.dumps(refusal if "stop" in request or status != 200 else reply).encode()
        self.send_response(400 if "stop" in request else status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.requests, server.statuses, server.rejects, server.pauses = [], [], [], []
        server.content, server.finish = "Hi", "stop"
        server.silent, server.finished = False, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.model = lambda more="": resolve_model(f"openai/small?api_base={server.url}/v1{more}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in [name for name in os.environ if "API_" in name or "AUTH_" in name]:
            monkeypatch.delenv(name)
        monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(lite, "time", SimpleNamespace(sleep=server.pauses.append))
        yield server
        server.finished.set()
        server.shutdown()


@pytest.mark.parametrize(
    "name",
    [
        "openai/gpt-4o?api_base=URL/v1&api_key=k",
        "openai/own-server?api_base=URL/v1",
        "anthropic/claude-sonnet-4-5?api_base=URL&api_key=k",
        "azure/small?api_base=URL&api_key=k&api_version=2024-10-21",
        "bedrock/converse/amazon.nova-lite-v1:0?aws_bedrock_runtime_endpoint=URL"
        "&aws_region_name=eu-west-1&aws_access_key_id=id&aws_secret_access_key=k",
        "huggingface/org/small?api_base=URL/v1&api_key=k",
        "ollama_chat/llama3?api_base=URL",
    ],
)
def test_each_provider_answers_and_gets_its_settings(provider, monkeypatch, name):
    monkeypatch.setenv("OLLAMA_API_BASE", provider.url)  # litellm asks it about its models
    reply = resolve_model(f"{name.replace('URL', provider.url)}&temperature=0.25").complete(HELLO)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("Hi", 7, 3)
    assert any('"temperature": 0.25' in json.dumps(each) for each in provider.requests)
    assert reply.cost or "gpt-4o" not in name


def test_a_schema_is_sent_and_no_content_is_empty_text(provider):
    provider.content = None
    assert provider.model().complete(HELLO, schema=SCHEMA).text == ""
    assert provider.requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA


@pytest.mark.parametrize(
    ("rejects", "refusals", "kept"),
    [
        (["json_schema"], 1, {"type": "json_object", "schema": SCHEMA}),
        (["json_schema", "schema"], 2, {"type": "json_object"}),
        (["json_schema", "json_object"], 3, None),
    ],
)
def test_a_server_that_rejects_a_format_is_asked_more_plainly(provider, rejects, refusals, kept):
    provider.rejects, model = rejects, provider.model()
    assert [model.complete(HELLO, schema=SCHEMA).text for _ in range(2)] == ["Hi", "Hi"]
    assert [each.get("response_format") for each in provider.requests[refusals:]] == [kept] * 2


def test_ask_twice_is_a_setting_of_freeze_and_not_of_the_provider(provider):
    model = provider.model("&ask_twice=true")
    model.complete(HELLO)
    assert model.ask_twice
    assert "ask_twice" not in json.dumps(provider.requests)
    with pytest.raises(DefinitionError, match="ask_twice=true or ask_twice=false"):
        provider.model("&ask_twice=False")


def test_a_rate_limit_is_waited_out(provider):
    provider.statuses = [429, 503]
    assert provider.model().complete(HELLO).text == "Hi"
    assert provider.pauses == [7, 7]


@pytest.mark.parametrize(
    ("status", "tries", "fix"), [(401, 1, "API key"), (429, 3, "later"), (500, 3, "later")]
)
def test_a_refusal_is_unavailability_and_shows_no_key(provider, capfd, status, tries, fix):
    provider.statuses = [status] * 9
    with pytest.raises(ModelUnavailable, match=f"small did not answer.*refused.*{fix}") as refusal:
        provider.model("&api_key=hunter2hunter2").complete(HELLO)
    assert "hunter2" not in str(refusal.value)
    assert (len(provider.requests), capfd.readouterr()) == (tries, ("", ""))


def test_a_silent_provider_times_out(provider):
    provider.silent = True
    with pytest.raises(ModelUnavailable, match="Timeout"):
        provider.model("&timeout=0.2&retries=0").complete(HELLO)


@pytest.mark.parametrize("finish", ["length", "content_filter"])
def test_no_code_of_a_cut_off_reply_runs(provider, finish):
    provider.content, provider.finish = "```python\nfinal_answer(1)\n```\nBut first", finish
    trace = Agent(model=provider.model(), max_steps=1).run("Count.")
    assert (trace.status, trace.tokens) == ("max_steps", 10)
    assert "cut off" in trace.steps[0].error


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_a_missing_key_is_named(provider, name):
    with pytest.raises(ModelUnavailable, match=f"Set {name.upper()}_API_KEY"):
        resolve_model(f"{name}/small").check_setup()


def test_a_bad_name_is_explained(provider):
    with pytest.raises(ModelUnavailable, match="provider/model"):
        resolve_model("nonesuch").check_setup()
    with pytest.raises(DefinitionError, match="name=value"):
        resolve_model("openai/small?hot")


def test_a_run_with_an_image_works_though_the_provider_refuses_stop(provider):
    provider.content = "```python\nfinal_answer(len(photo))\n```"
    trace = Agent(model=provider.model()).run("Measure {photo}.", {"photo": b"GIF89a"})
    assert (trace.output, trace.steps[0].tokens) == (6, 10)
    [_, part] = provider.requests[0]["messages"][1]["content"]
    assert part["image_url"]["url"] == "data:image/gif;base64,R0lGODlh"
