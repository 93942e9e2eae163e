"""Finds what looks personal in a graph's recordings, and is not marked as sensitive."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from freeze.testing import Recording
from freeze_compiler.evidence.sensitive import Marks, fields_of
from freeze_compiler.folder.privacy.pseudonyms import as_text
from freeze_compiler.folder.privacy.words import folded

_PEOPLE = "customer|client|user|member|patient|employee|person|contact|guest|owner|buyer|student"
_BY_NAME = {
    "a person's name": rf"\b(first|last|full|given|family|sur|{_PEOPLE})s? ?name$",
    "an address": r"\b(address|street|post ?code|postal code|zip( code)?)$",
    "a phone number": r"\b((tele)?phone|mobile)( number)?$",
    "a date of birth": r"\b(dob|birth ?(day|date)|date of birth|born)$",
    "an identity or account number": r"\b(ssn|iban|(passport|card|account|tax) (number|no))$",
}
_BY_VALUE = {
    "an email address": r"[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]*\w",
    "a phone number": r"(?<![\w-])(\+\d[\d ()-]{7,16}\d|\(?\d{3}[) .-]+\d{3}[ .-]\d{4})(?![\w-])",
    "an identity or account number": (
        r"\b([A-Z]{2}\d\d( ?[A-Z\d]{4}){3,7}|\d{3}-\d\d-\d{4}|\d{4}([ -]\d{4}){3})\b"
    ),
}


def suspects(folder: Path, sensitive: Iterable[str], code: Sequence[str] = ()) -> dict[str, str]:
    """What each such field seems to hold, by the mark that would cover it.

    The agent's `code` may quote the result of a look-up that the graph does not make.
    """
    marks = Marks(sensitive)
    recordings = map(Recording.read, sorted(folder.glob("recordings/*.json")))
    fields = [
        (path, text)
        for one in recordings
        for path, value in fields_of(one.inputs, one.calls, one.output)
        if (text := as_text(value))
    ]
    covered = [*marks.public, *(text for path, text in fields if marks.covering(path))]
    harmless = {word for text in covered for word in folded(text)}
    found: dict[str, str] = {}
    for path, text in fields:
        name = " ".join(folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(path))))
        seen = [(kind, text) for kind, pattern in _BY_NAME.items() if re.search(pattern, name)]
        seen += [(kind, x[0]) for kind, form in _BY_VALUE.items() for x in re.finditer(form, text)]
        for kind, part in seen:
            if not harmless.issuperset(folded(part)):
                found.setdefault(".".join(path), kind)
    known = harmless | {word for _, text in fields for word in folded(text)}
    for kind, form in _BY_VALUE.items():
        if any(not known.issuperset(folded(x[0])) for one in code for x in re.finditer(form, one)):
            found.setdefault("the agent's code", kind)
    return dict(sorted(found.items()))
