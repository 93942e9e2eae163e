"""The executor as users reach it: through `Agent(executor=...)` and the command."""

import json
import subprocess
import sys

import pytest

from freeze import Agent, Reply
from freeze.errors import DefinitionError
from freeze.executor import Local

# The command, on a machine whose kernel does not know Landlock's calls.
WITHOUT_LANDLOCK = """
from freeze.cli import main
from freeze.executor.backends import boot
patch = "from freeze.executor.worker.confinement import landlock; landlock._CREATE_RULESET = 9999"
boot._FROM_DISK = boot._FROM_DISK.replace(boot._SUPERVISE, f"{patch}\\n{boot._SUPERVISE}")
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/price").write_text("12")
    (tmp_path / "quote.py").write_text("import freeze\ntask = freeze.Task('Quote {item}.')")
    code = f"import io; final_answer(io.open('{tmp_path}/data/price').read())"
    (tmp_path / "replies.toml").write_text(
        'version = 1\norigin = "model-written"\n[[runs]]\ninputs = { item = "tea" }\n'
        f'replies = ["```python\\n{code}\\n```"]'
    )

    def run(line, *, confinable=True, before=""):
        program = "from freeze.cli import main" if confinable else WITHOUT_LANDLOCK
        line = line.replace("explore", "explore quote.py --replay replies.toml --import io")
        done = subprocess.run(
            [sys.executable, "-c", f"{program}\n{before}\nmain()", *line.split(), "--json"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr
        return done.returncode, json.loads(done.stdout), done.stderr

    return run


def test_the_model_is_told_of_granted_folders(tmp_path):
    (tmp_path / "price").write_text("12")

    class Model:
        def complete(self, messages, *, schema=None):
            folder = messages[0]["content"].partition("- read files under ")[2].splitlines()[0]
            return Reply(f"```python\nfinal_answer(open('{folder}/price').read())\n```")

    assert Agent(model=Model(), executor=Local(read=[tmp_path])).run("Quote.").output == "12"


def test_an_executor_is_settings_and_not_a_name():
    with pytest.raises(DefinitionError, match="Give settings such as"):
        Agent(model="openai/gpt-4o", executor="docker")


def test_explore_is_confined_until_a_folder_is_granted(command):
    code, _, notes = command("explore")
    assert (code, "PermissionError" in notes) == (3, True)  # it parks, with no reply left
    code, report, _ = command("explore --read data --memory 128")
    assert (code, report["runs"][0]["output"]) == (0, "12")


def test_a_flag_of_another_back_end_is_refused(command):
    code, report, _ = command("explore --image python")
    assert (code, "--image does not apply to --executor local" in report["error"]) == (2, True)


def test_where_it_cannot_confine_explore_needs_the_opt_in(command):
    code, report, _ = command("explore", confinable=False)
    assert (code, report["runs"], "--unconfined" in report["error"]) == (2, [], True)
    assert command("explore --unconfined", confinable=False)[0] == 0


def test_where_it_cannot_confine_the_demo_explores_with_a_note(command):
    stop = "import freeze.cli.commands.compile as c; c.compile_task = lambda *_: open('stop here')"
    stop += "; import freeze.cli.commands.demo.learning as d; d._RUNS = 1"
    _, report, notes = command("demo", confinable=False, before=stop)
    assert "stop here" in report["error"]
    assert "cannot confine" in notes
    assert "done after" in notes


def test_doctor(command):
    code, report, _ = command("doctor")
    assert (code, report["confined"], report["watched"]) == (0, True, True)
    code, report, notes = command("doctor", confinable=False)
    assert (code, report["confined"], "Landlock" in report["problem"]) == (1, False, True)
    assert "--executor container" in notes
