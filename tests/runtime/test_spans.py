import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

D101 = {"delivery_id": "D-101"}


@pytest.fixture
def spans(monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)  # the public way cannot be undone
    return exporter.get_finished_spans


def paths(spans):
    by_id = {span.context.span_id: span for span in spans}

    def path(span):
        return f"{path(by_id[span.parent.span_id])} > {span.name}" if span.parent else span.name

    return [path(span).removeprefix("invoke_workflow graph > ") for span in spans]


def test_a_resumed_run_links_to_its_last_turn_and_repeats_no_span(load, shelver, spans):
    run = load(shelver(), approve=lambda weight: weight > 100).run(D101)
    load().approve(run)
    assert [path for path in paths(spans()) if ">" in path] == [
        "node read_delivery > execute_tool get_delivery",
        "node choose_shelves > execute_tool list_shelves",
        *["node choose_shelves > chat Judge"] * 2,
        *["node shelve_parcels > execute_tool shelve_parcel"] * 2,
    ]
    first, second = (span for span in spans() if not span.parent)
    assert [link.context.span_id for link in second.links] == [first.context.span_id]
    assert [each.attributes["freeze.run.status"] for each in (first, second)] == ["waiting", "done"]
    assert second.attributes["gen_ai.conversation.id"] == run.id


def test_an_agents_steps_have_spans_and_no_span_has_any_data(load, judge, spans):
    reply = "```python\nfinal_answer(len(list_shelves()))\n```"
    assert load(judge(reply)).run({"delivery_id": "private"}, key="private").output == 3
    assert "invoke_agent freeze > step 1 > execute_tool list_shelves" in paths(spans())
    assert spans()[0].attributes["error.type"] == "KeyError"
    assert not any("private" in span.to_json() for span in spans())


def test_a_run_waits_for_another_thread_that_is_loading_opentelemetry(tmp_path):
    (package := tmp_path / "opentelemetry").mkdir()
    (package / "__init__.py").touch()
    (package / "trace.py").write_text(
        "import __main__, time\n__main__.begun.set()\ntime.sleep(0.2)\n"
        "ProxyTracerProvider = get_tracer_provider = object\n"
    )
    program = (
        "import threading\nfrom freeze.system import telemetry\nbegun = threading.Event()\n"
        "threading.Thread(target=__import__, args=['opentelemetry.trace']).start()\n"
        "assert begun.wait(30) and not telemetry.is_on()"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
