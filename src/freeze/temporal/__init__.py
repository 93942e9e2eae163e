"""Temporal as the engine. It says which worker carries a run on, and when; the store has the rest.

`remote` is the side that submits and answers, `worker` the side that runs, and `workflow` all that
Temporal knows.
"""

from importlib.util import find_spec

from freeze.errors import FreezeError

if find_spec("temporalio") is None:
    raise FreezeError("Temporal needs its Python SDK. Install freeze with its `temporal` extra.")
