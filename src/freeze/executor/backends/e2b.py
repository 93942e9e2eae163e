"""A worker in an E2B sandbox."""

import shlex
from contextlib import ExitStack
from dataclasses import dataclass

from freeze.executor.backends.hosted import Hosted, Started


@dataclass(frozen=True, kw_only=True)
class E2B(Hosted):
    """Runs the code at E2B, with no internet. `image` names a template, which sets its size."""

    image: str = "base"
    sdk = "e2b"

    def start(self, command: list[str], environment: dict[str, str], undo: ExitStack) -> Started:
        from e2b import Sandbox

        sandbox = Sandbox.create(self.image, timeout=self.lifetime, allow_internet_access=False)
        undo.callback(lambda: sandbox.kill())
        process = sandbox.commands.run(
            f"exec {shlex.join(command)}",
            background=True,
            envs=environment,
            stdin=True,
            timeout=0,
            retain_output=False,
        )
        output = ((stdout, stderr) for stdout, stderr, _ in process)
        return Started(sandbox.get_info().template_id, process.send_stdin, output)
