"""`freeze runs --stats`: what each graph's runs came to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from freeze.cli import console
from freeze.journal.records import Run
from freeze.journal.store import Store
from freeze.runtime import GraphError, Manifest
from freeze.runtime.folder.versions import home_of

_SPENT = ("model_calls", "tokens", "cost")
_MOST_STOPS = 5


def stats_of(runs: Sequence[Run], store: Store) -> list[dict[str, Any]]:
    """The runs come newest first."""
    by_graph = defaultdict(list)
    for run in runs:
        if not run.is_an_agents:
            by_graph[run.graph].append(run)
    return [_of_graph(name, own, store) for name, own in sorted(by_graph.items())]


def _of_graph(name: str, runs: list[Run], store: Store) -> dict[str, Any]:
    done = [run for run in runs if run.status == "done"]
    outcomes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    without_model = 0
    for run in runs:
        entries = store.calls.entries(run.id)
        asked = sum(one.kind == "decision" and one.state == "finished" for one in entries)
        for decision, classifier, outcome in store.classified.of_run(run.id) if asked else ():
            outcomes[decision, classifier][outcome] += 1
            asked -= outcome == "answered"
        without_model += run.status == "done" and not run.model_calls and not asked
    explored = None
    with suppress(GraphError):  # its copy of the graph may be gone
        explored = _mean_exploration(Manifest.read(home_of(runs[0], store)))
    spent = {what: sum(getattr(run, what) for run in runs) for what in _SPENT}
    return {
        "graph": name,
        "runs": len(runs),
        "statuses": dict(Counter(run.status for run in runs).most_common()),
        "without_model": without_model,
        "handed_off": sum(bool(run.trace) for run in runs),
        "stops": _stops(runs),
        "spent": spent,
        "saved": explored
        and {what: it and it * len(done) - spent[what] for what, it in explored.items()},
        "classifiers": [
            {
                "decision": decision,
                "answered": tally["answered"],
                "audits": tally.total() - tally["answered"],
                "agreed": tally["agreed"],
                "off": store.classified.is_off(classifier),
            }
            for (decision, classifier), tally in outcomes.items()
        ],
    }


def _mean_exploration(manifest: Manifest) -> dict[str, float | None] | None:
    """None for what the explorer's model did not report."""
    if not (traces := manifest.traces):
        return None
    return {
        what: sum(getattr(one, what) for one in traces) / len(traces) or None for what in _SPENT
    }


def _stops(runs: list[Run]) -> list[dict[str, Any]]:
    """Counted by place and expectation, without the values that each run brought."""
    alike = defaultdict(list)
    for run in runs:
        if run.surprise:
            kind = re.split(r", but |(?<=Error): |(?<=something new): ", run.surprise)[0]
            alike[kind.removesuffix(".")].append(run.id)
    ranked = sorted(alike.items(), key=lambda pair: -len(pair[1]))
    return [{"reason": kind, "runs": len(ids), "latest": ids[0]} for kind, ids in ranked]


def show_stats(graphs: list[dict[str, Any]]) -> None:
    if not graphs:
        console.say("No runs.")
    for number, graph in enumerate(graphs):
        statuses = ", ".join(f"{count} {status}" for status, count in graph["statuses"].items())
        runs = console.counted(graph["runs"], "run")
        console.say("\n" * bool(number) + f"{graph['graph']}: {runs}; {statuses}", "bold")
        for label, line in _lines(graph):
            console.say(f"  {label:<12} {line}")


def _lines(graph: dict[str, Any]) -> Iterator[tuple[str, str]]:
    alone = graph["without_model"]
    yield "no model", f"{alone} of {graph['runs']} ({alone / graph['runs']:.0%})"
    if graph["handed_off"]:
        yield "handed off", str(graph["handed_off"])
    yield "spent", _amounts({"model_calls": 0} | {k: v for k, v in graph["spent"].items() if v})
    if saved := _amounts(graph["saved"] or {}):
        yield "saved", f"about {saved}, against exploring each finished run"
    for place, stop in enumerate(graph["stops"][:_MOST_STOPS]):
        count = console.counted(stop["runs"], "run")
        yield "stopped" * (not place), f"{count}: {stop['reason']} (latest: {stop['latest']})"
    for place, one in enumerate(graph["classifiers"]):
        audits = f"agreed in {one['agreed']:,} of {console.counted(one['audits'], 'audit')}"
        did = f"{one['decision']}: answered {one['answered']:,}, and {audits}."
        yield "classifier" * (not place), did + " Its audits have switched it off." * one["off"]


def _amounts(spent: dict[str, float | None]) -> str:
    forms = {"model_calls": "{:,.0f} model calls", "tokens": "{:,.0f} tokens", "cost": "${:,.4f}"}
    said = ", ".join(forms[what].format(it) for what, it in spent.items() if it is not None)
    return re.sub(r"^1 model calls", "1 model call", said)
