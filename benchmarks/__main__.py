"""Run the benchmarks, each in a process of its own. The exit status is 1 if one misses a target.

Each is a script in this folder, and takes its options when run by itself.
"""

import argparse
import ast
import os
import platform
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
# These take minutes, or need a server, a model or data from outside.
ONLY_BY_NAME = {
    "batch_memory",
    "classifier",
    "compile_time",
    "growth",
    "kills",
    "learning",
    "live_model",
    "many_machines",
    "mining",
    "published_runs",
    "serving",
}


def summary(script: Path) -> str:
    docstring = ast.get_docstring(ast.parse(script.read_bytes())) or ""
    return " ".join(docstring.partition("\n\n")[0].split())


def main() -> int:
    scripts = {path.stem: path for path in sorted(HERE.glob("[!_]*.py"))}
    listing = "\n".join(
        f"{name + '*' * (name in ONLY_BY_NAME):16}{summary(path)}" for name, path in scripts.items()
    )
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog=f"{listing}\n\n* runs only when it is named",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="these benchmarks alone")
    names = parser.parse_args().names or [name for name in scripts if name not in ONLY_BY_NAME]
    if unknown := [name for name in names if name not in scripts]:
        parser.error(f"there is no benchmark {unknown[0]}: choose from {', '.join(scripts)}")

    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores")
    missed = []
    for name in names:
        print(f"\n== {name}: {summary(scripts[name])}", flush=True)
        if subprocess.call([sys.executable, scripts[name]]):
            missed.append(name)
    print(f"\nMissed a target or broke: {', '.join(missed)}" if missed else "\nNo target missed.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
