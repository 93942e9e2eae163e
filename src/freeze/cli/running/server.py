"""A server's process: its socket, its first token and its log."""

import ipaddress
import logging
import os
import socket
from contextlib import suppress
from types import FrameType
from typing import Any

from freeze.cli import console
from freeze.cli.running.runs import Setup
from freeze.errors import InputError
from freeze.journal.store import Store
from freeze.journal.store.tokens import new_token
from freeze.runtime import Run

_SHORTEST_TOKEN = 20  # for a server that other machines can reach


def serve(setups: list[Setup], host: str, port: int, **options: Any) -> None:
    from freeze.serve import create_app  # first, since it says which extra is missing

    import uvicorn  # isort: skip

    graphs = [setup.graph for setup in setups]

    def cue(runner: object, run: Run) -> None:
        next(it for it in setups if it.graph is runner).cue(run)

    # Before any run is taken up, since a port in use often means a second server.
    with _listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_local = ipaddress.ip_address(address).is_loopback
        made = _first_token(Store(setups[0].store), is_local=is_local)
        logging.getLogger("freeze.serve").addHandler(_ToConsole())
        app = create_app(graphs, token=made, before=cue, **options)
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        console.say(f"Serving {', '.join(app.state.service.workflows)} at {url}")
        if made:
            console.say(f"Open the inbox: {url}/sign-in#token={made}")
            console.note(
                "That token has every role, until this server stops. For lasting ones, set "
                "FREEZE_TOKEN or use `freeze tokens create`."
            )
        if not is_local:
            console.note("Tokens cross the network in the clear. Put HTTPS in front.", "yellow")

        class Server(uvicorn.Server):
            def handle_exit(self, sig: int, frame: FrameType | None) -> None:
                app.state.service.stopping.set()  # or open streams would hold the end up
                super().handle_exit(sig, frame)

        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5)
        with suppress(KeyboardInterrupt):
            Server(config).run([listener])
    console.note("Stopped.")


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def _first_token(store: Store, *, is_local: bool) -> str | None:
    """A token to print, if nobody could get in otherwise."""
    given = os.environ.get("FREEZE_TOKEN", "").strip()
    if given and not is_local and len(given) < _SHORTEST_TOKEN:
        raise InputError(
            f"FREEZE_TOKEN could be guessed. Give it {_SHORTEST_TOKEN} or more random characters."
        )
    return None if given or any(not it.revoked_at for it in store.tokens.all()) else new_token()


class _ToConsole(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.note(self.format(record), "yellow")
