"""The real litellm, against a loopback server that speaks each provider's format."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import make_dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
from tests.agent import till

from freeze import Agent, Budget, ModelUnavailable, Reply, ScriptedModel, Task
from freeze.errors import DefinitionError
from freeze.model import lite, resolve_model
from freeze.model.lite.loading import load_litellm

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*`ReadOnly` qualifier"),  # as litellm itself does
    pytest.mark.filterwarnings("ignore:Accessing the .model_"),  # its streams
]
HELLO = [{"role": "user", "content": "Hello"}]
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}}


NAMES = {
    "openai": "openai/gpt-6-luna?api_base=URL/v1&api_key=k",
    "own": "openai/own-server?api_base=URL/v1",
    "anthropic": "anthropic/claude-opus-5-5?api_base=URL&api_key=k",
    "azure": "azure/small?api_base=URL&api_key=k&api_version=2024-10-21",
    "bedrock": "bedrock/converse/amazon.nova-lite-v1:0?aws_bedrock_runtime_endpoint=URL"
    "&aws_region_name=eu-west-1&aws_access_key_id=id&aws_secret_access_key=k",
    "gemini": "gemini/gemini-3.5-flash?api_base=URL&api_key=k",
    "huggingface": "huggingface/org/small?api_base=URL/v1&api_key=k",
    "ollama": "ollama_chat/llama3?api_base=URL",
    "ollama's prompt": "ollama/llama3?api_base=URL",
}
DRAFT = "```python\nfinal_answer('draft')\n```"


def answer(path, request, text, finish):
    """Each has a draft in the field where its provider puts reasoning."""
    if path.endswith("/messages"):
        content = [{"type": "thinking", "thinking": DRAFT, "signature": "s"}]
        if tools := request.get("tools"):
            content += [{"type": "tool_use", "id": "t", "name": tools[0]["name"], "input": {}}]
        else:
            content += [{"type": "text", "text": text}]
        usage = {"input_tokens": 7, "output_tokens": 3}
        ending = {"stop_reason": finish or "end_turn", "usage": usage}
        return {"id": "m", "model": request["model"], "content": content, **ending}
    if path.endswith("/converse"):
        usage = {"inputTokens": 7, "outputTokens": 3, "totalTokens": 10}
        content = [{"reasoningContent": {"reasoningText": {"text": DRAFT}}}, {"text": text}]
        output = {"message": {"role": "assistant", "content": content}}
        return {"output": output, "stopReason": finish or "end_turn", "usage": usage}
    if path.endswith("generateContent"):
        usage = {"promptTokenCount": 7, "candidatesTokenCount": 3, "totalTokenCount": 10}
        content = {"role": "model", "parts": [{"text": DRAFT, "thought": True}, {"text": text}]}
        candidate = {"content": content, "finishReason": finish or "STOP"}
        return {"candidates": [candidate], "usageMetadata": usage}
    message = {"role": "assistant", "content": text}
    if path.startswith("/api/"):
        ending = {"done": True, "done_reason": finish or "stop"}
        said = {"message": message | {"thinking": DRAFT}, "response": text, "thinking": DRAFT}
        return said | ending | {"prompt_eval_count": 7, "eval_count": 3}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    choice = {"finish_reason": finish or "stop", "message": message | {"reasoning_content": DRAFT}}
    return {"choices": [{"index": 0, **choice}], "usage": usage}


def pieces(path, request, text, finish):
    """A streamed reply's lines. With the finish "none", it breaks off."""
    halves = [text[:1], text[1:]]
    whole = answer(path.replace("streamG", "g"), request, "", finish)
    if path.endswith("/messages"):
        begun = whole | {"content": [], "stop_reason": None, "usage": {"input_tokens": 7}}
        deltas = [{"type": "text_delta", "text": it} for it in halves]
        block = {"index": 0, "content_block": {"type": "text", "text": ""}}
        records = [
            {"type": "message_start", "message": begun},
            {"type": "content_block_start", **block},
            *({"type": "content_block_delta", "index": 0, "delta": it} for it in deltas),
        ]
        ending = {"delta": {"stop_reason": whole["stop_reason"]}, "usage": {"output_tokens": 3}}
        last = [{"type": "message_delta", **ending}, {"type": "message_stop"}]
    elif "GenerateContent" in path:
        records = [{"candidates": [{"content": {"parts": [{"text": it}]}}]} for it in halves]
        last = [whole]
    elif path.startswith("/api/"):
        records = [{"message": {"content": it}, "done": False} for it in halves]
        named = ({"model": "llama3", **it} for it in records + [whole] * (finish != "none"))
        return "".join(f"{json.dumps(it)}\n" for it in named)
    else:
        records = [{"choices": [{"index": 0, "delta": {"content": it}}]} for it in halves]
        ending = {"index": 0, "delta": {}, "finish_reason": finish or "stop"}
        last = [{"choices": [ending]}, {"choices": [], "usage": whole["usage"]}]
    named = (
        {"id": "m", "created": 1, "model": request.get("model")} | it
        for it in records + last * (finish != "none")
    )
    return "".join(f"data: {json.dumps(it)}\n\n" for it in named)


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/api/show":
            server.requests.append(request)
        if server.silent:
            server.finished.wait()
            return
        status = server.statuses.pop(0) if server.statuses else 200
        if request.get("response_format", {}).get("type") in server.rejects:
            status = 500
        if "schema" in request.get("response_format", {}) and "schema" in server.rejects:
            status = 400
        refusal = {"error": {"message": f"refused {self.headers['Authorization']}"} | server.why}
        reply = answer(self.path.partition("?")[0], request, server.content, server.finish)
        body = json.dumps(refusal if "stop" in request or status != 200 else reply).encode()
        if status == 200 and (request.get("stream") or "streamGenerate" in self.path):
            path = self.path.partition("?")[0]
            body = pieces(path, request, server.content, server.finish).encode()
        self.send_response(400 if "stop" in request else status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if not server.why:
            self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def on_loopback(host, *rest, look_up=socket.getaddrinfo, **named):
    assert host == "127.0.0.1"
    return look_up(host, *rest, **named)


@pytest.fixture
def provider(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.requests, server.statuses, server.rejects, server.pauses = [], [], [], []
        server.content, server.finish, server.why = "Hi", None, {}
        server.silent, server.finished = False, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.model = lambda more="": resolve_model(f"openai/small?api_base={server.url}/v1{more}")
        server.named = lambda key, more="": resolve_model(
            NAMES.get(key, key).replace("URL", server.url) + more
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in [name for name in os.environ if re.search("API_|AUTH_|_PROXY", name.upper())]:
            monkeypatch.delenv(name)
        monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
        monkeypatch.setenv("OLLAMA_API_BASE", server.url)  # litellm asks it about its models
        monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
        monkeypatch.setattr(lite, "time", SimpleNamespace(sleep=server.pauses.append))
        yield server
        server.finished.set()
        server.shutdown()


@pytest.mark.parametrize("name", NAMES)
def test_each_provider_answers_and_gets_its_settings(provider, name):
    reply = provider.named(name, "&max_tokens=2525").complete(HELLO)
    assert "2525" in json.dumps(provider.requests)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("Hi", 7, 3)
    assert not reply.cut_off
    assert reply.cost or name != "openai"


@pytest.mark.parametrize("name", NAMES)
def test_reasoning_never_stands_in_for_an_empty_answer(provider, name):
    provider.content = ""
    assert provider.named(name).complete(HELLO).text == ""


@pytest.mark.parametrize(
    ("name", "finish"),
    [
        ("openai", "content_filter"),
        ("own", "abort"),
        ("own", "error"),
        ("azure", "insufficient_system_resource"),
        ("anthropic", "refusal"),
        ("anthropic", "a_reason_of_next_year"),
        ("anthropic/claude-3-haiku?api_base=URL&api_key=k", "max_tokens"),  # JSON by a tool
        ("bedrock", "malformed_model_output"),
        ("gemini", "MALFORMED_RESPONSE"),
        ("huggingface", "length"),
        ("ollama", "unload"),
        ("ollama's prompt", "length"),
    ],
)
def test_a_reply_is_whole_only_if_its_provider_says_so(provider, name, finish):
    provider.content, provider.finish = '{"ok": true}', finish
    assert provider.named(name).complete(HELLO, schema=SCHEMA).cut_off


STREAMED = ["openai", "own", "azure", "anthropic", "gemini", "ollama"]
STREAMED += [f"{it}/small?api_base=URL/v1&api_key=k" for it in ("hosted_vllm", "openrouter")]


@pytest.mark.parametrize("name", [*STREAMED, "bedrock"])
def test_a_streamed_reply_is_the_same_and_costs_the_same(provider, name):
    model, shown = provider.named(name), []
    reply, whole = model.complete_in_pieces(HELLO, on_text=shown.append), model.complete(HELLO)
    assert shown == (["H", "i"] if name in STREAMED else ["Hi"])
    assert reply == whole


@pytest.mark.parametrize("name", STREAMED)
@pytest.mark.parametrize("finish", ["none", "MALFORMED_RESPONSE", "a_reason_of_next_year"])
def test_a_stream_is_whole_only_if_its_provider_says_so(provider, name, finish):
    provider.finish = finish
    with suppress(ModelUnavailable):
        assert provider.named(name).complete_in_pieces(HELLO, on_text=len).cut_off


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
    provider.why = {"message": "1 validation error: body.response_format.type"}
    assert [model.complete(HELLO, schema=SCHEMA).text for _ in range(2)] == ["Hi", "Hi"]
    assert [each.get("response_format") for each in provider.requests[refusals:]] == [kept] * 2
    provider.rejects = []
    model.complete(HELLO, schema=SCHEMA | {"title": "Another"})
    assert provider.requests[-1]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(("name", "status"), [("anthropic", 529), ("own", 500), ("gemini", 503)])
def test_an_overload_is_waited_out_and_keeps_the_schema(provider, name, status):
    provider.statuses, model = [status] * 2, provider.named(name)
    for _ in range(2):
        model.complete(HELLO, schema=SCHEMA)
    assert (provider.requests, len(provider.pauses)) == (provider.requests[:1] * 4, 2)
    assert '"ok"' in json.dumps(provider.requests[0])


def test_a_server_that_crashes_on_a_format_is_at_last_asked_without_it(provider):
    provider.rejects, model = ["json_schema"], provider.model("&retries=1")
    assert [model.complete(HELLO, schema=SCHEMA).text for _ in range(2)] == ["Hi", "Hi"]
    asked = [each["response_format"]["type"] for each in provider.requests]
    assert asked == ["json_schema", "json_schema", "json_object"] * 2


def test_each_tools_own_parameters_reach_claude(provider):
    def pack(items: list[make_dataclass("Item", [("sku", str)])], rush: bool = False) -> None: ...
    def weigh(item: make_dataclass("Item", [("grams", int)])) -> None: ...
    def label(fields: dict[str, str]) -> None: ...

    provider.content = till.answer(3)
    agent = Agent(model=provider.named("anthropic"), tool_calling=True)
    assert agent.run(Task("Pack.", [pack, weigh], answer=int)).output == 3
    [sent] = provider.requests
    form = sent.get("output_format") or sent["output_config"]["format"]

    def allows(tool, **arguments):
        reply = {"thought": "", "calls": [{"tool": tool, "arguments": arguments}]}
        return jsonschema.Draft202012Validator(form["schema"]).is_valid(reply)

    assert allows("pack", items=[{"sku": "A"}]) and allows("weigh", item={"grams": 4})
    assert not allows("weigh", item={"sku": "A"}) and not allows("pack")
    assert allows("final_answer", answer=3) and not allows("final_answer", answer="three")

    agent.run(Task("Label.", [label]))  # held to a schema, it could only pass {}
    assert "json_schema" not in json.dumps(provider.requests[1])


@pytest.mark.parametrize("name", ["ollama", "ollama's prompt"])
def test_ollamas_window_holds_the_chat_or_else_it_must_say_so(provider, name):
    long, model = [{"role": "user", "content": "7, " * 20_000}], provider.named(name)
    for chat in (HELLO, long, HELLO):
        model.complete(chat)
    provider.named(name, "&num_ctx=2048").complete(long)
    assert [it["options"]["num_ctx"] for it in provider.requests] == [8192, 65536, 65536, 2048]
    assert {(it["truncate"], it["shift"]) for it in provider.requests} == {(False, False)}
    provider.statuses, provider.why = [400], {"message": "the input exceeds the context length"}
    with pytest.raises(ModelUnavailable, match="Raise num_ctx"):
        model.complete(long)


@pytest.mark.parametrize(
    ("name", "more", "cost"),
    [
        ("anthropic/claude-unheard-of-9?api_base=URL&api_key=k", "", None),
        ("gemini/gemini-99-flash?api_base=URL&api_key=k", "", None),
        ("huggingface", "", None),
        ("own", "", None),
        ("ollama", "", 0),
        ("openai/free?api_base=URL/v1", "&input_cost_per_token=0&output_cost_per_token=0", 0),
        ("openai/dear?api_base=URL/v1", "&input_cost_per_token=1&output_cost_per_token=2", 13),
    ],
)
def test_an_unknown_price_is_not_taken_for_none_to_pay(provider, name, more, cost):
    assert provider.named(name, more).complete(HELLO).cost == cost


@pytest.mark.parametrize("cost", [float("nan"), float("inf"), -1.0])
def test_a_cost_that_is_no_amount_cannot_be_held_to_a_budget(cost):
    def run(**limits):
        model = ScriptedModel([Reply(till.answer(1), cost=cost)])
        return Agent(model=model, tool_calling=True).run(Task("Go.", budget=Budget(**limits)))

    assert "limits cost, which this model does not report" in run(cost=5).error
    assert (run().status, run().cost) == ("done", 0)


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


@pytest.mark.parametrize("name", ["anthropic", "azure", "bedrock", "ollama"])
def test_each_providers_retry_after_is_heeded(provider, name):
    provider.statuses = [429]
    assert (provider.named(name).complete(HELLO).text, provider.pauses) == ("Hi", [7])


def test_geminis_wait_is_read_from_its_reply(provider):
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41.5s"}
    provider.statuses, provider.why = [429], {"status": "RESOURCE_EXHAUSTED", "details": [wait]}
    assert (provider.named("gemini").complete(HELLO).text, provider.pauses) == ("Hi", [41.5])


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


def test_no_code_of_a_cut_off_reply_runs(provider):
    provider.content, provider.finish = "```python\nfinal_answer(1)\n```\nBut first", "length"
    trace = Agent(model=provider.model(), max_steps=1).run("Count.")
    assert (trace.status, trace.tokens) == ("max_steps", 10)
    assert "cut off" in trace.steps[0].error


@pytest.mark.parametrize("name", ["openai", "anthropic", "azure"])
def test_a_missing_key_is_named(provider, name):
    with pytest.raises(ModelUnavailable, match=f"Set {name.upper()}_API_KEY"):
        resolve_model(f"{name}/small").check_setup()


def test_azure_takes_entra_id_in_place_of_a_key(provider, monkeypatch):
    name = f"azure/small?api_base={provider.url}&api_version=2024-10-21"
    provider.statuses = [401]
    model = lite.LiteLLMModel(
        "azure/small",
        api_base=provider.url,
        api_version="2024-10-21",
        azure_ad_token_provider=lambda: "ticket",
    )
    with pytest.raises(ModelUnavailable, match="refused Bearer"):
        model.complete(HELLO)
    assert model.complete(HELLO).text == "Hi"
    for part in ("TENANT_ID", "CLIENT_ID", "CLIENT_SECRET"):
        with pytest.raises(ModelUnavailable, match="Set AZURE_API_KEY"):
            resolve_model(name).check_setup()
        monkeypatch.setenv(f"AZURE_{part}", "principal")
    resolve_model(name).check_setup()


ALONE = """
import os, sys
def refuse(event, args):
    if event == "socket.getaddrinfo" and args[0] != "127.0.0.1":
        print("It looked up", args[0])
        raise OSError
sys.addaudithook(refuse)
from freeze.model import resolve_model
before = dict(os.environ)
for name in sys.argv[1:]:
    resolve_model(name).complete([{"role": "user", "content": "Hello"}])
print(set(os.environ.items()) ^ set(before.items()))
"""


def test_litellm_reads_no_env_file_changes_no_variable_and_fetches_nothing(provider, tmp_path):
    (tmp_path / ".env").write_text("FREEZE_STORE=other.db\nHARBOUR=Leith\n")
    kept = {k: v for k, v in os.environ.items() if "LITELLM" not in k}
    names = [name.replace("URL", provider.url) for name in NAMES.values()]
    command = [sys.executable, "-c", ALONE, *names]
    assert subprocess.check_output(command, cwd=tmp_path, env=kept, text=True) == "set()\n"


def test_no_model_that_we_name_to_users_is_deprecated():
    root, table = Path(__file__).parents[2], load_litellm().model_cost
    patterns = ("README.md", "docs/*.md", "examples/**/*.md", "examples/**/*.py", "src/**/*.*")
    files = [it for each in patterns for it in root.glob(each) if "__pycache__" not in it.parts]
    text = " ".join(file.read_text(errors="ignore") for file in files if file.is_file())
    named = set(re.findall(r"\b(?:gpt|claude|gemini)-[\w.-]*\w", text))
    assert named
    for name in named:
        assert "deprecation_date" not in (table.get(f"gemini/{name}") or table[name]), name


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
