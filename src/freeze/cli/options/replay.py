"""A file of recorded replies, standing in for a model."""

import tomllib
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from freeze.cli import console
from freeze.errors import InputError, ModelUnavailable
from freeze.model import Message, Model, Reply, ScriptedModel
from freeze.model.naming import named_model
from freeze.text.decoding import read_text


class _Run(BaseModel):
    model_config = ConfigDict(extra="forbid")

    inputs: dict[str, Any]
    replies: list[str]
    user: list[str] = []  # what the user says to each message, while exploring


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    origin: str
    runs: list[_Run] = Field(min_length=1)
    drafts: list[str] = []  # the replies when drafts are asked for, after exploring


class Replay:
    """Gives the replies recorded for the inputs that it was last cued with, in order.

    The cue is a context variable, so that runs on several threads each get their own replies.
    """

    concurrency = 1  # its replies are in order

    def __init__(self, path: Path) -> None:
        recorded = _read(path)
        self.name = f"replay ({recorded.origin})"
        self._origin = recorded.origin
        self.inputs = [run.inputs for run in recorded.runs]
        self._path, self._runs, self._drafts = path, recorded.runs, recorded.drafts
        self._cued: ContextVar[list[str]] = ContextVar("replies")
        self._said: ContextVar[list[str]] = ContextVar("user")

    def announce(self) -> None:
        console.note(
            f"Replaying {self._origin} replies from {self._path}. No live model is called."
        )

    def drafter(self) -> Model | None:
        """It gives the recorded drafting replies in order, if there are any."""
        drafter = ScriptedModel(self._drafts)
        drafter.name = self.name
        return drafter if self._drafts else None

    def cue(self, inputs: Mapping[str, Any], given: int = 0) -> None:
        """`given` replies are in the run's journal already."""
        # As text, since a row of a CSV file has no types.
        runs = (run for run in self._runs if _as_text(run.inputs) == _as_text(inputs))
        run = next(runs, _Run(inputs={}, replies=[]))
        self._cued.set(run.replies[given:])
        self._said.set(list(run.user))

    def user(self) -> str | None:
        """The user's next recorded reply, if there is one."""
        return said.pop(0) if (said := self._said.get([])) else None

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        if not (replies := self._cued.get([])):
            raise ModelUnavailable(
                f"{self._path} has no reply left for these inputs. Add one, or use --model."
            )
        return Reply(replies.pop(0))


def model_from(name: str | None, replies: Path | None) -> str | Replay | None:
    """The model that --model or --replay asks for."""
    if replies is None:
        if name is not None:  # else a run would make its first writes, and only then find out
            named_model(name).check_setup()
        return name
    if name is not None:
        raise InputError("--replay stands in for a model. Give --model or --replay, not both.")
    replay = Replay(replies)
    replay.announce()
    return replay


def _as_text(inputs: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in inputs.items()}


def _read(path: Path) -> _File:
    try:
        return _File.model_validate(tomllib.loads(read_text(path)))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except ValueError as error:
        fault = str(error)
    raise InputError(
        f"{path} is not a file of replies that this freeze reads ({fault}). It should be TOML with "
        "version = 1, origin, and [[runs]] that each have inputs and replies."
    )
