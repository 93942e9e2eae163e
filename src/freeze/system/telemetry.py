"""What is told of a run: OpenTelemetry spans, in the GenAI conventions, with no user's data."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from importlib import import_module
from typing import Any


class Span:
    """A span that nobody listens to."""

    address: str | None = None  # by which a later span, in any process, links to this one

    def note(self, attributes: Mapping[str, object]) -> None:
        pass

    def fail(self, kind: str) -> None:
        pass


_OFF = nullcontext(Span())


def is_on() -> bool:
    """Whether the application has set a tracer provider. Nothing is imported to find out."""
    if not sys.modules.get("opentelemetry.trace"):
        return False
    api = import_module("opentelemetry.trace")  # which waits, if another thread is loading it
    return not isinstance(api.get_tracer_provider(), api.ProxyTracerProvider)


def span(
    operation: str, subject: str, attributes: Mapping[str, object], *, after: str | None = None
) -> AbstractContextManager[Span]:
    """`after` is the address of a span to link to."""
    if not is_on():
        return _OFF
    return _live(sys.modules["opentelemetry.trace"], operation, subject, attributes, after)


def wants_langsmith() -> bool:
    """LangSmith's own variables are often set for another program, so they are not enough."""
    return os.environ.get("FREEZE_LANGSMITH", "").lower() in ("1", "true")


@contextmanager
def without_langsmith() -> Iterator[None]:
    """Keeps LangChain's libraries from sending away the data that passes through them."""
    with ExitStack() as stack:
        if not wants_langsmith():
            from langsmith import tracing_context

            stack.enter_context(tracing_context(enabled=False, parent=False))
            # LangChain raises if it finds one of these set and has no tracer.
            if os.environ.keys() & {"LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"}:
                from langchain_core.callbacks import BaseCallbackHandler
                from langchain_core.tracers.context import tracing_v2_callback_var as tracer

                deaf: Any = BaseCallbackHandler()
                stack.callback(tracer.reset, tracer.set(deaf))
        yield


class _Live(Span):
    def __init__(self, api: Any, real: Any) -> None:
        self._api, self._real = api, real
        if (context := real.get_span_context()).is_valid:
            self.address = f"{context.trace_id:032x}-{context.span_id:016x}"

    def note(self, attributes: Mapping[str, object]) -> None:
        self._real.set_attributes({name: it for name, it in attributes.items() if it is not None})

    def fail(self, kind: str) -> None:
        self.note({"error.type": kind})
        self._real.set_status(self._api.StatusCode.ERROR)


@contextmanager
def _live(
    api: Any, operation: str, subject: str, attributes: Mapping[str, object], after: str | None
) -> Iterator[Span]:
    ids = [int(each, 16) for each in after.split("-")] if after else None
    with api.get_tracer("freeze").start_as_current_span(
        f"{operation} {subject}",
        kind=api.SpanKind.CLIENT if operation == "chat" else api.SpanKind.INTERNAL,
        links=[api.Link(api.SpanContext(*ids, is_remote=True))] if ids else None,
        record_exception=False,  # a message may hold anything
        set_status_on_exception=False,
    ) as real:
        live = _Live(api, real)
        conventional = operation not in ("node", "step")
        live.note({"gen_ai.operation.name": operation if conventional else None, **attributes})
        try:
            yield live
        except Exception as error:
            live.fail(type(error).__name__)
            raise
