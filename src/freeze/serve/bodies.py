"""What the API takes and gives, as its OpenAPI description shows it."""

import json
from collections.abc import Callable, Coroutine
from datetime import datetime
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field

from freeze.inputs.sources.objects import exact_number
from freeze.journal.records import QuestionKind, Status


class _ExactRequest(Request):
    async def json(self) -> Any:
        try:
            body = await self.body()
            return json.loads(body, parse_float=exact_number, parse_constant=exact_number)
        except ValueError as error:  # NaN too, which is above no approval's limit
            raise HTTPException(422, f"The body is not JSON: {error}.") from None


class ExactRoute(APIRoute):
    """An amount keeps all of its digits, though a float would not hold them."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def exactly(request: Request) -> Response:
            return await handle(_ExactRequest(request.scope, request.receive))

        return exactly


class _Request(BaseModel):
    """A misspelt field is refused: passed over, it could approve a call as it was not meant."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Start(_Request):
    inputs: dict[str, Any] = {}
    key: str | int | None = Field(
        default=None, description="The same key never starts a second run."
    )


class _ToQuestion(_Request):
    question: int = Field(description="The number of the question that you saw.")


class Approval(_ToQuestion):
    arguments: dict[str, Any] | None = Field(
        default=None, description="Those that you change, if any."
    )


class Rejection(_ToQuestion):
    reason: str | None = None


class Answer(_ToQuestion):
    answer: dict[str, Any] = Field(
        description='A decision\'s fields. For a doubt: {"happened": true, "result": ...}.'
    )


class Reply(_ToQuestion):
    text: str = Field(description="The user's own words.")


class Cancellation(_Request):
    question: int | None = Field(
        default=None, description="Refuse unless this is the open question."
    )
    undo: bool = Field(default=False, description="Take back the run's writes too.")


class Question(BaseModel):
    number: int
    kind: QuestionKind
    tool: str
    arguments: dict[str, Any]
    text: str | None
    schema_: dict[str, Any] | None = Field(alias="schema")
    asked_at: datetime


class Run(BaseModel):
    """As `freeze runs --json` has it."""

    id: str
    key: str | None
    graph: str
    version: str
    inputs: dict[str, Any]
    status: Status
    output: Any
    reason: str | None
    model_calls: int
    tokens: int
    cost: float
    created_at: datetime
    updated_at: datetime
    question: Question | None


class Record(Run):
    """As `freeze runs show --json` has it."""

    started_by: str | None
    calls: list[dict[str, Any]]
    questions: list[dict[str, Any]]


class Runs(BaseModel):
    runs: list[Run]
    more: bool = Field(description="If so, ask again with `before` set to the last run's id.")


class Refusal(BaseModel):
    error: str
