"""Record each family's five runs, compile them, and run the graph on the unseen inputs.

right     The run ended `done`, with the writes and the answer of the reference solution.
deferred  It stopped for a model or a person and changed nothing amiss, or the compile was refused.
wrong     It ended `done` with the task not done, or it changed something that it should not.
crashed   An exception, or the status `failed`.
model     Answered model calls.
"""

import argparse
import tempfile
import traceback
from collections import Counter, defaultdict
from pathlib import Path

from tests.families.family import HERE, Case, load, paths

import freeze

COLUMNS = ("cases", "right", "deferred", "wrong", "crashed", "model")


def record(family):
    """The traces of the family's recorded runs, each checked to solve its task."""
    traces = []
    for inputs, replies in family.runs:
        case = Case(family, inputs)
        agent = freeze.Agent(tools=case.tools, model=freeze.ScriptedModel(replies))
        trace = agent.run(family.task, inputs=inputs)
        if case.outcome(trace.status, trace.output) != "right":
            difference = case.comparison(trace.output)
            raise AssertionError(f"{family.name}: the run on {inputs} fails\n{difference}")
        traces.append(trace)
    return traces


def score(family, folder, verbose=False):
    """A Counter of the columns. The graph is left in `folder / "graph"`."""
    say = print if verbose else lambda _: None
    tally = Counter(cases=len(family.unseen))
    traces = record(family)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        freeze.compile(traces, out=folder / "graph")
    except freeze.CompileError as refusal:
        say(f"  refused: {refusal}")
        return tally + Counter(deferred=tally["cases"])
    except Exception:
        traceback.print_exc()
        return tally + Counter(crashed=tally["cases"])
    for inputs in family.unseen:
        tally += attempt(Case(family, inputs), folder, say)
    return tally


def attempt(case, folder, say):
    inputs, store = case.world.inputs, folder / "runs.db"
    try:
        graph = freeze.load(folder / "graph", tools=case.tools, model=case.model, store=store)
        run = graph.run(inputs)
    except Exception:
        say(f"  crashed: {inputs}")
        traceback.print_exc()
        return Counter(crashed=1)
    outcome = case.outcome(run.status, run.output)
    if outcome != "right":
        say(f"  {outcome}: {inputs}\n    {run.status}: {run.reason}")
    if outcome == "wrong":
        say(case.comparison(run.output))
    return Counter({outcome: 1, "model": run.model_calls})


def show(name, cells):
    print(f"{name:<32}" + "".join(f"{cells[column]:>10}" for column in COLUMNS), flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("only", nargs="*", help="suites or families, as in desk/fuel_report")
    parser.add_argument("-v", "--verbose", action="store_true", help="explain each case not right")
    parser.add_argument("--keep", type=Path, help="keep the compiled graphs in this folder")
    parser.add_argument("--from", dest="root", type=Path, default=HERE, help="other families")
    options = parser.parse_args()

    labels = {name: {name, *name.split("/")} for name in paths(options.root)}
    if not labels:
        parser.error(f"{options.root} holds no SUITE/FAMILY.py")
    if unknown := set(options.only).difference(*labels.values()):
        parser.error(f"no {', '.join(sorted(unknown))}; choose from {', '.join(labels)}")
    names = [name for name in labels if not options.only or labels[name] & set(options.only)]

    show("", {column: column for column in COLUMNS})
    suites = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            folder = (options.keep or Path(scratch)) / name
            tally = score(load(name, options.root), folder, options.verbose)
            suites[name.split("/")[0]] += tally
            show(name, tally)
    print()
    for suite, tally in suites.items():
        show(suite, tally)
    show("all", sum(suites.values(), Counter()))


if __name__ == "__main__":
    main()
