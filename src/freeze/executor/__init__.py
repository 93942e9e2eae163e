"""Runs the agent's code in a confined, killable CPython process, while its tools stay in the host.

`host` has the Executor. It reaches a `worker` through one of the `backends`, over a `channel` that
speaks the `protocol`. The names here are the settings that `Agent(executor=...)` takes.
"""

from freeze.executor.backends.base import Backend
from freeze.executor.backends.blaxel import Blaxel
from freeze.executor.backends.container import Container
from freeze.executor.backends.e2b import E2B
from freeze.executor.backends.local import Local
from freeze.executor.backends.modal import Modal

__all__ = ["E2B", "Backend", "Blaxel", "Container", "Local", "Modal"]
