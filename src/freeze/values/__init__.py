"""The one codec that carries values to the worker, the trace and the store.

Plain JSON stays plain. Anything else is an object with a single key that starts with "$", such as
{"$decimal": "1.50"}. A user's dict of that same shape is wrapped in "$dict", so the two never mix.
The worker imports this package, so it uses the standard library alone.
"""

from freeze.values.decoding import decode
from freeze.values.encoding import as_content, digest, encode, is_flat
from freeze.values.frames import Frame, Series
from freeze.values.kinds import Record
from freeze.values.walking import as_rows, carried, for_code, for_worker, leaves, plain

__all__ = [
    "Frame",
    "Record",
    "Series",
    "as_content",
    "as_rows",
    "carried",
    "decode",
    "digest",
    "encode",
    "for_code",
    "for_worker",
    "is_flat",
    "leaves",
    "plain",
]
