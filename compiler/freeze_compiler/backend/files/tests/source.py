"""test_graph.py."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from freeze.testing import Recording
from freeze_compiler.backend.files.tests.cases import Case, has_nan
from freeze_compiler.backend.writing.module import Module

_SUMMARY = "The recorded runs and variations on them, replayed with no live tool or model."
_SAMPLED = """

The graph repeated the whole runs when it was compiled. A recording that is marked "sampled" keeps
only some rows of its long results, with the calls and the answer that the graph gave for those.
"""
_MOST_SPELT_OUT, _LONGEST = 4, 1200  # writes, and the characters of a value
_OPENING = """\
FOLDER = Path(__file__).parent
RUNS = {runs}

def recording(name: str) -> Recording:
    return Recording.read(FOLDER / "recordings" / f"{{name}}.json")

@pytest.mark.parametrize("name", RUNS)
def test_repeats_the_recorded_run(name: str) -> None:
    recorded = recording(name)
    run = replay(FOLDER, recorded)
    assert run.status == "done", run.reason
    assert run.calls == recorded.calls
    assert {alike}"""


def tests_source(runs: Mapping[str, Recording], cases: Sequence[Case]) -> str:
    module = Module(_SUMMARY + _SAMPLED * any(one.sampled for one in runs.values()))
    module.imports("pathlib", "Path")
    module.imports("pytest")
    module.imports("freeze.testing", "Recording", "replay")
    alike = "run.output == recorded.output"
    if any(has_nan(one.output) for one in runs.values()):
        module.imports("freeze.testing.tape", "same")
        alike = "same(run.output, recorded.output)"
    module.add(_OPENING.format(runs=module.value(list(runs)), alike=alike))
    titles: Counter[str] = Counter()
    for case in cases:
        verb = "copes" if case.replay.status == "done" else "stops"
        words = re.findall(r"(?a)[^\W_]+", f"test {verb} when {case.variation.when}".lower())
        titles[title := "_".join(words)[:70]] += 1
        title += f"_{titles[title]}" * (titles[title] > 1)
        lines = [f"def {title}() -> None:", *_arrange(module, case), *_assert(module, case)]
        module.add("\n    ".join(lines))
    return module.source()


def _arrange(module: Module, case: Case) -> Iterator[str]:
    variation, recorded = case.variation, f"recording({module.value(case.run)})"
    arguments = list(map(module.value, variation.arguments))
    keywords = [f"{name}={module.value(value)}" for name, value in variation.keywords.items()]
    if edit := variation.edit:
        part = "result" + "".join(f"[{module.value(key)}]" for key in edit.path)
        yield f"recorded = {recorded}"
        yield f"result = recorded.result_of({', '.join([*arguments, *keywords])})"
        yield edit.code.format(*map(module.value, edit.values), it=part)
        recorded, arguments = "recorded", [*arguments, "result"]
    yield f"varied = {recorded}.{variation.method}({', '.join([*arguments, *keywords])})"
    for call in case.added:
        given = ", ".join(map(module.value, (call.tool, call.arguments, call.result)))
        yield f"varied = varied.with_call({given})"
    yield "run = replay(FOLDER, varied)"


def _assert(module: Module, case: Case) -> Iterator[str]:
    run = case.replay
    if run.tripped_a_guard:
        yield "assert run.tripped_a_guard, run.reason"
    else:
        yield f"assert run.status == {run.status!r}" + ", run.reason" * (run.status == "done")
    if case.variation.method == "renamed":
        yield "assert run.calls == varied.calls"
        yield "assert run.output == varied.output"
        return
    written = [call.arguments for call in run.writes]
    if not written:
        yield "assert run.writes == []"
    elif run.status != "done" or len(written) > _MOST_SPELT_OUT or len(repr(written)) > _LONGEST:
        yield f"assert len(run.writes) == {len(written)}"  # one that is unrecorded fails by itself
    else:
        yield f"assert [call.arguments for call in run.writes] == {module.value(written)}"
    if run.status == "done" and len(repr(run.output)) <= _LONGEST:
        absent = run.output is None or isinstance(run.output, bool)
        yield f"assert run.output {'is' if absent else '=='} {module.value(run.output)}"
