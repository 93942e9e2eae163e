"""A small model's answers to the examples' decisions, and to the corpus's.

Serve the model first: docs/benchmarks.md has the recipe. Each example's recorded decisions are put
to it as `freeze test --model` does, and so are cases of refunds that no run had. The corpus's
scorer then runs the suites that you name. There is no target: mistakes are reported as they come.
"""

import argparse
import subprocess
import sys
import time
import tomllib
from collections import Counter
from dataclasses import replace
from decimal import Decimal

from support.examples import GRAPHS, ROOT

from freeze.model import Model
from freeze.model.naming import named_model
from freeze.testing.agreement import Recorded, put_to, recorded_decisions

SCORER = ROOT.parent / "shared" / "corpus" / "score.py"
UNSEEN = ROOT / "benchmarks" / "support" / "unseen_decisions.toml"
ON_LOOPBACK = (
    "openai/local?api_base=http://127.0.0.1:8080/v1&temperature=0&max_tokens=300&timeout=300"
)


def unseen_refunds() -> list[Recorded]:
    """The graph's own question and examples, with other evidence."""
    asked, cases = recorded_decisions(GRAPHS / "refunds")[0].judgement, []
    for action, rows in tomllib.loads(UNSEEN.read_text())["refunds"].items():
        for item, total, message in rows:
            order = {"item": item, "total": Decimal(total)}
            evidence = {"order": order, "ticket": asked.evidence["ticket"] | {"message": message}}
            judgement = replace(asked, evidence={**asked.evidence, "refunds": [], **evidence})
            cases.append(Recorded(item, judgement, {"action": action}))
    return cases


def report(name: str, model: Model, cases: list[Recorded]) -> None:
    began = time.perf_counter()
    tally = Counter(put_to(model, each, cases).outcome for each in cases)
    seconds = (time.perf_counter() - began) / len(cases)
    print(f"{name}: {dict(tally)}, {seconds:.1f} s a decision", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="of the corpus")
    parser.add_argument("--model", default=ON_LOOPBACK, help="default: %(default)s")
    parser.add_argument("--ask-twice", action="store_true", help="add ask_twice=true to its name")
    options = parser.parse_args()
    if options.ask_twice:
        options.model += f"{'&' if '?' in options.model else '?'}ask_twice=true"
    model = named_model(options.model)
    for manifest in sorted(GRAPHS.glob("*/freeze.json")):
        if recorded := recorded_decisions(manifest.parent):
            report(manifest.parent.name, model, recorded)
    report("refunds, unseen", model, unseen_refunds())
    if not options.suites:
        return 0
    scoring = [*options.suites, "--verbose", "--model", options.model]
    return subprocess.call([sys.executable, SCORER, *scoring])


if __name__ == "__main__":
    sys.exit(main())
