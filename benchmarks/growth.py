"""What ten times the traces, the steps in a trace, or the rows in a result costs the compiler.

The task filters a list, looks up each row that passes, and writes. One run in five does so in a
loop; the others make one call a step and type the values back. Each compile has a fresh process,
and the least CPU time of the repeats counts. Imports are left out, since they would flatter the
ratio. The exit status is 1 if a ratio is above 15, a process takes 1 GB, or a graph is not frozen
whole: a search that gave up would be quick too.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

import freeze

MOST_TIMES, MOST_MEGABYTES = 15, 1000
TASK = (
    "For each loan at branch {branch} that is more than {days} days late, send its borrower "
    "a reminder. Answer with the number of reminders."
)
LOOP = """\
late = [loan for loan in list_loans(branch) if loan["days_late"] > days]
for loan in late:
    remind(find_borrower(loan["borrower_id"])["email"], loan["loan_id"])
final_answer(len(late))"""
COMPILE = """
import json, os, resource, sys, time
from pathlib import Path
from freeze import Trace, compile
folder = Path(sys.argv[1])
traces = [Trace.load(path) for path in folder.glob("*.json")]
start = time.process_time() + sum(os.times()[2:4])
report = compile(traces, out=folder / sys.argv[2])
seconds = time.process_time() + sum(os.times()[2:4]) - start
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak /= 1e6 if sys.platform == "darwin" else 1e3
print(json.dumps([seconds, peak, not (report.decisions or report.left_out or report.findings)]))
"""


class Size(NamedTuple):
    traces: int
    late: int  # loans, each of which takes two steps
    rows: int


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    frozen: bool


GROWTHS = {
    "traces, 5 to 50": (Size(5, 4, 20), Size(50, 4, 20)),
    "steps, 12 to 120": (Size(5, 5, 80), Size(5, 59, 80)),
    "rows, 100 to 1,000": (Size(5, 4, 100), Size(5, 4, 1000)),
}


def explore(number: int, size: Size) -> freeze.Trace:
    rng = Random(number)
    branch, days = f"B{number + 10}", rng.randint(5, 30)
    count = size.late + number % 3 - 1
    lateness = [days + rng.randint(1, 40) for _ in range(count)]
    lateness += [rng.randint(0, days) for _ in range(size.rows - count)]
    rng.shuffle(lateness)
    ids = iter(rng.sample(range(10_000, 100_000), 3 * size.rows))
    emails = {f"P{next(ids)}": f"reader{next(ids)}@example.org" for _ in lateness}
    loans = [
        {"loan_id": f"L{next(ids)}", "borrower_id": who, "days_late": late, "format": kind}
        for who, late in zip(emails, lateness, strict=True)
        for kind in [rng.choice(["book", "map", "score"])]
    ]

    def list_loans(branch: str) -> list[dict[str, str | int]]:
        """All the loans of a branch."""
        return loans

    def find_borrower(borrower_id: str) -> dict[str, str]:
        """A borrower's details."""
        return {"borrower_id": borrower_id, "email": emails[borrower_id]}

    def remind(email: str, loan_id: str) -> str:
        """Send a reminder."""
        return "Sent."

    steps = [f"print(list_loans({branch!r}))"]
    for loan in (loan for loan, late in zip(loans, lateness, strict=True) if late > days):
        steps.append(f"print(find_borrower({loan['borrower_id']!r}))")
        steps.append(f"print(remind({emails[loan['borrower_id']]!r}, {loan['loan_id']!r}))")
    steps = [*steps, f"final_answer({count})"] if number % 5 else [LOOP]
    tools = [freeze.tool(one, effect="read") for one in (list_loans, find_borrower)]
    model = freeze.ScriptedModel([f"```python\n{step}\n```" for step in steps])
    agent = freeze.Agent(tools=[*tools, freeze.tool(remind)], model=model, max_steps=len(steps))
    return agent.run(TASK, inputs={"branch": branch, "days": days})


def compiled(folder: Path, out: str) -> Cost:
    return Cost(*json.loads(subprocess.check_output([sys.executable, "-c", COMPILE, folder, out])))


def measure(sizes: tuple[Size, Size], repeats: int) -> list[Cost]:
    """The two sizes take turns, so that a busy moment weighs on both."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("small", "large")]
        for folder, size in zip(folders, sizes, strict=True):
            for number in range(size.traces):
                explore(number, size).save(folder)
        turns = [[compiled(folder, f"graph{n}") for folder in folders] for n in range(repeats)]
    return [min(costs) for costs in zip(*turns, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repeats", type=int, choices=range(1, 10), default=3, metavar="1-9")
    repeats, missed = parser.parse_args().repeats, False
    print(f"{'':<22}{'small':>9}{'large':>9}{'ratio':>8}{'memory':>10}{'frozen':>8}")
    for name, sizes in GROWTHS.items():
        small, large = measure(sizes, repeats)
        ratio, frozen = large.seconds / small.seconds, small.frozen and large.frozen
        times = f"{small.seconds:>8.2f}s{large.seconds:>8.2f}s{ratio:>8.1f}"
        print(f"{name:<22}{times}{large.megabytes:>7.0f} MB{'yes' if frozen else 'no':>8}")
        missed |= ratio > MOST_TIMES or large.megabytes >= MOST_MEGABYTES or not frozen
    print(f"Targets: a ratio of at most {MOST_TIMES}, under {MOST_MEGABYTES} MB, frozen whole.")
    raise SystemExit(missed)


if __name__ == "__main__":
    main()
