"""What a row of a batch costs a pandas graph, whose nodes run in the confined worker.

The peer is the same function called directly, plus a run of a plain graph that makes the same tool
calls and needs no worker. Each way runs its rows one after another on a store of its own, as a
batch does. The first rows start the worker, and are not timed.

The last figure is the floor under these: what the function takes in a bare fork, with no freeze.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import pandas as pd
from support.ratios import Ratio, in_turns, report

import freeze
from freeze.executor import Local

TASK = "Find the product that sold best in {region}, and feature it. Answer with its name."
REGIONS = ("north", "south", "east", "west")
BATCH = 10  # rows in one turn
WORK = """\
import pandas as pd
sales = {source}
sales = sales[(sales["region"] == region) & (sales["units"] > 0)]
revenue = (sales["units"] * sales["price"]).groupby(sales["product"]).sum()
best = str(revenue.sort_values(ascending=False).index[0])
feature(region, best)
final_answer(best)"""
PLAIN = "{read}feature(region, region.title())\nfinal_answer(region.title())"

FORKED = """
import json, os, sys, time
code = compile(sys.argv[1], "<work>", "exec")
def work():
    exec(code, {"region": "north", "feature": max, "final_answer": str})
def forked():
    if not (child := os.fork()):
        work()
        os._exit(0)
    os.waitpid(child, 0)
def timed(way):
    began = time.perf_counter()
    way()
    return 1000 * (time.perf_counter() - began)
work()
print(json.dumps([[timed(forked), min(timed(work) for _ in range(3))] for _ in range(30)]))
"""


def table(rows: int) -> pd.DataFrame:
    rng = Random(0)
    return pd.DataFrame(
        {
            "order": [f"O{n:06}" for n in range(rows)],
            "region": rng.choices(REGIONS, k=rows),
            "product": [f"product {rng.randrange(40)}" for _ in range(rows)],
            "units": [rng.randrange(12) for _ in range(rows)],
            "price": [rng.randrange(100, 9000) / 100 for _ in range(rows)],
        }
    )


def feature(region: str, product: str) -> str:
    """Put a product on a region's front page."""
    return "Featured."


def frozen(code: str, tools: list[freeze.Tool], **grants: Any) -> Callable[[str], Any]:
    def explore(region: str) -> freeze.Trace:
        model = freeze.ScriptedModel([f"```python\n{code}\n```"])
        return freeze.Agent(tools=tools, model=model, **grants).run(TASK, inputs={"region": region})

    folder = Path(f"graph_{uuid.uuid4().hex}")
    freeze.compile(map(explore, REGIONS), out=folder, drafts=[code])
    graph = freeze.load(folder, tools, None, folder.with_suffix(".db"))
    if bool(graph.manifest.grants) != bool(grants):
        sys.exit("Only the pandas graph was to be confined.")

    def run(region: str) -> Any:
        done = graph.run({"region": region}, uuid.uuid4().hex)
        return done.output if done.status == "done" else sys.exit(done.reason)

    return run


def direct(code: str, **tools: Any) -> Callable[[str], Any]:
    program, answers = compile(code, "<direct>", "exec"), list[Any]()

    def run(region: str) -> Any:
        exec(program, {**tools, "region": region, "final_answer": answers.append})
        return answers.pop()

    return run


def milliseconds(*runs: Callable[[str], Any]) -> float:
    began = time.perf_counter()
    for row in range(BATCH):
        for run in runs:
            run(REGIONS[row % len(REGIONS)])
    return 1000 * (time.perf_counter() - began) / BATCH


def compared(what: str, rows: int, rounds: int) -> Ratio:
    sales = table(rows)

    def list_sales() -> pd.DataFrame:
        """This month's sales."""
        return sales

    tools, grants = [freeze.tool(feature)], dict[str, Any](imports=["pandas"])
    if what == "file":
        Path("data").mkdir()
        sales.to_csv("data/sales.csv", index=False)
        code, plain = WORK.format(source='pd.read_csv("data/sales.csv")'), PLAIN.format(read="")
        grants["executor"] = Local(read=["data"])
    else:
        tools.append(freeze.tool(list_sales, effect="read"))
        code, plain = WORK.format(source="list_sales()"), PLAIN.format(read="list_sales()\n")
    ours = frozen(code, tools, **grants)
    theirs = direct(code, feature=feature, list_sales=list_sales), frozen(plain, tools)
    if list(map(ours, REGIONS)) != list(map(theirs[0], REGIONS)):
        sys.exit("The graph and the function give different answers.")
    ways = partial(milliseconds, ours), partial(milliseconds, *theirs)
    in_turns(2, *ways)  # to warm up
    name = f"ms a row with a {what} of {rows:,} lines, confined to direct plus plain"
    return Ratio(name, *in_turns(rounds, *ways), 1.5)


def floor(rows: int) -> Ratio:
    table(rows).to_csv("sales.csv", index=False)
    code = WORK.format(source='pd.read_csv("sales.csv")')
    pairs = json.loads(subprocess.check_output([sys.executable, "-c", FORKED, code]))
    name = f"ms for the function on {rows:,} lines, in a bare fork to direct"
    return Ratio(name, *zip(*pairs, strict=True))


def ratios(sizes: list[int], rounds: int) -> Iterator[Ratio]:
    for what in ("file", "frame"):
        for rows in sizes:
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                yield compared(what, rows, rounds)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        yield floor(min(sizes))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[200, 5000])
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    return report(ratios(options.lines, options.rounds))


if __name__ == "__main__":
    sys.exit(main())
