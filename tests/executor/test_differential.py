"""The worker beside plain CPython: the same output and the same error, snippet by snippet."""

import json
import re
import subprocess
import sys
from pathlib import Path

from freeze.executor.host import Executor

_, *PARTS = re.split(r"(?m)^## (.*)\n", Path(__file__).with_name("snippets.txt").read_text("utf-8"))
SNIPPETS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
IMPORTS = ["abc", "asyncio", "contextlib", "gc", "io", "pickle", "queue", "sys", "threading"]

PLAIN = """
import io, json, sys, types
results, report = {}, sys.stdout
for name, code in json.load(sys.stdin).items():
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    printed = sys.stdout = sys.stderr = io.StringIO()
    error = None
    try:
        exec(compile(code, "<snippet>", "exec"), vars(main))
    except BaseException as raised:
        message = raised.msg if isinstance(raised, SyntaxError) else str(raised)
        error = type(raised).__name__ + (f": {message}" if message else "")
    results[name] = [printed.getvalue(), error]
json.dump(results, report)
"""
FORGET = """
[globals().pop(name) for name in [*globals()] if name[:2] != "__" and name != "final_answer"]
"""


def test_no_snippet_differs_from_cpython():
    plain = subprocess.run(
        [sys.executable, "-S", "-c", PLAIN],
        input=json.dumps(SNIPPETS).encode(),
        env={"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
        capture_output=True,
        check=True,
    )
    expected, found = json.loads(plain.stdout), {}
    with Executor([], {}, [*IMPORTS, "weakref"]) as executor:
        for name, code in SNIPPETS.items():
            outcome = executor.run(code, None, timeout=60)
            error = outcome.error and re.sub(r" \(line \d+\)$", "", outcome.error)
            found[name] = [outcome.printed, error]
            assert executor.run(FORGET, None, timeout=60).error is None
    assert found == expected
    assert len(found) >= 150
    assert [name for name, (printed, error) in expected.items() if not printed and not error] == []
