"""What a fresh process loads and reaches for."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# An audit hook sees every socket that Python code makes, even where a library hides the refusal.
NO_NETWORK = """
import sys
attempts = []

def refuse(event, arguments):
    if event.startswith("socket.") and event not in ("socket.__new__", "socket.gethostname"):
        if event == "socket.bind" and arguments[1] == ("::1", 0):
            raise OSError("refused")  # urllib3 asks whether this machine has IPv6, on import
        attempts.append(event)
        raise OSError("The network is cut.")

sys.addaudithook(refuse)
"""


@pytest.fixture
def python(tmp_path):
    shutil.copy(Path(__file__).parent / "nursery.py", tmp_path)

    def run(script):
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout

    return run


def test_importing_freeze_loads_only_the_standard_library(python):
    script = """
import sys
before = set(sys.modules)
import freeze
freeze.Task("Wait.", [freeze.tool(sys.getrecursionlimit)])
print({name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)
"""
    assert python(script) == "{'freeze'}\n"


def test_importing_compiling_and_testing_try_no_network(python):
    for script in (
        "import freeze, nursery; freeze.compile(nursery.explore([]), out='graph')",
        "import pytest; assert pytest.main(['-q', 'graph']) == 0",
    ):
        printed = python(f"{NO_NETWORK}{script}; print('attempts', attempts)")
        assert printed.endswith("attempts []\n")
        assert "warning" not in printed


def test_the_cut_network_notices_an_attempt_that_is_hushed_up(python):
    script = """
import contextlib, socket
with contextlib.suppress(OSError):
    socket.getaddrinfo(None, 0)"""
    assert python(f"{NO_NETWORK}{script}\nprint(attempts)") == "['socket.getaddrinfo']\n"


@pytest.mark.parametrize("mode", ["prepend", "importlib"])
def test_two_graphs_of_one_name_are_each_tested(python, compiled, tmp_path, mode):
    for parent in ("good", "broken"):
        shutil.copytree(compiled, tmp_path / parent / "nursery")
    nodes = tmp_path / "broken/nursery/nodes.py"
    nodes.write_text(nodes.read_text().replace("state.order_id", "'A9'"))
    options = ["-v", "--tb=no", "-rN", f"--import-mode={mode}", "-k", "repeats", "good", "broken"]
    printed = python(f"import pytest; pytest.main({options}); import nursery; nursery.task")
    ends = {(line.split("/")[0], line.split()[1]) for line in printed.splitlines() if "::" in line}
    assert ends == {("good", "PASSED"), ("broken", "FAILED")}
