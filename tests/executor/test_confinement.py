"""Each rule is tried on files and sockets made here: it holds, and without confinement it fails."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from freeze.errors import DefinitionError, ExecutorError
from freeze.executor import Local
from freeze.executor.backends import boot

MODULES = ["ctypes", "io", "mmap", "resource", "socket", "subprocess", "threading", "time"]
PRELUDE = f"import os, sys, {', '.join(MODULES)}\n"


@pytest.fixture(scope="module")
def workers(start_shared, tmp_path_factory):
    """A confined worker and one that is not, with the same grants."""
    root = tmp_path_factory.mktemp("granted")
    for name in ("shown", "open"):
        (root / name).mkdir()
    grants = {"read": [root / "shown"], "write": [root / "open"]}
    pair = [
        start_shared(*MODULES, backend=Local(**grants, confinement=setting))
        for setting in ("required", "off")
    ]
    for run in pair:
        run.value(f"{PRELUDE}shown, granted = '{root}/shown', '{root}/open'")
    return *pair, root


def holds(workers, code):
    confined, free, _ = workers
    assert (confined(code).error or "").startswith("PermissionError")
    assert free(code).error is None


@pytest.mark.parametrize(
    "code",
    [
        "io.open(file).read()",
        "io.open(file, 'a').write('x')",
        "io.open(folder + '/new', 'w')",
        "os.listdir(folder)",
        "os.mkdir(folder + '/new')",
        "os.remove(file)",
        "os.rename(file, granted + '/moved')",
        "os.link(file, granted + '/linked')",
        "os.symlink(file, granted + '/pointer')",
        "os.truncate(file, 0)",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(file, 0o777)",
        "os.chown(file, os.getuid(), os.getgid())",
        "os.utime(file, (0, 0))",
        "io.open(granted + '/../' + os.path.relpath(file, granted + '/..')).read()",
    ],
)
def test_files_that_were_not_granted_are_out_of_reach(workers, tmp_path, code):
    (tmp_path / "private").write_text("private")
    holds(workers, f"folder, file = '{tmp_path}', '{tmp_path}/private'\n{code}")


def test_a_link_in_a_granted_folder_grants_nothing(workers, tmp_path):
    (tmp_path / "private").write_text("private")
    (workers[2] / "shown/link").symlink_to(tmp_path / "private")
    holds(workers, "open(shown + '/link').read()")


@pytest.mark.parametrize(
    "code", ["open(file, 'w')", "os.remove(file)", "os.open(file, os.O_RDONLY | os.O_TRUNC)"]
)
def test_a_folder_granted_for_reading_is_only_read(workers, code):
    confined, _, root = workers
    (root / "shown/prices").write_text("12")
    assert confined.value("open(shown + '/prices').read()") == "'12'"
    holds(workers, f"file = shown + '/prices'\n{code}")


def test_a_folder_granted_for_writing_is_written(workers):
    confined, _, root = workers
    confined.value(
        "os.mkdir(granted + '/out')\n"
        "for text in 'ab':\n"
        "    with open(granted + '/draft', 'w') as file: file.write(text)\n"
        "os.rename(granted + '/draft', granted + '/out/report')"
    )
    assert (root / "open/out/report").read_text() == "b"


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_no_socket_is_reached(workers, family, kind):
    with (
        tempfile.TemporaryDirectory() as short,
        socket.socket(getattr(socket, family), getattr(socket, kind)) as server,
    ):
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else f"{short}/socket")
        if kind == "SOCK_STREAM":
            server.listen()
        address = server.getsockname()
        holds(workers, f"socket.socket(socket.{family}, socket.{kind}).connect({address!r})")
        if (family, kind) == ("AF_UNIX", "SOCK_DGRAM"):
            holds(workers, f"socket.socketpair(type=socket.{kind})[0].sendto(b'x', {address!r})")


def test_no_port_is_opened(workers):
    holds(workers, "socket.create_server(('127.0.0.1', 0)).close()")


def test_no_program_is_run_even_from_a_granted_folder(workers):
    script = workers[2] / "open/hello"
    script.write_text("#!/bin/sh\n")
    script.chmod(0o755)
    holds(workers, f"os.waitpid(os.posix_spawn('{script}', ['hello'], {{}}), 0)")
    holds(workers, "os.waitpid(os.posix_spawn(sys.executable, ['python', '-V'], {}), 0)")


@pytest.mark.parametrize(
    "code",
    [
        "assert b'made-up' in io.open(f'/proc/{pid}/environ', 'rb').read()",
        "os.kill(pid, 0)",
        "resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    ],
)
def test_another_process_and_its_environment_are_out_of_reach(workers, code):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["cat"], env={"TOKEN": "made-up", "PATH": os.defpath}, **pipes) as other:
        os.write(other.stdin.fileno(), b".")
        other.stdout.read(1)  # it is running
        holds(workers, f"pid = {other.pid}\n{code}")


def test_no_process_leaves_the_group_that_the_supervisor_ends(workers):
    holds(
        workers,
        "if not (child := os.fork()):\n"
        "    try: os.setsid()\n"
        "    except PermissionError: os._exit(1)\n"
        "if child and os.waitpid(child, 0)[1]: raise PermissionError",
    )


def test_a_granted_module_does_not_open_the_folder_that_it_lies_in(start, tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    for name in ("rates.py", "shop/__init__.py", "shop/hours.py", "keys.py"):
        (tmp_path / name).write_text("VALUE = 20")
    monkeypatch.syspath_prepend(tmp_path)
    pair = [
        start("io", "rates", "shop", backend=Local(confinement=setting))
        for setting in ("required", "off")
    ]
    assert pair[0].value("import rates, shop.hours\nrates.VALUE + shop.hours.VALUE") == "40"
    holds((*pair, None), f"import io; io.open('{tmp_path}/keys.py')")


@pytest.mark.parametrize(
    "code",
    [
        "block = bytearray(100 << 20)",
        "block = mmap.mmap(-1, 100 << 20)\nblock[::4096] = bytes(25600)\ntime.sleep(PAUSE)",
    ],
)
def test_memory_is_limited(start, code):
    small, large = (start(*MODULES, backend=Local(memory_mb=size)) for size in (64, 4096))
    small(f"{PRELUDE}x = 1")
    assert "memory" in small(code.replace("PAUSE", "20")).error.lower()
    assert small.value("x") == "1"
    assert large(PRELUDE + code.replace("PAUSE", "0.2")).error is None


def test_the_memory_limit_cannot_be_raised(workers):
    code = "resource.setrlimit(resource.RLIMIT_DATA, (1 << 40, 1 << 40))"
    assert "not allowed to raise" in workers[0](code).error


@pytest.mark.parametrize(
    ("one_more", "too_many"),
    [
        ("os.fork() or os._exit(time.sleep(30) or 0)", 40),
        ("threading.Thread(target=time.sleep, args=[30]).start()", 300),
    ],
)
def test_processes_and_threads_are_limited(start, one_more, too_many):
    code = f"for _ in range({{}}): {one_more}\ntime.sleep({{}})"
    run = start(*MODULES)
    run(f"{PRELUDE}threading.stack_size(1 << 18)\nx = 1")
    assert "limit of memory or processes" in run(code.format(too_many, 20)).error
    assert run(code.format(3, 0.2)).error is None
    assert run.value("x") == "1"


def with_kernel(monkeypatch, patch):
    """Start workers in which a part of confinement is replaced."""
    parts = "from freeze.executor.worker.confinement import landlock, seccomp"
    code = boot._FROM_DISK.replace(boot._SUPERVISE, f"{parts}\n{patch}\n{boot._SUPERVISE}")
    monkeypatch.setattr(boot, "_FROM_DISK", code)


@pytest.mark.parametrize(
    ("patch", "reason"),
    [
        ("landlock._CREATE_RULESET = 9999", "it lacks Landlock"),
        ("seccomp._MODE_FILTER = 9999", "no seccomp filters"),
        ("landlock.restrict = lambda *_: None", "could still list files"),
        ("seccomp.restrict = lambda: None", "could still open a socket"),
    ],
)
def test_without_confinement_it_refuses_unless_told_otherwise(start, monkeypatch, patch, reason):
    with_kernel(monkeypatch, patch)
    with pytest.raises(ExecutorError, match=f"{reason}.*--unconfined"):
        start()
    assert start(backend=Local(confinement="preferred")).value("1 + 1") == "2"


@pytest.mark.parametrize(
    ("grant", "rights", "named"),
    [("read", "0", "read"), ("write", "0", "read"), ("write", "landlock._READ", "write in")],
)
def test_a_grant_that_does_not_work_is_named_at_the_start(
    start, monkeypatch, tmp_path, grant, rights, named
):
    """As on a mount where the kernel takes a rule and then matches nothing with it."""
    with_kernel(
        monkeypatch,
        "allow = landlock._allow\n"
        f"landlock._allow = lambda rules, path, rights: allow(rules, path, rights) "
        f"if path != {str(tmp_path)!r} else {rights} and allow(rules, path, {rights})",
    )
    with pytest.raises(ExecutorError, match=f"cannot {named} {tmp_path}, though that is granted"):
        start(backend=Local(**{grant: [tmp_path]}, confinement="preferred"))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"read": "."}, r"Write read=\['.'\]"),
        ({"write": [__file__]}, "not a folder"),
        ({"read": [""]}, "not a folder"),
        ({"read": [Path(__file__).with_name("none")]}, "not a folder"),
        ({"write": [Path(__file__, "out")]}, "Cannot make the folder"),
        ({"read": [Path(sys.prefix, "lib")], "write": [sys.prefix]}, "cannot be read-only"),
        ({"memory_mb": 0}, "whole megabytes"),
        ({"memory_mb": "1G"}, "whole megabytes"),
        ({"confinement": False}, '"required", "preferred" or "off"'),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(DefinitionError, match=message):
        Local(**settings)
