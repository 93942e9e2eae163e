import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / ".ci" / "check_corpus.py"
pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="floors are checked against git")

SOUND = "def test_it() -> None:\n    assert str(1)\n"
SCORER = """
import pathlib, sys
if "--keep" in sys.argv and {graph!r}:
    graph = pathlib.Path(sys.argv[-1], "suite", "family", "graph")
    graph.mkdir(parents=True)
    (graph / "test_graph.py").write_text({graph!r})
print({table!r})
"""


def floors(percent=80, calls=5):
    figures = f"min_right_percent = {percent}\nmax_model_calls = {calls}\n"
    return f"[now.suite]\n{figures}[later.suite]\n{figures}"


@pytest.fixture
def check(tmp_path):
    """Runs the check in a repository whose one commit has the usual floors."""
    root = tmp_path / "project"
    (root / ".ci").mkdir(parents=True)
    shutil.copy(SCRIPT, root / ".ci")
    (root / ".ci/floors.toml").write_text(floors())
    outside_git = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Set floors"]):
        subprocess.run(["git", *words], cwd=root, env=outside_git, check=True)

    def check(row, text, ci="", graph=SOUND):
        (root / ".ci/floors.toml").write_text(text)
        if row:
            (tmp_path / "shared/corpus").mkdir(parents=True)
            table = f"header\nsuite/family {row}\n\n1 s\nsuite {row}"
            (tmp_path / "shared/corpus/score.py").write_text(
                SCORER.format(table=table, graph=graph)
            )
        command = [sys.executable, root / ".ci/check_corpus.py", "--all"]
        return subprocess.run(command, env=outside_git | {"CI": ci}, capture_output=True, text=True)

    return check


@pytest.mark.parametrize(
    ("row", "text", "complaint"),
    [
        ("10 8 2 0 0 5", floors(), ""),
        ("10 9 1 0 0 4", floors(90, 4), ""),
        ("10 7 3 0 0 5", floors(), "70.00% right"),
        ("10 8 2 0 0 6", floors(), "6 model calls"),
        ("10 9 0 1 0 5", floors(), "1 wrong"),
        ("10 9 0 0 1 5", floors(), "1 crashed"),
        ("10 8 2 0 0 5", floors(percent=79), "looser"),
        ("10 8 2 0 0 5", floors(calls=6), "looser"),
        ("10 8 2 0 0 5", "", "has no floor"),
        (None, floors(), ""),
    ],
)
def test_scores_are_held_to_floors_that_only_rise(check, row, text, complaint):
    done = check(row, text)
    assert done.returncode == bool(complaint)
    assert complaint in done.stderr


def test_the_graphs_are_held_to_every_check(check):
    done = check("10 8 2 0 0 5", floors(), graph="import os\ndef test_it( ):\n    assert not 1\n")
    for command in ("ruff check", "ruff format", "mypy", "pytest"):
        assert f"fails `{command}" in done.stderr


def test_graphs_must_be_there_to_check(check):
    assert "kept no graph" in check("10 8 2 0 0 5", floors(), graph="").stderr


def test_ci_needs_the_corpus(check):
    assert "CI needs the corpus" in check(None, floors(), ci="true").stderr
