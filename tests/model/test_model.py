import subprocess
import sys

import pytest

from freeze import ModelUnavailable, Reply, ScriptedModel
from freeze.errors import DefinitionError
from freeze.model import resolve_model

HELLO = [{"role": "user", "content": "Hello"}]


def test_scripted_replies_come_in_order_and_run_out():
    model = resolve_model(ScriptedModel(["a", Reply("b")]))
    assert [model.complete(HELLO).text for _ in range(2)] == ["a", "b"]
    with pytest.raises(ModelUnavailable, match="no reply left"):
        model.complete(HELLO)


@pytest.mark.parametrize("model", [None, "", 3])
def test_other_things_are_not_models(model):
    with pytest.raises(DefinitionError, match="is not a model"):
        resolve_model(model)


def test_setting_up_an_agent_loads_no_heavy_library():
    code = (
        "import sys, freeze\n"
        "def ping() -> str: ...\n"
        "freeze.Agent(tools=[freeze.tool(ping)], model='openai/small')\n"
        "heavy = {'graphviz', 'langgraph', 'libcst', 'litellm', 'networkx', 'pydantic', 'pytest'}\n"
        "print(sorted(heavy & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
