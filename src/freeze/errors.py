"""The errors that freeze raises on purpose. Each message names the cause and the fix."""


class FreezeError(Exception):
    """The base of every error that is meant to be shown to a user without a traceback."""


class CompileError(FreezeError):
    """The traces cannot be compiled into a graph."""


class ModelUnavailable(FreezeError):
    """The model cannot answer now."""


class ToolError(FreezeError):
    """A tool raised. Carries the type name and message of the original exception."""

    def __init__(self, type_name: str, message: str) -> None:
        super().__init__(type_name, message)
        self.type_name = type_name
        self.message = message

    def __str__(self) -> str:
        return f"{self.type_name}: {self.message}"

    @classmethod
    def parse(cls, error: str) -> "ToolError":
        """The error that a call recorded as "TypeName: message"."""
        type_name, _, message = error.partition(":")
        return cls(type_name, message.removeprefix(" "))


class Refused(FreezeError):
    """Raise this in a tool to say no: the call has changed nothing, and will not.

    A write that raises anything else may have happened all the same, so it is in doubt.
    Given an error in place of a message, as in `Refused(ValueError(...))`, callers get that error.
    """


class ToolRefusal(ToolError, Refused):
    """A refusal that is passed on under the name that it had elsewhere."""


class NeverMade(ToolRefusal):
    """A refusal by a tool that knows that no earlier try under this key took effect either."""


class PartlyMade(ToolError):
    """A call under this key has ended for good, with a part of its work done, and no doubt."""


class ConversionError(FreezeError, ValueError):
    """A value cannot be read as the date, time or amount that was asked for."""


class CodecError(FreezeError, ValueError):
    """A value cannot be encoded, or data is not an encoded value."""


class LimitError(CodecError):
    """A value is too large or too deep. The message quotes no part of it."""


class DefinitionError(FreezeError, ValueError):
    """A tool, task, agent or model is set up wrongly."""


class ArgumentError(FreezeError, TypeError):
    """A call's arguments do not fit the tool's signature."""


class InputError(FreezeError, ValueError):
    """A run's inputs do not fit its task."""


class KeyTaken(InputError):
    """A run with other inputs has this key."""


class TraceError(FreezeError):
    """A trace file cannot be read or written."""


class StoreError(FreezeError):
    """The store cannot be read or written."""


class Busy(FreezeError):
    """Another process holds the run, and did not let go in time."""

    def __init__(self, run_id: str) -> None:
        super().__init__(
            f"Another process is at work on run {run_id}, perhaps in a tool that hangs, so nothing "
            "was changed. Stop that process or wait for it, and then try again."
        )


class ExecutorError(FreezeError):
    """The worker process that runs the agent's code cannot start."""
