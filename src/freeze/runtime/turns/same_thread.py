"""Has LangGraph save a run's checkpoints on the run's own thread.

It starts a thread for them in each run, and hands over twice a step. Our saver only notes rows for
the next commit, so that takes several times as long as the saving. LangGraph has no setting for
it. Every other graph is left as it is, and so are ours if a release no longer has this hook.
"""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import cache, partial
from typing import Any

from freeze.system.deadlines import settle

_MARK = "__freeze_same_thread"


class _SameThread(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        settle(future := Future[Any](), partial(fn, *args, **kwargs))
        if isinstance(interrupt := future.exception(), KeyboardInterrupt):
            raise interrupt
        return future


@cache
def same_thread() -> dict[str, bool]:
    """What to add to a run's "configurable"."""
    try:
        from langgraph.pregel import _executor

        usual = vars(_executor)["get_executor_for_config"]
    except (ImportError, KeyError):
        return {}

    def executor_for(config: Any, *more: Any, **named: Any) -> Any:  # a release may add some
        given = (config or {}).get("configurable", {})
        is_ours = _MARK in given and not given.get("checkpoint_ns")  # a subgraph inherits the mark
        return _SameThread() if is_ours else usual(config, *more, **named)

    vars(_executor)["get_executor_for_config"] = executor_for
    return {_MARK: True}
