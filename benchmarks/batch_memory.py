"""Peak memory of `freeze run` over 10,000 rows, as a ratio to the same command over 1,000.

Each batch is a fresh process with a fresh store, with --json and --out. A row is a run that makes
one write, and carries about 1 KB of text.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.ratios import Ratio, report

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


def ratio(name: str, jobs: int) -> Ratio:
    peaks = [peak(MANY, name, jobs)], [peak(FEW, name, jobs)]
    return Ratio(f"peak MB for {name} with --jobs {jobs}, 10,000 rows to 1,000", *peaks, TARGET)


def main() -> int:
    with ThreadPoolExecutor() as side_by_side:  # nothing here is timed
        return report(side_by_side.map(ratio, ["rows.csv", "rows.json"], [1, 4]))


if __name__ == "__main__":
    sys.exit(main())
