from decimal import Decimal
from typing import Annotated, Literal

import pytest
from langchain_core import tools as langchain
from pydantic import Field

import freeze
from freeze.agent.prompt import _stub
from freeze.errors import ArgumentError, DefinitionError
from freeze.tools.foreign.described import from_schemas


def explore(code, *tools):
    model = freeze.ScriptedModel([f"```python\n{code}\n```", "```python\nfinal_answer()\n```"])
    return freeze.Agent(tools, model=model).run("Try.")


def test_langchain_tools_keep_their_types_and_raise_their_errors(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")

    @langchain.tool
    def post(fee: Annotated[Decimal, Field(gt=0)], speed: Literal["slow", "fast"] = "slow") -> str:
        """Post it."""
        if speed == "fast":
            raise freeze.Refused(langchain.ToolException("No van today."))
        return f"{fee!r} {speed}"

    @langchain.tool("weigh-parcel")
    async def weigh(parcel: str) -> int:
        """Weigh it."""
        return len(parcel)

    post.handle_tool_error = True
    shout = langchain.Tool("shout", str.upper, "Shout it.")
    code = "print(post('1.50'), weigh_parcel('abc'), shout('hi'))\npost(1, 'fast')"
    trace = explore(code, post, freeze.tool(weigh, effect="read"), shout)
    assert trace.steps[0].printed == "Decimal('1.50') slow 3 HI\n"
    assert trace.steps[0].calls[-1].error == "ToolException: No van today."
    assert [spec.effect for spec in trace.tools] == ["write", "read", "write"]
    assert trace.tools[0].parameters["properties"]["speed"]["enum"] == ["slow", "fast"]
    assert trace.tools[1].returns == {"type": "integer"}
    with pytest.raises(ArgumentError, match="greater than 0"):
        freeze.tool(post).validate({"fee": 0})


def test_a_tool_that_needs_an_injected_argument_is_refused():
    @langchain.tool
    def greet(user: Annotated[str, langchain.InjectedToolArg]) -> str:
        """Greet them."""

    with pytest.raises(DefinitionError, match="inject 'user'"):
        freeze.tool(greet)


def test_a_json_schemas_names_become_pythons_and_what_is_left_out_stays_out():
    schema = {
        "properties": {
            "note": {"type": ["string", "null"]},
            "max-age": {"$ref": "#/definitions/Age"},
            "from": {"type": "string", "format": "email", "pattern": r"^\p{L}"},
            "idempotency_key": {"type": "string"},
        },
        "required": ["from", "idempotency_key"],
        "definitions": {"Age": {"type": "integer"}},
    }
    find = langchain.StructuredTool(
        name="mail.find",
        description="Find.",
        args_schema=schema,
        func=lambda **given: sorted(given),
    )
    code = "mail_find('a')\nmail_find(from_='a', note=None, max_age=2)\nmail_find('a', max_age='2')"
    trace = explore(code, find)
    short, full, refused = trace.steps[0].calls
    assert short.result == ["from", "idempotency_key"]
    assert full.result == ["from", "idempotency_key", "max-age", "note"]
    assert "cannot take max_age='2'" in refused.error
    assert list(trace.tools[0].parameters["properties"]) == ["from_", "note", "max_age"]
    assert "(from_: str, note: str | None = ..., max_age: Age = ...)" in _stub(trace.tools[0])


@pytest.mark.parametrize(
    ("properties", "message"),
    [({"a": {"type": "text"}}, "invalid schema"), ({"a-b": {}, "a_b": {}}, "one name in Python")],
)
def test_an_unusable_schema_is_refused(properties, message):
    with pytest.raises(DefinitionError, match=message):
        from_schemas("odd", "", {"properties": properties}, print)
