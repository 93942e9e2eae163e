"""Follows the manual, as its pages print it.

A block marked `sh` or `python` is run. Other commands, and fragments marked `py`, need a live
model, a server or the reader's own files, so only the names in them are checked.
"""

import ast
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

import freeze
from freeze.cli import _app

ROOT = Path(__file__).parents[2]
WAITING = 4
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
STEP = """```python
missing = max(0, 100 - count_stock(part))
if missing:
    order(part, missing)
final_answer(missing)
```"""


@pytest.fixture
def office(tmp_path):
    """A newcomer's folder is empty."""
    return tmp_path


def blocks(page):
    """Each fenced block's language and text, and the file that was named last before it."""
    file = None
    for token in MarkdownIt().parse((ROOT / page).read_text(encoding="utf-8")):
        if token.type == "inline":
            file = [file, *re.findall(r"`([\w/]+\.(?:py|csv|toml))`", token.content)][-1]
        elif token.type == "fence":
            yield token.info, token.content, file


def commands(block):
    return [line.partition("#")[0].removeprefix("freeze ").strip() for line in block.splitlines()]


def test_the_tutorial_goes_as_it_says(command, office):
    printed, runs = "", 0
    for language, text, file in blocks("docs/tutorial.md"):
        if language == "sh":
            for line in commands(text):
                if line.endswith(" RUN"):
                    line = line.replace("RUN", printed.split()[0])
                runs += (is_run := line.startswith("run "))
                printed = command(line, code=WAITING if is_run and runs == 1 else 0).stdout
        elif language == "text":
            assert [line for line in text.splitlines() if line not in printed] == []
        elif language and file.startswith("graphs/"):
            assert text in (office / file).read_text()
        elif language:
            (office / file).write_text(text)

    assert (office / "graphs/returns/promotion.json").exists()
    entries = [line.partition(" ")[2] for line in (office / "desk.log").read_text().splitlines()]
    assert entries[8:] == [
        "M-163 owes 8",
        "chisel to the workshop",
        "trolley to the shelf",
        "M-075 owes 30",
        "tile cutter to the shelf",
    ]


def test_the_examples_on_stock_run_as_they_are_printed(command, office):
    """They share the README's task, and the graph that the first of them make."""
    pages = dict.fromkeys(["docs/exploring.md", "docs/compiling.md", *PAGES])
    del pages["docs/tutorial.md"]
    found = {page: list(blocks(page)) for page in pages}
    readme = found.pop("README.md")
    task, use, node = (text for kind, text, _ in readme if kind == "python")
    [shown] = (text.splitlines() for kind, text, _ in readme if kind == "text")
    assert node in (ROOT / "graphs/refunds/nodes.py").read_text()
    (office / "stock.py").write_text(task)
    runs = (
        f'[[runs]]\ninputs = {{ part = "{part}" }}\nreplies = {json.dumps([STEP] * 2)}\n'
        for part in ("nuts", "bolts", "hinges")
    )
    (office / "replies.toml").write_text(f'version = 1\norigin = "model-written"\n{"".join(runs)}')
    command("explore stock.py --replay replies.toml --yes")

    program = [
        "import freeze, stock",
        f"model = freeze.ScriptedModel([{STEP!r}] * 100)",
        f"exec({with_stand_in(use)!r})",
    ]
    for page, parts in found.items():
        for line in (it for kind, text, _ in parts if kind == "sh" for it in commands(text)):
            line = line.replace("--model MODEL", "--replay replies.toml")
            command(line + " --yes" * line.startswith("explore "))
        source = with_stand_in("".join(text for kind, text, _ in parts if kind == "python"))
        names = "dict(freeze=freeze, task=stock.task, model=model)"
        program.append(f"exec(compile({source!r}, {page!r}, 'exec'), {names})")
    done = subprocess.run(
        [sys.executable, "-"], input="\n".join(program), cwd=office, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    assert set(shown) - set(done.stdout.splitlines()) == {"..."}
    runs = json.loads(command("runs --json").stdout)["runs"]
    assert {(run["status"], run["inputs"]["part"], run["output"]) for run in runs} >= {
        ("done", "nuts", 65),
        ("done", "bolts", 0),
        ("done", "washers", 100),
        ("done", "hinges", 92),
        ("done", "screws", 0),
    }


def with_stand_in(source):
    return re.sub(r'"openai/[\w.-]+"', "model", source)


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_each_command_and_option_exists(page):
    tokens = MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))
    inline = (it for token in tokens for it in token.children or () if it.type == "code_inline")
    fenced = (it for it in tokens if it.type == "fence" and it.info in ("", "sh"))
    for line in (line for it in (*inline, *fenced) for line in it.content.splitlines()):
        words = line.partition("  ")[0].split() or [""]
        if words[0] == "freeze" or words[0].startswith("--"):
            named = typer.main.get_command(_app)
            if words[0] == "freeze" and words[1:] and re.fullmatch("[a-z]+", words[1]):
                named = named.commands[words[1]]
            if not line.startswith("--") or page != "docs/benchmarks.md":  # which have their own
                assert {it for it in words if it.startswith("--")} <= options(named), line


def options(command):
    own = {name for it in command.params for name in (*it.opts, *it.secondary_opts)}
    return own.union({"--help"}, *map(options, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("page", PAGES)
def test_each_fragment_calls_freeze_as_it_can_be_called(page):
    trees = (ast.parse(text) for kind, text, _ in blocks(page) if kind == "py")
    for call in (it for tree in trees for it in ast.walk(tree) if isinstance(it, ast.Call)):
        name = re.fullmatch(r"freeze\.(\w+)", ast.unparse(call.func))
        if name and name[1] != "Refused":  # an exception has no signature
            signature = inspect.signature(getattr(freeze, name[1]))
            signature.bind(*call.args, **{it.arg: it for it in call.keywords})
