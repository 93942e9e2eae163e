"""A worker in a Modal sandbox."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from freeze.executor.backends.base import PYTHON_IMAGE
from freeze.executor.backends.hosted import Hosted, Started


@dataclass(frozen=True, kw_only=True)
class Modal(Hosted):
    """Runs the code at Modal, in an app named freeze, with no network. `image` is a registry's."""

    image: str = PYTHON_IMAGE
    sdk = "modal"

    def start(self, command: list[str], environment: dict[str, str], undo: ExitStack) -> Started:
        from modal import App, Image, Sandbox

        image = Image.from_registry(self.image)
        sandbox = Sandbox.create(
            *("sleep", str(self.lifetime)),
            app=App.lookup("freeze", create_if_missing=True),
            image=image,
            timeout=self.lifetime,
            block_network=True,
        )
        undo.callback(sandbox.detach)
        undo.callback(sandbox.terminate)
        process = sandbox.exec(*command, env=dict(environment))

        def send(data: bytes) -> None:
            process.stdin.write(data)
            process.stdin.drain()

        def output() -> Iterator[tuple[str | None, str | None]]:
            yield from ((text, None) for text in process.stdout)
            yield None, process.stderr.read()

        return Started(image.object_id, send, output())
