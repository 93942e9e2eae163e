"""Marks the lines where the author's code is looser than `mypy --strict` allows.

That code was judged by running it, and is kept as it was written. So each such line gets a
`type: ignore` for its own error code, and mypy goes on checking all else, and later edits.
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tokenize
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from freeze.errors import CompileError

_KEPT = ("nodes.py", "graph.py")  # the files that hold the author's code
_MARK = re.compile(r"#\s*(type:|mypy:|noqa\b|ruff:)[^#]*")
# What is skipped would take mypy longer than all the rest, and only generated code uses it.
_SETTINGS = """\
[mypy]
strict = True
follow_imports = silent
python_version = 3.11
sqlite_cache = False

[mypy-langgraph.*,freeze.*]
follow_imports = skip

[mypy-freeze.convert.*,freeze.errors,freeze.guards.*,freeze.runtime,freeze.runtime.nodes.overlap]
follow_imports = silent
"""


def mark_loose_lines(folder: Path) -> None:
    for file in (folder / name for name in _KEPT):
        file.write_text(_unmarked(file.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
    code = tuple((file.name, file.read_bytes()) for file in sorted(folder.glob("*.py")))
    for name, lines in _errors(code).items():
        source = _marked((folder / name).read_text(encoding="utf-8"), lines)
        (folder / name).write_text(source, encoding="utf-8", newline="\n")


@lru_cache(maxsize=32)  # more runs mostly give the same code again
def _errors(code: tuple[tuple[str, bytes], ...]) -> dict[str, dict[int, set[str]]]:
    """By file and line, the codes of mypy's errors."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            cache = Path(
                os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "freeze", "mypy"
            )
            cache.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=cache).close()
        except (OSError, RuntimeError):
            cache = Path(scratch, "cache")
        # Under a name of its own, so that compiles share only the libraries' part of the cache.
        package = tempfile.mkdtemp(prefix="graph_", dir=scratch)
        for name, source in code:
            Path(package, name).write_bytes(source)
        Path(scratch, "mypy.ini").write_text(_SETTINGS, encoding="utf-8")
        options = ["--config-file=mypy.ini", f"--cache-dir={cache.resolve()}", "--output=json"]
        files = (f"{package}/{it}" for it in _KEPT)
        command = [sys.executable, "-P", "-m", "mypy", *options, *files]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        shutil.rmtree(cache / "3.11" / Path(package).name, ignore_errors=True)
    said = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode and not said:
        raise CompileError(
            f"mypy could not read the generated code: {(done.stderr or done.stdout).strip()}\n"
            "If mypy is missing, install freeze again; otherwise report this as a bug."
        )
    found: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for one in said:
        if one["severity"] == "error" and (name := Path(one["file"]).name) in _KEPT:
            # Whether a library has types differs from machine to machine.
            codes = {one["code"], *["unused-ignore"] * str(one["code"]).startswith("import")}
            found[name][one["line"]] |= codes - {None}
    return found


def _unmarked(source: str) -> str:
    """Without any comment that speaks to mypy or ruff, since those are about to be made anew."""
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and _MARK.search(token.string):
            number, start = token.start
            lines[number - 1] = (lines[number - 1][:start] + _MARK.sub("", token.string)).rstrip()
    return "\n".join(lines)


def _marked(source: str, errors: dict[int, set[str]]) -> str:
    """A line that ends inside a string can take no comment, so its code is off for the file."""
    lines, ends = source.split("\n"), dict[int, int]()
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type in (tokenize.COMMENT, tokenize.NEWLINE, tokenize.NL):
            ends.setdefault(*token.start)
    for number in errors.keys() & ends.keys():
        line, end = lines[number - 1], ends[number]
        mark = f"# type: ignore[{', '.join(sorted(errors[number]))}]"
        lines[number - 1] = "  ".join(filter(None, [line[:end].rstrip(), mark, line[end:]]))
    if others := {code for number in errors.keys() - ends.keys() for code in errors[number]}:
        lines.insert(0, f'# mypy: disable-error-code="{", ".join(sorted(others))}"')
    return "\n".join(lines)
