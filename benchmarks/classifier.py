"""How much of a decision a local classifier takes from the model, on Banking77.

Banking77 has 10,003 customers' queries in 77 classes, labelled by its authors (Casanueva et al.,
2020; CC BY 4.0). A graph routes 8,000 of them, with their labels as the model's answers, and
`freeze.train` learns those with its defaults. The graph then routes the other 2,003. The target is
that 85% need no model, and that 96% of those agree with their labels.
"""

import argparse
import csv
import gzip
import json
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from support.examples import ROOT

import freeze
from freeze.classifier.embedding import DEFAULT
from freeze.cli.showing.stats import stats_of
from freeze.journal.store import Store

LOGGED, SHARE, AGREEMENT = 8000, 0.85, 0.96
TASK = freeze.Task("Say what this customer of our bank asks about: {query}")


class Labeller:
    """Stands in for the model, and gives the label of the query in hand."""

    label = ""

    def complete(self, messages: Any, *, schema: Any = None) -> freeze.Reply:
        return freeze.Reply(json.dumps(dict.fromkeys(schema["properties"], self.label)))


def compiled(rows: list[tuple[str, str]], out: Path) -> Path:
    topics = sorted({label for _, label in rows})
    code = f'final_answer(decide("What is it about?", {topics}, query=query))'
    traces = []
    for text, label in rows[:5]:
        replies = [f"```python\n{code}\n```", json.dumps({"answer": label})]
        traces.append(freeze.Agent(model=freeze.ScriptedModel(replies)).run(TASK, {"query": text}))
    freeze.compile(traces, out=out)
    return out


def routed(folder: Path, store: Path, rows: list[tuple[str, str]]) -> list[bool]:
    """For each query that needed no model, whether its answer was its label."""
    model, agreed, began = Labeller(), [], time.process_time()
    graph = freeze.load(folder, TASK, model, store, hand_off=False)
    for text, label in rows:
        model.label = label
        run = graph.run({"query": text})
        if run.status != "done":
            sys.exit(f"A run ended as {run.status}: {run.reason}")
        if not run.model_calls:
            agreed.append(run.output == label)
    each = 1000 * (time.process_time() - began) / len(rows)
    print(f"{len(rows):,} runs, at {each:.0f} ms of processor time each", flush=True)
    return agreed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="corpus", type=Path, default=ROOT.parent / "shared/corpus")
    parser.add_argument("--embedding", default=DEFAULT, help="default: %(default)s")
    options = parser.parse_args()
    if not (data := options.corpus / "data" / "banking77" / "train.csv.gz").is_file():
        parser.error(f"there is no {data}: name the corpus with --from")
    with gzip.open(data, "rt", encoding="utf-8", newline="") as file:
        rows = [(row["text"], row["category"]) for row in csv.DictReader(file)]
    random.Random(0).shuffle(rows)
    logged, unseen = rows[:LOGGED], rows[LOGGED:]
    with tempfile.TemporaryDirectory() as scratch:
        folder, store = compiled(logged, Path(scratch, "route")), Path(scratch, "runs.db")
        routed(folder, store, logged)
        began = time.process_time()
        [trained] = freeze.train(folder, store, embedding=options.embedding)
        if not trained.file:
            sys.exit(trained.reason)
        size, seconds = trained.file.stat().st_size / 1e6, time.process_time() - began
        print(f"Trained in {seconds:.0f} s, to {size:.2f} MB. {trained.trial}", flush=True)
        agreed = routed(folder, store, unseen)
        audits = sum(one["audits"] for one in audits_in(store))
    share, agreement = len(agreed) / len(unseen), sum(agreed) / max(len(agreed), 1)
    print(f"answered with no model: {len(agreed):,}, or {share:.1%} (target {SHARE:.0%})")
    print(f"as labelled: {sum(agreed):,} of those, or {agreement:.1%} (target {AGREEMENT:.0%})")
    print(f"sure, but put to the model as audits: {audits}")
    return int(share < SHARE or agreement < AGREEMENT)


def audits_in(location: Path) -> list[dict[str, int]]:
    store = Store(location)
    return stats_of(store.runs.find(), store)[0]["classifiers"]


if __name__ == "__main__":
    sys.exit(main())
