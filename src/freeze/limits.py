"""How much freeze takes, far above real use. docs/reference.md lists each limit."""

MB = 1_000_000

VALUE_DEPTH = 64  # at this depth, every walk over a value fits in Python's stack
VALUE_ITEMS = 5_000_000
VALUE_TEXT = 100 * MB

FILE_CONTENT = 20 * MB  # of a larger file that code reads, only the hash is recorded

TRACE_BYTES = 500 * MB

KEY_TEXT = 500  # PostgreSQL indexes no entry much above 2,700 bytes

REQUEST_BYTES = 5 * MB
REQUESTS_A_MINUTE = 6000

INPUT_FILE_BYTES = 1000 * MB
INPUT_ROW_TEXT = 20 * MB
