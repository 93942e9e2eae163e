"""What freezing saves on an outside corpus, beside smolagents' CodeAgent with the recorded replies.

A family is compiled from its recorded runs, and its graph gets the unseen inputs. Those have no
replies, so the agent's cost for one is its mean over the recorded runs. A frozen run that is not
right costs its own calls and the agent's full cost on top. The target is a saving of 75% of the
model calls, over all the suites chosen.

The corpus is a folder with families/SUITE/FAMILY.json somewhere in it, and a score.py.
"""

import argparse
import json
import runpy
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from peers import code_agent
from support.costs import Cost, add_latency_option, show_means
from support.examples import ROOT
from support.models import Metered
from support.ratios import Ratio, report

import freeze

Family = dict[str, Any]


def metered(model: Any, work: Callable[[Metered], Any]) -> tuple[Any, Cost]:
    meter, began = Metered(model), time.perf_counter()
    result = work(meter)
    return result, Cost.of_run(meter, time.perf_counter() - began)


def explored(scorer: Any, family: Family, case: Any, outcomes: Counter[str]) -> Cost:
    world = scorer.make_world(case, family.get("world"))
    task = freeze.Task(family["task"], scorer.tools_of(world))
    output, cost = metered(
        freeze.ScriptedModel(case["replies"]),
        lambda model: code_agent.solve(task, case["inputs"], model),
    )
    outcomes[f"recorded runs {'solved' if world.solved(output) else 'unsolved'} by CodeAgent"] += 1
    return cost


def unseen(scorer: Any, family: Family, case: Any, folder: Path) -> tuple[str, Cost]:
    world = scorer.make_world(case, family.get("world"))
    return metered(scorer.StandIn(case), lambda it: scorer.attempt(folder, world, case, it)[0])


def measure(scorer: Any, family: Family, outcomes: Counter[str]) -> dict[str, Cost]:
    """The cost of all the unseen inputs, in each way."""
    exploring = sum((explored(scorer, family, it, outcomes) for it in family["train"]), Cost())
    with tempfile.TemporaryDirectory() as scratch:
        try:
            traces = [scorer.record(family, case) for case in family["train"]]
            freeze.compile(traces, out=Path(scratch, "graph"))
            runs = [unseen(scorer, family, case, Path(scratch)) for case in family["test"]]
        except freeze.CompileError:
            runs = [("deferred", Cost(runs=1))] * len(family["test"])
    outcomes.update(outcome for outcome, _ in runs)
    left_to_agent = exploring.for_runs(sum(outcome != "right" for outcome, _ in runs))
    frozen = sum((cost for _, cost in runs), left_to_agent + Cost(runs=-left_to_agent.runs))
    return {
        "CodeAgent": exploring.for_runs(len(runs)),
        "frozen": frozen,
        "frozen, and the exploring": frozen + exploring + Cost(runs=-exploring.runs),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="these alone")
    parser.add_argument("--from", dest="corpus", type=Path, default=ROOT.parent / "shared/corpus")
    add_latency_option(parser)
    options = parser.parse_args()
    files = sorted(options.corpus.glob("**/families/*/*.json"))
    if not (known := sorted({file.parent.name for file in files})):
        parser.error(f"{options.corpus} holds no corpus: name one with --from")
    if unknown := sorted(set(options.suites) - set(known)):
        parser.error(f"there is no suite {unknown[0]}: choose from {', '.join(known)}")
    sys.path.insert(0, str(options.corpus))
    scorer = SimpleNamespace(**runpy.run_path(str(options.corpus / "score.py")))

    whole: dict[str, Cost] = defaultdict(Cost)
    for suite in options.suites or known:
        totals: dict[str, Cost] = defaultdict(Cost)
        outcomes = Counter[str]()
        for file in (file for file in files if file.parent.name == suite):
            for way, cost in measure(scorer, json.loads(file.read_bytes()), outcomes).items():
                totals[way] += cost
                whole[way] += cost
        show_means(f"{suite}, mean of {totals['frozen'].runs:.0f} runs", totals, options.latency)
        print(f"  {'; '.join(f'{number} {what}' for what, number in outcomes.items())}")
    ours, theirs = whole["frozen"], whole["CodeAgent"]
    show_means(f"all, mean of {ours.runs:.0f} runs", whole, options.latency)
    print()
    return report([Ratio("model calls, frozen to CodeAgent", [ours.calls], [theirs.calls], 0.25)])


if __name__ == "__main__":
    sys.exit(main())
