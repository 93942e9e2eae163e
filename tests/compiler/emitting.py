"""Gives the back end a draft of the test's choosing, past the authors and the fence."""

import subprocess
import sys
from contextlib import contextmanager

import freeze
from freeze_compiler.backend import emit
from freeze_compiler.choose.program import Program
from freeze_compiler.drafts import Draft
from freeze_compiler.evidence.runs import gather
from freeze_compiler.judge.verdicts import Judge

CHECKS = [
    "pytest -q -W error -p no:cacheprovider --import-mode=importlib .",
    "ruff check --no-cache .",
    "ruff format --no-cache --check .",
    "mypy --strict .",
]


def recorded(tools, task, inputs, code, **settings):
    model = freeze.ScriptedModel([f"```python\n{code}\n```"])
    trace = freeze.Agent(tools=tools, model=model, **settings).run(task, inputs=inputs)
    assert trace.status == "done", trace.steps[0].error
    return trace


def program_of(judge, source):
    draft = Draft(source, "person", "the draft")
    verdicts = judge.verdicts(draft)
    assert [str(one) for one in verdicts if one.outcome != "repeats"] == []
    return Program(draft, judge, tuple(verdicts), {})


@contextmanager
def judged(traces, source):
    with Judge(gather(traces)) as judge:
        yield program_of(judge, source)


def emitted(traces, source, out, task=None):
    with judged(traces, source) as program:
        return emit(program, out, task)


def assert_passes(check, folder):
    command = [sys.executable, "-B", "-m", *check.split()]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
