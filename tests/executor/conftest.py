from contextlib import ExitStack
from datetime import date

import pytest

from freeze.executor.host import Executor
from freeze.trace import Call


class Session:
    """An executor with the tools `echo(value)` and `fail(error)`, and the function `ask`."""

    def __init__(self, executor):
        self.executor, self.calls = executor, []

    def serve(self, name, args, kwargs, place):
        result, error = {"echo": (*args[:1], None), "fail": (None, *args[:1])}.get(name, (7, None))
        self.calls.append(Call(name, dict(enumerate(args)) | kwargs, result, error, place))
        return self.calls[-1]

    def __call__(self, code, timeout=30, **options):
        return self.executor.run(code, self.serve, timeout=timeout, **options)

    def value(self, code):
        """The repr of the last expression of a step that must succeed."""
        outcome = self(code)
        assert outcome.error is None
        return outcome.shown


def starter():
    with ExitStack() as stack:

        def start(*imports, backend=None):
            inputs = {"date": date(2024, 2, 29), "time": "noon", "list": 3}
            executor = Executor(
                ["echo", "fail"],
                inputs,
                ["os", "sys", *imports],
                functions=["ask"],
                backend=backend,
            )
            return Session(stack.enter_context(executor))

        yield start


start = pytest.fixture(starter, name="start")
start_shared = pytest.fixture(starter, name="start_shared", scope="module")


@pytest.fixture
def run(start):
    return start()
