"""What a trace's file must hold. It is loaded on first use, since building it takes a moment."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated, Any, NotRequired, TypeVar

from pydantic import AfterValidator, BeforeValidator, InstanceOf, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from freeze.errors import TraceError
from freeze.tools import Effect, Grants, ToolSpec
from freeze.tools.spec import Approval
from freeze.trace.files import Status
from freeze.values import decode

T = TypeVar("T")
_Encoded = Annotated[T, BeforeValidator(decode)]
_Tuple = Annotated[list[T], AfterValidator(tuple)]
_Dict = InstanceOf[dict[str, Any]]  # not copied, so a record stays one


def _makes(record: str) -> AfterValidator:
    return AfterValidator(lambda fields, info: info.context[record](**fields))


class _Place(TypedDict):
    line: int
    column: int
    end_line: int
    end_column: int


class _Call(TypedDict):
    tool: str
    arguments: _Encoded[_Dict]
    result: _Encoded[Any]
    error: str | None
    place: Annotated[_Place, _makes("Place")] | None
    trace: NotRequired[Annotated["_Trace", _makes("Trace")]]


class _Judgement(TypedDict):
    question: str
    options: list[Any] | None
    evidence: _Dict
    answer: Any
    after: int
    kind: NotRequired[_Dict | None]


class _Step(TypedDict):
    reply: str
    code: str
    printed: str
    error: str | None
    calls: _Tuple[Annotated[_Call, _makes("Call")]]
    judgements: NotRequired[_Tuple[_Encoded[Annotated[_Judgement, _makes("Judgement")]]]]
    shown: NotRequired[str]
    changed: NotRequired[_Tuple[str]]
    plan: NotRequired[str]
    tokens: NotRequired[int]
    cost: NotRequired[float]


class _Tool(TypedDict):
    name: str
    description: str
    effect: Effect
    parameters: _Dict
    returns: _Dict
    protections: _Tuple[str]
    approval: NotRequired[Approval | None]
    concurrency: NotRequired[int]


class _Review(TypedDict):
    by: str
    at: str
    status: Status
    error: str | None


class _Grants(TypedDict):
    imports: _Tuple[str]
    read: _Tuple[str]
    write: _Tuple[str]
    versions: dict[str, str]


class _Trace(TypedDict):
    task: str
    inputs: _Encoded[_Dict]
    tools: _Tuple[Annotated[_Tool, _makes("ToolSpec")]]
    steps: _Tuple[Annotated[_Step, _makes("Step")]]
    status: Status
    output: _Encoded[Any]
    error: str | None
    model: str
    model_calls: int
    tokens: int
    cost: float
    sensitive: NotRequired[_Tuple[str]]
    review: NotRequired[Annotated[_Review, _makes("Review")] | None]
    grants: NotRequired[Annotated[_Grants, _makes("Grants")]]
    started: NotRequired[_Encoded[datetime | None]]
    instructions: NotRequired[str]
    is_follow_up: NotRequired[bool]


_FILE = TypeAdapter(_Trace)


def fields_in(data: dict[str, Any], records: Iterable[type]) -> Mapping[str, Any]:
    """A trace's, made of these `records`. Raises TraceError or CodecError for the first fault."""
    by_name = {it.__name__: it for it in (*records, Grants, ToolSpec)}
    try:
        return _FILE.validate_python(data, strict=True, context=by_name)
    except ValidationError as error:
        fault = error.errors(include_url=False)[0]
    if cause := fault.get("ctx", {}).get("error"):  # the codec's own
        raise cause
    path = fault["loc"]
    name = next(step for step in reversed(path) if isinstance(step, str))
    place = f" (at {'.'.join(map(str, path))})" if path[1:] else ""
    if fault["type"] == "literal_error" and isinstance(fault["input"], str):
        raise TraceError(f"{fault['input']!r} is not a known {name}{place}.")
    raise TraceError(f"a field {name!r} is missing or has the wrong type{place}.")
