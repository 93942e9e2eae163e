"""Landlock decides which files the worker can open. See landlock(7)."""

import os
import struct

from freeze.executor.worker.confinement.kernel import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # on every architecture
_ASK_VERSION = _PATH_BENEATH = 1

_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MOVE, _TRUNCATE = 1 << 13, 1 << 14

_READ = _READ_FILE | _READ_DIR
# No links, which could lead a tool out of the folder, and no devices, pipes or sockets.
_WRITE = _READ | _WRITE_FILE | _TRUNCATE | _MOVE
_WRITE |= _MAKE_FILE | _MAKE_DIR | _REMOVE_FILE | _REMOVE_DIR
_OF_A_FILE = _READ_FILE | _WRITE_FILE | _TRUNCATE
_RIGHTS_BY_VERSION = {1: 13, 2: 14}  # later versions have 15 that matter here


def restrict(read: list[str], write: list[str]) -> None:
    try:
        version = call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError as error:
        raise OSError(error.errno, "it lacks Landlock, which Linux has from 5.13 on") from None
    known = (1 << _RIGHTS_BY_VERSION.get(version, 15)) - 1
    rules = call("syscall", _CREATE_RULESET, struct.pack("Q", known), 8, 0)
    try:
        for paths, rights in ((read, _READ), (write, _WRITE)):
            for path in paths:
                _allow(rules, path, rights & known)
        call("syscall", _RESTRICT_SELF, rules, 0)
    finally:
        os.close(rules)


def _allow(rules: int, path: str, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except OSError:  # it has gone, and there is nothing to allow
        return
    try:
        rights &= -1 if os.path.isdir(path) else _OF_A_FILE
        call("syscall", _ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    finally:
        os.close(target)
