"""Compile the invoice example into graphs/invoices, or check that it is up to date."""

import argparse
import difflib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from freeze.cli.example import copy_example

COMMITTED = Path(__file__).resolve().parent.parent / "graphs" / "invoices"


def compile_afresh(folder: Path) -> Path:
    copy_example(folder)
    for command in (
        ["explore", "invoices.py", "--replay", "replies/explore.toml", "--yes"],
        ["compile", "invoices.py"],
    ):
        done = subprocess.run(
            [sys.executable, "-m", "freeze", *command], cwd=folder, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"freeze {command[0]} failed:\n{done.stdout}{done.stderr}")
    return folder / "graphs" / "invoices"


def contents(folder: Path) -> dict[str, str]:
    """Each file's text. The SVG is left out, since it varies with the version of Graphviz."""
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in folder.rglob("*")
        if path.is_file() and path.suffix not in (".svg", ".pyc")
    }


def differences(committed: Path, fresh: Path) -> list[str]:
    old, new = contents(committed), contents(fresh)
    lines = [f"only one side has {name}\n" for name in sorted(old.keys() ^ new.keys())]
    for name in sorted(old.keys() & new.keys()):
        before, after = old[name].splitlines(keepends=True), new[name].splitlines(keepends=True)
        lines += difflib.unified_diff(before, after, f"committed/{name}", f"fresh/{name}")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and change nothing")
    check = parser.parse_args().check
    with tempfile.TemporaryDirectory() as scratch:
        fresh = compile_afresh(Path(scratch))
        if not check:
            if COMMITTED.exists():
                shutil.rmtree(COMMITTED)
            shutil.copytree(fresh, COMMITTED, ignore=shutil.ignore_patterns("__pycache__"))
            if not (fresh / "graph.svg").exists():
                print("There is no graph.svg: install Graphviz and run this again to draw it.")
        elif lines := differences(COMMITTED, fresh):
            sys.exit("".join(lines) + "graphs/ is out of date: run scripts/compile_examples.py.")
    print("graphs/invoices is up to date.")


if __name__ == "__main__":
    main()
