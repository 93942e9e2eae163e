"""Runs the agent's code in a killable CPython process, while its tools stay in the host.

In the host: `host` (the Executor) and `process` (the local transport).
In the worker, with no third-party import: `supervisor`, `worker`, `spare`, `namespace`, `source`.
Both sides speak `protocol`. This file imports nothing, so that the worker starts quickly.
"""
