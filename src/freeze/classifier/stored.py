"""classifiers/ANSWER.json in a graph's folder. It holds numbers and options, and no case's text."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from freeze.classifier.cases import Layout
from freeze.values import digest

FOLDER: Final = "classifiers"
VERSION: Final = 1


class Unfit(Exception):
    """A decision cannot be learnt, or not yet. The message says why."""


class Subject(BaseModel):
    """The decision that was learnt. `evidence` has the names of what it is shown."""

    model_config = ConfigDict(frozen=True)

    task: str
    answer: str
    question: str
    options: dict[str, list[Any]]
    evidence: list[str]

    @property
    def key(self) -> str:
        return digest(self.model_dump())[:16]


class Trial(BaseModel):
    """How it did on different texts that it was not trained on."""

    texts: int
    answered: int
    agreed: int

    def __str__(self) -> str:
        return (
            f"Of {self.texts:,} texts that it was not trained on, it answered "
            f"{self.answered / self.texts:.1%}, and {self.agreed / self.answered:.1%} of those as "
            "they were logged."
        )


class Classifier(BaseModel):
    """It answers where its confidence reaches `threshold`, and a text's cosine to one of that
    answer's `centres` reaches `likeness`. A share `audit` of those cases goes to the model too.

    `form` is a digest of the answer's schema, and `probe` the vector of a fixed sentence, by which
    another embedding under the same name is known. Vectors are rows of little-endian float16.
    """

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    format: Literal["freeze-classifier"]
    version: Literal[1]
    subject: Subject
    form: str
    embedding: str
    agreement: float = Field(gt=0, lt=1)
    audit: float = Field(gt=0, le=1)
    threshold: float = Field(ge=0.5, le=1)
    likeness: float
    trial: Trial
    layout: Layout
    answers: list[dict[str, Any]]
    biases: list[float]
    owners: list[int]  # the answer of each centre
    weights: bytes
    centres: bytes
    probe: bytes

    @classmethod
    def parse(cls, content: bytes) -> Self:
        """Raises ValueError, with what is wrong."""
        try:
            is_newer = json.loads(content)["version"] > VERSION
            found = None if is_newer else cls.model_validate_json(content)
        except (KeyError, TypeError, ValueError):
            is_newer, found = False, None
        if is_newer:
            raise ValueError("it has a newer format. Upgrade freeze, or delete it")
        if not (found and found._is_whole):
            raise ValueError("it is damaged. Restore it, or delete it and train again")
        return found

    @cached_property
    def key(self) -> str:
        return digest(json.loads(self.to_json()))[:16]

    @property
    def _is_whole(self) -> bool:
        width, count = len(self.probe), len(self.answers)
        sizes = (len(self.weights), len(self.biases), len(self.centres))
        return bool(width and count) and sizes == (width * count, count, width * len(self.owners))

    def to_json(self) -> bytes:
        """With no field that its file lacked, so that a later release gives it the same `key`."""
        return self.model_dump_json(indent=1, exclude_unset=True).encode() + b"\n"

    def save(self, folder: Path) -> Path:
        file = folder / FOLDER / f"{self.subject.answer}.json"
        file.parent.mkdir(exist_ok=True)
        draft = file.with_suffix(".part")
        draft.write_bytes(self.to_json())
        return draft.replace(file)
