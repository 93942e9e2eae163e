"""Score freeze on the corpus in ../shared, hold the scores to floors.toml, and check the graphs.

It scores a sample of the suites, or with --all, each of them.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SCORER = ROOT.parent / "shared" / "corpus" / "score.py"
FLOORS = ".ci/floors.toml"
RESET = "e61bd5b"  # the last commit of the old compiler, whose floors were its own
SAMPLE = {"now": ["household"]}
GRAPH_CHECKS = (
    "ruff check --no-cache",
    "ruff format --check --no-cache",
    "mypy --strict",
    "pytest -q -W error --import-mode=importlib",
)


class Floor(NamedTuple):
    min_right_percent: float
    max_model_calls: int


class Score(NamedTuple):
    cases: int
    right: int
    deferred: int
    wrong: int
    crashed: int
    model_calls: int


def read_floors(text: str) -> dict[str, Floor]:
    return {
        f"{mode}.{suite}": Floor(**figures)
        for mode, suites in tomllib.loads(text).items()
        for suite, figures in suites.items()
    }


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True)


def loosened(floors: dict[str, Floor]) -> list[str]:
    """Each floor that some commit held higher, since they were reset."""
    history = ("log", "--ignore-missing", "--format=%h", "--diff-filter=AM", "HEAD", f"^{RESET}")
    return [
        f"{name} is looser than in commit {commit}, which has {old}"
        for commit in git(*history, "--", FLOORS).split()
        for name, old in read_floors(git("show", f"{commit}:{FLOORS}")).items()
        if name not in floors
        or floors[name].min_right_percent < old.min_right_percent
        or floors[name].max_model_calls > old.max_model_calls
    ]


def measure(keep: Path, suites: dict[str, list[str]]) -> dict[str, Score]:
    """Run the scorer in every mode at once. Its last paragraph has a row for each suite."""
    modes = {"now": ["--keep", str(keep)], "later": ["--later"]}
    scorers = {
        mode: subprocess.Popen(
            [sys.executable, SCORER, *suites.get(mode, ()), *flags],
            stdout=subprocess.PIPE,
            text=True,
        )
        for mode, flags in modes.items()
        if mode in suites or not suites
    }
    tables = {mode: scorer.communicate()[0] for mode, scorer in scorers.items()}
    scores = {}
    for mode, table in tables.items():
        print(f"{mode}:\n{table}", flush=True)
        if scorers[mode].returncode:
            sys.exit(f"The scorer failed in mode {mode!r}.")
        _seconds, *rows = table.rsplit("\n\n", 1)[-1].splitlines()
        for suite, *figures in map(str.split, rows):
            scores[f"{mode}.{suite}"] = Score(*map(int, figures))
    return scores


def shortfalls(scores: dict[str, Score], floors: dict[str, Floor], due: list[str]) -> list[str]:
    found = [f"{name} was not scored" for name in due if name not in scores]
    for name, score in scores.items():
        percent = 100 * score.right / score.cases
        figures = f"{percent:.2f}% right with {score.model_calls} model calls"
        if score.wrong or score.crashed:
            found.append(f"{name} has {score.wrong} wrong and {score.crashed} crashed")
        if name not in floors:
            found.append(f"{name} has no floor in {FLOORS}; it is {figures}")
        elif (
            percent < floors[name].min_right_percent
            or score.model_calls > floors[name].max_model_calls
        ):
            found.append(f"{name} is {figures}, against {floors[name]}")
    return found


def faulty_graphs(kept: Path, packages: Path) -> list[str]:
    """Check all the graphs at once, each as a package named after its family."""
    graphs = sorted(kept.glob("*/*/graph"))
    if not graphs:
        return ["The scorer kept no graph"]
    for graph in graphs:
        name = "_".join(graph.relative_to(kept).parts[:2]).replace("-", "_")
        shutil.copytree(graph, packages / name)
    return [
        f"A corpus graph fails `{check}`"
        for check in GRAPH_CHECKS
        if subprocess.call([sys.executable, "-m", *check.split(), "."], cwd=packages)
    ]


def main() -> None:
    floors = read_floors((ROOT / FLOORS).read_text(encoding="utf-8"))
    problems = loosened(floors)
    suites = {} if "--all" in sys.argv else SAMPLE
    sampled = [f"{mode}.{suite}" for mode, names in suites.items() for suite in names]
    if SCORER.exists():
        with tempfile.TemporaryDirectory() as scratch:
            kept = Path(scratch, "kept")
            problems += shortfalls(measure(kept, suites), floors, sampled or list(floors))
            problems = problems or faulty_graphs(kept, Path(scratch, "packages"))
    elif os.environ.get("CI"):
        problems.append("CI needs the corpus, and ../shared/corpus/score.py is missing")
    else:
        print("Skipping the corpus: ../shared/corpus/score.py is not here.")
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
