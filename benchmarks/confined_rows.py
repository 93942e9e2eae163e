"""What a row of a batch costs a pandas graph, whose nodes run in the confined worker.

The peer is the same function called directly, plus a run of a plain graph that makes the same tool
calls and needs no worker. Each way runs its rows one after another on a store of its own, as a
batch does. The first rows start the worker, and are not timed.
"""

import argparse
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


def compared(what: str, sizes: list[int], rounds: int) -> Iterator[Ratio]:
    """Compiling is slow, so the graphs of the smallest table serve for all."""
    sales = table(min(sizes))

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
    ways = partial(milliseconds, ours), partial(milliseconds, *theirs)
    for rows in sizes:
        sales = table(rows)
        if what == "file":
            sales.to_csv("data/sales.csv", index=False)
        if list(map(ours, REGIONS)) != list(map(theirs[0], REGIONS)):
            sys.exit("The graph and the function give different answers.")
        in_turns(1, *ways)  # to warm up
        name = f"ms a row with a {what} of {rows:,} lines, confined to direct plus plain"
        yield Ratio(name, *in_turns(rounds, *ways), 1.5)


def ratios(sizes: list[int], rounds: int) -> Iterator[Ratio]:
    for what in ("file", "frame"):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            yield from compared(what, sizes, rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[200, 5000])
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    return report(ratios(options.lines, options.rounds))


if __name__ == "__main__":
    sys.exit(main())
