"""A worker in a Blaxel sandbox."""

import queue
import shlex
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from freeze.executor.backends.hosted import Hosted, Started

_PROCESS = "freeze-worker"
_QUIET_SECONDS = 2.0


@dataclass(frozen=True, kw_only=True)
class Blaxel(Hosted):
    """Runs the code at Blaxel, behind a proxy that allows no real domain."""

    image: str = "blaxel/py-app:latest"
    sdk = "blaxel"

    def start(self, command: list[str], environment: dict[str, str], undo: ExitStack) -> Started:
        from blaxel.core import SyncSandboxInstance
        from blaxel.core.client.models import FirewallConfig, ProxyConfig, SandboxNetwork
        from blaxel.core.sandbox import SandboxCreateConfiguration
        from blaxel.core.sandbox.client.models import ProcessRequest

        # The SDK has no switch for the network, and an empty list might count as no list.
        closed = SandboxNetwork(
            firewall=FirewallConfig(rulesets=["proxy"]),
            proxy=ProxyConfig(allowed_domains=["none.invalid"]),
        )
        sandbox = SyncSandboxInstance.create(
            SandboxCreateConfiguration(
                image=self.image, memory=2 * self.memory_mb, ttl=f"{self.lifetime}s", network=closed
            )
        )
        undo.callback(sandbox.delete)  # type: ignore[attr-defined]  # the SDK adds it later
        settings = [f"{name}={value}" for name, value in environment.items()]
        line = f"exec env {shlex.join([*settings, *command])}"
        sandbox.process.exec(
            ProcessRequest(command=line, name=_PROCESS, stdin=True, keep_alive=True, timeout=0)
        )
        lines: queue.Queue[tuple[str | None, str | None]] = queue.Queue()
        listeners = {
            "on_stdout": lambda line: lines.put((f"{line}\n", None)),
            "on_stderr": lambda line: lines.put((None, f"{line}\n")),
        }
        undo.callback(sandbox.process.stream_logs(_PROCESS, listeners).close)

        def output() -> Iterator[tuple[str | None, str | None]]:
            while True:
                try:
                    yield lines.get(timeout=_QUIET_SECONDS)
                except queue.Empty:  # the stream does not say when the process ends
                    if sandbox.process.get(_PROCESS).status != "running":
                        return

        return Started(
            self.image, lambda data: sandbox.process.write_stdin(_PROCESS, data), output()
        )
