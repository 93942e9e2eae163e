"""How `freeze mine` grows with a log, and how well it finds and freezes the tasks of a real one.

Growth is the CPU time of reading, grouping and describing 10,000 made-up runs against 1,000, with
nothing compiled. The target is a ratio of 12.

The corpus is a folder with logs/NAME.jsonl.gz, and logs/NAME-tasks.json to name each run's task.
The targets are 70% of the runs placed, 95% of those among their own kind, at most twice as many
groups as tasks, and eight graphs that differ on none of the good runs that were held out.
"""

import argparse
import gc
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from support.examples import ROOT
from support.ratios import Ratio, in_turns, report

from freeze.adapters.logs.files import read_runs
from freeze_compiler.mine.tasks import Cost, tasks_in
from freeze_compiler.mine.toolbox import tools_in

VERBS = ("close", "copy", "share", "renew", "hide", "lock")
THINGS = ("lease", "permit", "parcel", "badge", "locker")
WORDS = ["".join(it) for it in product("bdklmnprst", "aeiou", "glnrv", "aio")]


def made_up(chance: random.Random) -> dict[str, Any]:
    """A run of one of thirty tasks. One in five is asked for in words that no other run has."""
    verb, thing = chance.choice(VERBS), chance.choice(THINGS)
    owner, number = chance.choice(WORDS), chance.randrange(10**6)
    request = f"Please {verb} the {thing} {number} that {owner} holds, and tell me."
    if chance.random() < 0.2:
        request = " ".join(["Could you", *chance.choices(WORDS, k=25)])
    messages: list[dict[str, Any]] = [{"role": "user", "content": request}]
    for tool, arguments, result in (
        (f"find_{thing}", {"owner": owner}, json.dumps([{"id": number, "owner": owner}])),
        (f"{verb}_{thing}", {"id": number}, "ok"),
    ):
        call = {"id": tool, "function": {"name": tool, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": tool, "content": result})
    messages.append({"role": "assistant", "content": "Done."})
    return {"messages": messages, "success": chance.random() < 0.8}


def seconds(log: Path) -> float:
    gc.collect()
    began = time.process_time()
    runs = read_runs([log])
    tasks = tasks_in(runs, tools_in(runs))
    assert sum(Cost.of(it.runs).model_calls for it in tasks) > 2 * len(runs), "most are placed"
    return time.process_time() - began


def growth(rounds: int) -> Ratio:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        logs = {size: Path(scratch, f"{size}.jsonl") for size in (10_000, 1000)}
        for size, log in logs.items():
            log.write_text("\n".join(json.dumps(made_up(chance)) for _ in range(size)))
        large, small = in_turns(rounds, *(partial(seconds, it) for it in logs.values()))
    return Ratio("seconds, 10,000 runs to 1,000", large, small, 12)


def scored(log: Path, truth: list[str], options: list[str]) -> bool:
    """Whether each target is met. The command is given nothing but the log."""
    command = [sys.executable, "-m", "freeze", "mine", str(log), "--json", *options]
    tasks = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["tasks"]
    placed = sum(len(it["runs"]) for it in tasks)
    own = sum(max(Counter(truth[run] for run in it["runs"]).values()) for it in tasks)
    tried = [it["trial"]["outcomes"] for it in tasks if it["trial"] and it["trial"]["held_out"]]
    sound = [it for it in tried if "differs" not in it]
    print(f"{log.name}: {len(tasks)} groups for {len(set(truth))} tasks")
    print(f"  {placed} of {len(truth)} runs are placed, and {own} of those among their own kind")
    print(f"  {len(tried)} compile, and {len(sound)} of those differ on no run that was held out")
    print(f"  {sum('agrees' in it for it in sound)} of those repeat at least one")
    print(f"  the runs held out: {dict(sum(map(Counter, tried), Counter[str]()))}")
    is_found = placed >= 0.7 * len(truth) and own >= 0.95 * placed
    return is_found and len(tasks) <= 2 * len(set(truth)) and len(sound) >= 8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["growth", "corpus"], help="this alone")
    parser.add_argument("--from", dest="corpus", type=Path, default=ROOT.parent / "shared/corpus")
    parser.add_argument("--seconds", default="60", help="the limit for each task's compile")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    keys = sorted(options.corpus.glob("logs/*-tasks.json"))
    if options.part != "growth" and not keys:
        parser.error(f"{options.corpus} holds no corpus: name one with --from, or ask for growth")
    missed = options.part != "corpus" and report([growth(options.rounds)])
    for key in keys if options.part != "growth" else ():
        log = key.with_name(key.name.replace("-tasks.json", ".jsonl.gz"))
        missed |= not scored(log, json.loads(key.read_bytes()), ["--seconds", options.seconds])
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
