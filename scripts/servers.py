"""PostgreSQL, PgBouncer, Temporal and LangGraph's server on loopback, each with a folder of its
own, for tests and benchmarks."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Self

_ALSO_IN = ["/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]


class NotInstalled(Exception):
    pass


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class _Server:
    user: str | None = "nobody" if os.geteuid() == 0 else None  # the databases refuse to be root
    stop_signal = signal.SIGTERM
    working_folder: Path | None = None
    environment: dict[str, str] | None = None

    def __init__(self, program: str, package: str) -> None:
        if not (found := shutil.which(program, path=":".join([os.environ["PATH"], *_ALSO_IN]))):
            raise NotInstalled(f"{program} is not installed: it comes with {package}.")
        self.program = Path(found).resolve()
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix=f"freeze-{self.program.name}-"))
        if self.user:
            shutil.chown(self.folder, self.user)

    def arguments(self) -> list[str]:
        raise NotImplementedError

    def is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self) -> None:
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [self.program, *self.arguments()],
                cwd=self.working_folder or self.folder,
                env=self.environment,
                user=self.user,
                stdout=log,
                stderr=log,
            )
        while not self.is_ready():
            if self._process.poll() is not None:
                raise RuntimeError((self.folder / "log").read_text())
            time.sleep(0.05)

    def stop(self, how: signal.Signals | None = None) -> None:
        self._process.send_signal(how or self.stop_signal)
        self._process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(_Server):
    """Without `fsync`, commits outlast the server's crash, but not the machine's."""

    password = "open-sesame"
    stop_signal = signal.SIGINT

    def __init__(self, *, fsync: bool = False) -> None:
        super().__init__("postgres", "Debian's postgresql")
        self.url = f"postgresql://app:{self.password}@127.0.0.1:{self.port}/postgres"
        self._fsync = fsync
        (self.folder / "password").write_text(self.password)
        options = "-D data -U app --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.run(
            [self.program.with_name("initdb"), *options.split()],
            cwd=self.folder,
            user=self.user,
            capture_output=True,
            check=True,
        )

    def arguments(self) -> list[str]:
        return f"-D data -h 127.0.0.1 -p {self.port} -k . --fsync={self._fsync}".split()

    def is_ready(self) -> bool:
        check = f"{self.program.with_name('pg_isready')} -q -h 127.0.0.1 -p {self.port}"
        return subprocess.call(check.split()) == 0

    def crash_and_restart(self) -> None:
        self.stop(signal.SIGQUIT)
        self.start()


class PgBouncer(_Server):
    """In transaction mode, with fewer connections than its clients have."""

    def __init__(self, postgres: Postgres) -> None:
        super().__init__("pgbouncer", "Debian's pgbouncer")
        self.url = postgres.url.replace(f":{postgres.port}/", f":{self.port}/")
        (self.folder / "users").write_text(f'"app" "{postgres.password}"\n')
        (self.folder / "settings.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n"
            "default_pool_size = 2\nserver_round_robin = 1\nserver_reset_query_always = 1\n"
        )

    def arguments(self) -> list[str]:
        return ["settings.ini"]


class Temporal(_Server):
    user = None

    def __init__(self) -> None:
        super().__init__("temporal", "conda-forge's temporalio-cli")
        self.address = f"127.0.0.1:{self.port}"

    def arguments(self) -> list[str]:
        return f"server start-dev --headless --ip 127.0.0.1 --port {self.port}".split()

    def is_ready(self) -> bool:
        return "Server:" in (self.folder / "log").read_text()


class LangGraphDev(_Server):
    """`langgraph dev` in a graph's folder, with no browser, analytics or check for updates.

    It has an environment of its own, since its pins clash with those of the tests' libraries.
    """

    user = None
    home = Path(sys.prefix, "langgraph-server")

    def __init__(self, graph: Path, environment: dict[str, str]) -> None:
        how = f"`uv venv {self.home} && uv pip install -p {self.home} -e . langgraph-cli[inmem]`"
        super().__init__(str(self.home / "bin/langgraph"), how)
        self.url = f"http://127.0.0.1:{self.port}"
        self.working_folder = graph
        quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "1"}
        self.environment = {"PATH": os.environ["PATH"]} | quiet | environment

    def arguments(self) -> list[str]:
        return f"dev --no-browser --host 127.0.0.1 --port {self.port}".split()
