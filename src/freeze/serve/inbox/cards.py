"""A run that needs a person, with all that they need to know. Each `kind` has a template."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from freeze.journal.records import ANSWER, FINAL, Entry, Run
from freeze.serve.inbox.fields import UNSET, Field, Posted, fields_of
from freeze.serve.service import Service
from freeze.serve.workflows import Workflow
from freeze.tools import ToolSpec
from freeze.values import as_rows, plain
from freeze.web.journal import deed_of
from freeze.web.timeline import Deed

_LATEST_CALLS = 8


@dataclass(frozen=True)
class Refused:
    """A form that was turned down, to be shown again as it was sent."""

    message: str = ""
    posted: Posted = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Card:
    service: Service
    run: Run

    @property
    def kind(self) -> str:
        asked, status = self.run.question, self.run.status
        if status == "running" or status in FINAL:
            return "running" if status == "running" else "ended"
        if asked is None:
            return "stopped"
        return "outcome" if asked.call.node == ANSWER else asked.kind

    @property
    def is_open(self) -> bool:
        return self.kind not in ("running", "ended")

    @property
    def id(self) -> str:
        """Another question, or another stop, is another card."""
        run = self.run
        if not self.is_open:
            return f"{run.id}-{self.kind}"
        mark = run.question.number if run.question else f"at{run.updated_at:%Y%m%d%H%M%S%f}"
        return f"{run.id}-{mark}"

    @cached_property
    def workflow(self) -> Workflow:
        workflow = self.service.workflows.of(self.run)
        assert workflow
        return workflow

    @cached_property
    def tool(self) -> ToolSpec | None:
        """The one that the question is about, as it was when the run began."""
        name = self.run.question.tool if self.run.question else ""
        if began_with := [it for it in self._tools if it["name"] == name]:
            return ToolSpec(**began_with[0])
        tool = self.workflow.runner._tool_named(name)
        return tool.spec if tool else None

    @cached_property
    def fields(self) -> list[Field]:
        asked, tool = self.run.question, self.tool
        if asked is None or self.kind == "message":
            return []
        if self.kind == "approval":
            return fields_of(tool.parameters, plain(asked.arguments)) if tool else []
        if self.kind == "doubt":
            returns = tool.returns if tool else {}
            schema = {"properties": {"result": returns}, "$defs": returns.get("$defs", {})}
            return [] if returns.get("type") == "null" else fields_of(schema, {})
        if self.kind != "outcome":
            return fields_of(asked.schema or {}, {})
        own = plain(as_rows(asked.arguments["evidence"]["answer"]))
        if type(own) in (int, float, Decimal):  # likely outdated, so no click is to confirm it
            return [Field("f.0", "answer", "number" if type(own) is float else "decimal", UNSET)]
        return fields_of(asked.schema or {}, {"answer": own})

    @property
    def latest_calls(self) -> list[Deed]:
        questions = self.service.store.calls.questions(self.run.id)
        return [deed_of(it, questions) for it in self.calls[-_LATEST_CALLS:]]

    @cached_property
    def calls(self) -> list[Entry]:
        """Those that came before the question."""
        asked = self.run.question.call if self.run.question else None
        entries = self.service.store.calls.entries(self.run.id)
        return [it for it in entries if it.kind not in ("reply", "step") and it.id != asked]

    @property
    def can_undo(self) -> bool:
        with_undo = {it["name"] for it in self._tools if "undo" in it.get("protections", ())}
        made = (it for it in self.calls if it.state == "finished" and it.call.took_effect)
        return self.run.status != "undone" and any(it.tool in with_undo for it in made)

    @property
    def is_being_cancelled(self) -> bool:
        return self.service.store.runs.cancellation(self.run.id) is not None

    @cached_property
    def _tools(self) -> list[dict[str, Any]]:
        return self.service.store.runs.terms(self.run.id).tools


def fate_of(service: Service, card_id: str) -> str | None:
    """What became of a card that a page still shows, unless it is still open."""
    run_id, _, mark = card_id.partition("-")
    run = service.store.runs.having(run_id)
    if not (run and service.workflows.of(run)):
        return "This run is no longer here."
    for asked in service.store.calls.questions(run.id):
        if str(asked.number) == mark:
            said = f"{asked.outcome.capitalize()} by {asked.answered_by}."
            return said if asked.answered_at else None
    return None if Card(service, run).id == card_id else "This run has moved on."
