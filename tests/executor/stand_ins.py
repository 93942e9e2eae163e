"""Stand-ins for the hosted SDKs. Each runs its commands on this machine.

Every call is first bound to the signature of the real SDK's function, so a call that the SDK would
refuse fails here. What the live services then do is not tested.
"""

import inspect
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest


def like(real, fake, *, method=False):
    """`fake`, which gets by name the arguments that `real` would have got."""
    signature = inspect.signature(real)

    def checked(*args, **kwargs):
        bound = signature.bind(*([None] if method else []), *args, **kwargs).arguments
        bound.pop("self", None)
        return fake(**bound)

    return checked


class Machine:
    """One sandbox. `settings` is what it was created with."""

    def __init__(self, made, **settings):
        self.settings, self.process, self.ended = settings, None, False
        made.append(self)

    def start(self, command, environment):
        environment = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", **environment}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(command, env=environment, cwd="/", **pipes)

    def send(self, data, **_):
        assert len(data) <= 2 << 20  # Modal's buffer
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def chunks(self):
        with self.process.stdout as output:
            while chunk := output.read1(4000):  # lines arrive in pieces
                yield chunk.decode()

    def errors(self):
        with self.process.stderr as errors:
            return errors.read().decode()

    def end(self):
        self.ended = True
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process.stdin.close()


def e2b(patch, made):
    sdk = pytest.importorskip("e2b")
    from e2b.sandbox_sync.commands.command import Commands

    real = sdk.Sandbox

    def create(**settings):
        machine = Machine(made, offline=settings["allow_internet_access"] is False, **settings)

        class Handle:
            send_stdin = staticmethod(like(sdk.CommandHandle.send_stdin, machine.send, method=True))

            def __iter__(self):
                yield from ((chunk, None, None) for chunk in machine.chunks())
                yield None, machine.errors(), None

        def run(cmd, background, envs, stdin, timeout, **_):
            assert (background, stdin, timeout) == (True, True, 0)
            machine.start(["bash", "-c", cmd], envs)
            return Handle()

        return SimpleNamespace(
            commands=SimpleNamespace(run=like(Commands.run, run, method=True)),
            get_info=lambda: SimpleNamespace(template_id=f"id-of-{settings['template']}"),
            kill=machine.end,
        )

    patch.setattr(sdk, "Sandbox", SimpleNamespace(create=like(real.create, create)))


def modal(patch, made):
    sdk = pytest.importorskip("modal")
    from modal.io_streams import StreamWriter

    real = sdk.Sandbox

    def create(**settings):
        machine, held = Machine(made, offline=settings["block_network"], **settings), []

        def drain():
            machine.send(b"".join(held))
            held.clear()

        def run(args, env):
            machine.start(args, env)
            write = like(StreamWriter.write, lambda data: held.append(data), method=True)
            return SimpleNamespace(
                stdin=SimpleNamespace(write=write, drain=drain),
                stdout=machine.chunks(),
                stderr=SimpleNamespace(read=machine.errors),
            )

        return SimpleNamespace(
            exec=like(real.exec, run, method=True),
            terminate=like(real.terminate, machine.end, method=True),
            detach=like(real.detach, lambda: None, method=True),
        )

    image = like(sdk.Image.from_registry, lambda tag: SimpleNamespace(object_id=f"id-of-{tag}"))
    patch.setattr(sdk, "Image", SimpleNamespace(from_registry=image))
    patch.setattr(sdk, "App", SimpleNamespace(lookup=like(sdk.App.lookup, dict)))
    patch.setattr(sdk, "Sandbox", SimpleNamespace(create=like(real.create, create)))


def blaxel(patch, made):
    patch.setenv("DO_NOT_TRACK", "1")
    sdk = pytest.importorskip("blaxel.core")

    def create(sandbox):
        network = sandbox.network.to_dict()
        offline = network == {
            "firewall": {"rulesets": ["proxy"]},
            "proxy": {"allowedDomains": ["none.invalid"]},
        }
        machine = Machine(made, offline=offline, timeout=int(sandbox.ttl.removesuffix("s")))

        def run(process):
            assert process.to_dict()["stdin"]
            machine.start(["sh", "-c", process.command], {})

        def stream_logs(process_name, options):
            def follow():
                with machine.process.stdout as output:
                    for line in output:
                        options["on_stdout"](line.decode().removesuffix("\n"))
                options["on_stderr"](machine.errors())

            threading.Thread(target=follow, daemon=True).start()
            return SimpleNamespace(close=lambda: None)

        def get(identifier):
            return SimpleNamespace(status="running" if machine.process.poll() is None else "failed")

        fakes = {"exec": run, "stream_logs": stream_logs, "write_stdin": machine.send, "get": get}
        process = {
            name: like(getattr(sdk.SyncSandboxProcess, name), fake, method=True)
            for name, fake in fakes.items()
        }
        return SimpleNamespace(process=SimpleNamespace(**process), delete=machine.end)

    created = like(sdk.SyncSandboxInstance.create, create)
    patch.setattr(sdk, "SyncSandboxInstance", SimpleNamespace(create=created))
