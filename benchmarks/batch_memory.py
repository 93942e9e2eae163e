"""Peak memory of `freeze run` over 10,000 rows, as a ratio to the same command over 1,000.

Each batch is a fresh process with a fresh store, with --json and --out. A row is a run that makes
one write, and carries about 1 KB of text. The exit status is 1 if a ratio is over 1.1.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

OFFICE = Path(__file__).resolve().parent.parent / "tests/cli/office"
FEW, MANY = 1_000, 10_000
TARGET = 1.1
MB = 10**6 if sys.platform == "darwin" else 10**6 / 1024  # in the units of ru_maxrss


def peak(rows: int, name: str, jobs: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        office = shutil.copytree(OFFICE, Path(scratch) / "office")
        write_rows(office / name, rows)
        command = [sys.executable, "-m", "freeze", "run", "graphs/claims", "--inputs", name]
        command += ["--input", "day=2025-03-04", "--jobs", str(jobs), "--json", "--out", "out.csv"]
        with subprocess.Popen(
            command, cwd=office, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        with (office / "paid.txt").open() as payments:
            if (paid := sum(1 for _ in payments)) != rows or status:
                sys.exit(f"The batch paid {paid} of {rows} rows, with wait status {status}.")
        return usage.ru_maxrss / MB


def write_rows(path: Path, rows: int) -> None:
    claims = (f"{number:01000}" for number in range(rows))
    with path.open("w") as file:
        if path.suffix == ".csv":
            file.write("claim,amount\n")
            file.writelines(f"{claim},12.50\n" for claim in claims)
        else:
            for number, claim in enumerate(claims):
                file.write(("," if number else "[") + json.dumps({"claim": claim, "amount": 12.5}))
            file.write("]")


def main() -> int:
    ratios = []
    for name, jobs in [("rows.csv", 1), ("rows.json", 4)]:
        few, many = peak(FEW, name, jobs), peak(MANY, name, jobs)
        ratios.append(many / few)
        print(
            f"{name}, --jobs {jobs}: {few:.1f} MB, then {many:.1f} MB: {many / few:.2f}", flush=True
        )
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
