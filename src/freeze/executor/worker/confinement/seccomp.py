"""seccomp refuses every system call that computing does not need. See seccomp(2).

That closes what Landlock leaves open: sockets, programs, signals, and files' modes and owners.
"""

import ctypes
import errno
import os
import struct
import sys

from freeze.executor.worker.confinement.kernel import call
from freeze.executor.worker.confinement.syscalls import numbers

_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
# From here on, "no such call" makes the C library use an older one, whose arguments can be checked.
_FIRST_NEW_CALL = 424

_ALL = 0xFFFFFFFF
_NAMESPACES_OR_PARENT = 0x7E028000
# Landlock before Linux 6.2 lets a file that is opened for reading be truncated.
_OPEN = (3 | os.O_TRUNC, (0, 1, 2, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC))
# These pass only if an argument, by its position and under a mask, has one of some values.
_CONDITIONS: dict[str, tuple[int, int, tuple[int, ...]]] = {
    "clone": (0, _NAMESPACES_OR_PARENT, (0,)),
    "fcntl": (1, _ALL, (0, 1, 2, 3, 4, 5, 6, 7, 1030)),  # copies, flags and locks; no signals
    "ioctl": (1, _ALL, (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)),  # what `io` asks
    "kill": (0, _ALL, (0,)),  # its own process group
    "open": (1, *_OPEN),
    "openat": (2, *_OPEN),
    "prlimit64": (0, _ALL, (0,)),  # its own limits
    "socketpair": (1, 0xF, (1,)),  # streams, for asyncio; a datagram could be sent elsewhere
}

Instruction = tuple[int, int, int, int]  # what, how far to skip if so, how far if not, operand


def restrict() -> None:
    machine = os.uname().machine
    if machine not in _ARCHITECTURES or sys.maxsize < 1 << 32:
        raise OSError(errno.ENOSYS, "freeze confines only 64-bit Python on x86-64 and aarch64")
    steps = program(machine)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    header = struct.pack("HP", len(steps), ctypes.addressof(code))
    try:
        call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, header, 0, 0)
    except OSError as error:
        raise OSError(error.errno, "its kernel has no seccomp filters") from None


def program(machine: str) -> list[Instruction]:
    allow, refuse = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _FAIL | errno.EPERM)
    steps = [
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 1, 0, _ARCHITECTURES[machine]),
        refuse,
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 0, 1, _FIRST_NEW_CALL),
        (_RETURN, 0, 0, _FAIL | errno.ENOSYS),
    ]
    for name, number in numbers(machine).items():
        verdict = [allow]
        if name in _CONDITIONS:
            position, mask, values = _CONDITIONS[name]
            verdict = [(_LOAD, 0, 0, _ARGUMENTS + 8 * position), (_AND, 0, 0, mask)]
            verdict += [(_IF_EQUAL, len(values) - at, 0, value) for at, value in enumerate(values)]
            verdict += [refuse, allow]
        steps += [(_IF_EQUAL, 0, len(verdict), number), *verdict]
    return [*steps, refuse]
