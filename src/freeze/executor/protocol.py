"""The messages between host and worker: one ASCII JSON object a line.

Each has an `op` and a `seq`. The host numbers what it sends, and the worker repeats the number of
the last message that it read, so a late message is never taken for an answer to a newer one.

    host                                   worker
    start    {tools, functions, inputs,    ready {python, unconfined}
              imports, grants, base,       or barred {grants}
              recorded}
    versions                               versions {packages}
    step     {code, timeout, readings,     any number of  print {text}
              variables, keep, reset,                     readings {new}
              asks_clock}                            and  call {name, args, kwargs, kinds, place}
    result   {value, error}, to each call  then one of    done {changed, threads, shown or answer}
    abort    in place of a result                         failed {error}
                                                          died {late}

Values are encoded with `freeze.values`. The host starts the worker from its own copy of the code,
so the two always speak the same version.
"""

import json
from typing import Any

Message = dict[str, Any]

PRINT_LIMIT = 10_000_000  # characters a step


def pack(op: str, seq: int, **fields: Any) -> bytes:
    # The leading newline ends any line that a killed worker left half written.
    return b"\n%s\n" % json.dumps({"op": op, "seq": seq, **fields}).encode("ascii")


def unpack(line: bytes | bytearray) -> Message | None:
    """The message on this line, or None if there is none."""
    try:
        message = json.loads(line) if line.strip() else None
    except (RecursionError, ValueError):
        return None
    return message if isinstance(message, dict) and {"op", "seq"} <= message.keys() else None
