"""Builds the package, and uses it as a user would: installed elsewhere, far from this checkout.

The new environment gets the lowest versions that pyproject.toml allows, which tests those bounds.
What is built is the last commit, as that is what an install from git gets.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parent.parent
UV = [sys.executable, "-m", "uv", "--quiet"]
PLACES_IN_WHEEL = {
    "src/freeze": "freeze",
    "compiler/freeze_compiler": "freeze_compiler",
    "compiler/freeze_review": "freeze_review",
    "examples/invoices": "freeze/examples/invoices",
    "examples/kegs": "freeze/examples/kegs",
}
# What working in a checkout leaves behind. It is planted, so that the build must leave it out.
LITTER = [
    ".freeze/runs.db",
    ".mypy_cache/cache.db",
    "examples/invoices/.freeze/runs.db",
    "examples/invoices/__pycache__/ledger.pyc",
    "examples/invoices/graphs/invoices/nodes.py",
    "examples/invoices/ledger.db",
    "examples/invoices/ledger.db-wal",
    "src/freeze/__pycache__/errors.pyc",
    "today.csv",
]


def run(*command: str | Path, cwd: Path) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def expect_same(what: str, found: set[str], wanted: set[str]) -> None:
    if found != wanted:
        sys.exit(f"{what} lacks {sorted(wanted - found)}, and has {sorted(found - wanted)} too.")


def build(clone: Path, dist: Path) -> tuple[Path, Path]:
    """The sdist, and the wheel that is built from it."""
    for name in LITTER:
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text("litter")
    run(*UV, "build", "--python", sys.executable, "--out-dir", dist, cwd=clone)
    return next(dist.glob("*.tar.gz")), next(dist.glob("*.whl"))


def check_sdist(sdist: Path, tracked: set[str]) -> None:
    with tarfile.open(sdist) as archive:
        found = {name.partition("/")[2] for name in archive.getnames()}
    expect_same("The sdist", found, tracked | {"PKG-INFO"})


def check_wheel(wheel: Path, tracked: set[str]) -> dict[str, bytes]:
    """Returns the packages' files."""
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    if not any(name.endswith(".dist-info/licenses/LICENSE") for name in files):
        sys.exit("The wheel has no licence.")
    files = {name: content for name, content in files.items() if ".dist-info/" not in name}
    wanted = {
        place + name.removeprefix(source)
        for source, place in PLACES_IN_WHEEL.items()
        for name in tracked
        if PurePosixPath(name).is_relative_to(source)
    }
    expect_same("The wheel", set(files), wanted)
    return files


def check_install_from_git(files: dict[str, bytes], scratch: Path) -> None:
    target = scratch / "from-git"
    install = ["pip", "install", "--no-deps", "--no-compile", "--target", str(target)]
    run(sys.executable, "-m", *install, f"git+{(scratch / 'clone').as_uri()}", cwd=scratch)
    installed = {
        file.relative_to(target).as_posix(): file.read_bytes()
        for package in ("freeze", "freeze_compiler", "freeze_review")
        for file in (target / package).rglob("*")
        if file.is_file()
    }
    expect_same("An install from git", set(installed), set(files))
    if changed := [name for name in files if installed[name] != files[name]]:
        sys.exit(f"An install from git differs from the wheel in {changed}.")


def check_use(wheel: Path, scratch: Path) -> None:
    python, freeze = scratch / "venv/bin/python", scratch / "venv/bin/freeze"
    run(*UV, "venv", "--python", sys.executable, "venv", cwd=scratch)
    # Named alone, the wheel would be the only direct requirement, and its own would be the newest.
    lowest = ["--resolution", "lowest-direct", "--requirements", "clone/pyproject.toml"]
    run(*UV, "pip", "install", "--python", python, *lowest, wheel, cwd=scratch)
    run(freeze, "init", "first", cwd=scratch)
    if not json.loads(run(freeze, "demo", "demo", "--json", cwd=scratch))["ok"]:
        sys.exit("The demo failed.")
    run(freeze, "review", "graphs/invoices", cwd=scratch / "demo")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        run("git", "clone", "--quiet", ROOT, "clone", cwd=scratch)
        tracked = set(run("git", "ls-files", "-z", cwd=scratch / "clone").split("\0")) - {""}
        sdist, wheel = build(scratch / "clone", scratch / "dist")
        check_sdist(sdist, tracked)
        files = check_wheel(wheel, tracked)
        check_install_from_git(files, scratch)
        check_use(wheel, scratch)
        print(f"{wheel.name} has {len(files)} files, and runs the demo on the lowest versions.")


if __name__ == "__main__":
    main()
