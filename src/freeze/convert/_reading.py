"""What every conversion shares: tidying its text, and refusing it."""

from freeze.errors import ConversionError

# No date, time or number is this long, and the limit keeps every pattern quick.
_LONGEST = 120


def shown(value: object) -> str:
    """A value as an error message quotes it."""
    text = repr(value)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."


def refusal(value: object, kind: str, reason: str) -> ConversionError:
    return ConversionError(f"Cannot read {shown(value)} as {kind}: {reason}.")


def tidy(text: object, kind: str) -> str:
    """The text in lower case, with single spaces."""
    if not isinstance(text, str):
        raise refusal(text, kind, "it is not text")
    if len(text) > _LONGEST:
        raise refusal(text, kind, "it is too long")
    return " ".join(text.lower().split())
