"""Where a draft is cut, and where it runs. Each case adds lines that do not change its run."""

import pytest
from tests.compiler.emitting import program_of
from tests.compiler.workshop import World, explore, read, write

from freeze.errors import CompileError
from freeze_compiler.backend.blueprint import Blueprint
from freeze_compiler.backend.files.nodes import nodes_source
from freeze_compiler.evidence.runs import gather
from freeze_compiler.judge.verdicts import Judge

READ, WRITE = "row = find_part(part)\n", "order(part, row['short'])\n"
END = "final_answer('done')\n"


class Stores(World):
    @read
    def find_part(self, part: str) -> dict:
        """The part with this name."""
        return {"short": 3 * len(part), "bins": ["top", "left"]}

    @write
    def order(self, part: str, amount: int) -> str:
        """Order a part."""
        return "Ordered."


@pytest.fixture(scope="module")
def planned():
    trace = explore("Order {part}.", Stores(), {"part": "nut"}, READ + WRITE + END)
    with Judge(gather([trace])) as judge:
        yield lambda source: Blueprint.of(program_of(judge, source))


@pytest.mark.parametrize(
    ("before", "after", "nodes"),
    [
        ("", "", 2),
        ("bins = row['bins']", "count = len(bins)", 2),
        ("marks = ['a']", "marks.append('b')", 2),
        ("rows = [row]", "rows.append(row)\ncount = len(row)", 2),
        ("rows = [row]", "rows[0]['short'] = 1\ncount = len(row)", 1),
        ("rows = [row]\nsame = rows", "rows.append(1)\ncount = len(same)", 1),
        ("rows = [[]] * 2", "rows[0].append(1)", 1),
        ("rows = [row]", "is_first = rows[0] is row", 1),
        ("import re\nfound = re.match('n', part)", "found.group()", 1),
        ("import re\nfound = re.match('x', part)", "found and found.group()", 1),
        ("from collections import defaultdict\nsums = defaultdict(int)", "sums['a'] += 1", 1),
        ("from decimal import getcontext\ngetcontext().prec = 3", "", 1),
        ("import random\nrandom.seed(1)", "", 1),
        ("import random, time\ntime.sleep(0)", "", 2),
        ("letters = iter(part)", "next(letters)", 1),
        ("bins = row['bins']", "bins.append('x')\ncount = len(row['bins'])", 1),
        ("if part == 'pin':\n    spare = 1", "count = part == 'pin' and spare", 1),
        ("twice = lambda n: 2 * n", "count = twice(1)", 1),
    ],
)
def test_a_cut_needs_all_that_crosses_it_to_survive_a_checkpoint(planned, before, after, nodes):
    assert len(planned(f"{READ}{before}\n{WRITE}{after}\n{END}").graph.steps) == nodes


def test_what_runs_as_the_main_module_is_cut_like_any_other_code(planned):
    plan = planned(f'if __name__ == "__main__":\n    {READ}    {WRITE}    {END}')
    assert nodes_source(plan) == nodes_source(planned(READ + WRITE + END))
    assert not plan.is_confined


def test_a_test_that_can_raise_is_made_in_the_node_before_its_edge(planned):
    source = f"""\
{READ}
# Nothing is ordered in bulk.
if row['short'] > 50:
    raise ValueError(f"Too many of {{part}}")
if row['short'] < 1:
    final_answer('enough')
if len(row['bins']) > 1:  # or it would not fit
    {WRITE}{END}"""
    written = nodes_source(planned(source))
    assert [one.rstrip() for one in written[written.index("def ") :].split("\n")] == [
        "def look_up_part(state: State, tools: Tools) -> Update:",
        '    """Look up the part, answer if that settles it, and see whether to order."""',
        "    row = tools.find_part(state.part)",
        "",
        "    # Nothing is ordered in bulk.",
        "    if row['short'] > 50:",
        '        raise GuardTripped(f"Too many of {state.part}")',
        "    if row['short'] < 1:",
        """        return {"output": 'enough', "answered": True}""",
        "    should_order = len(row['bins']) > 1  # or it would not fit",
        '    return {"row": row, "should_order": should_order}',
        *["", ""],
        "def order(state: State, tools: Tools) -> Update:",
        '    """Order a part."""',
        "    tools.order(state.part, state.row['short'])",
        "    return {}",
        *["", ""],
        "def answer_done(state: State, tools: Tools) -> Update:",
        '    """Give the answer."""',
        """    return {"output": 'done'}""",
        *["", ""],
    ]


def untaken(code):
    return f"{READ}if part == 'pin':\n    {code.replace(chr(10), chr(10) + '    ')}\n{WRITE}{END}"


@pytest.mark.parametrize(
    "code",
    [
        "import re, time\nfound = re.compile('a').findall(part) or time.sleep(1)",
        "from datetime import datetime\nday = datetime.strptime(part, '%Y').date()",
        "text = '{} {:>4}'.format(part, 1)",
        "bins = set(row['bins'])\ntext = sorted(bins - {'top'}) if 'a' in bins else len(bins)",
        "print(row)",
    ],
)
def test_plain_code_stays_on_the_host(planned, code):
    assert planned(untaken(code)).grants is None


@pytest.mark.parametrize(
    "code",
    [
        "open(part)",
        "from pathlib import Path",
        "from io import open as len",
        "from re import *",
        "import json\njson.codecs",
        "import json\nother = json",
        "from freeze import guards\nguards.sys",
        "eval(part)\neval = 1",
        "\uff45val(part)\n\uff45val = 1",
        "import time\ntime = time or 1\ntime.time()",
        "import freeze.guards\nfreeze.values",
        "row.__class__",
        "getattr(row, 'get')",
        "'{0[short].real}'.format(row)",
        "part.format(row)",
        "(x for x in part).gi_frame",
        "match row:\n    case dict(gi_frame=x): pass",
        "from datetime import date\ndate.today()",
        "import time\ntime.time()",
        "import random",
        "hash(part)",
        "bins = set(row['bins'])\n'+'.join(bins)",
        "{'a', 'b'}.pop()",
        "max(set(part), key=len)",
        "part = [x for x in row.keys() - ['a']]",
    ],
)
def test_any_other_code_is_confined(planned, code):
    assert planned(untaken(code)).grants is not None


def test_a_decide_that_cannot_be_read_is_named(planned):
    with pytest.raises(CompileError, match=r"the draft, `ask = decide` cannot become a decision"):
        planned(untaken("ask = decide"))
