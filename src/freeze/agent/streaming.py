"""Shows a reply while the model writes it. Nothing that is shown is acted on."""

import os
import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any, Self

from freeze.journal.secrets import redact
from freeze.model import Message, Model, Reply, model_name

_LONGEST_SPELLING = 6  # characters for one of a secret's, as in \u0041


class Stream:
    """A model that passes one reply's pieces on, and none once its `with` block has ended.

    The model's thread writes to it. So what `show` raises is kept for the end of the block, where
    it cannot pass for the model's own fault.
    """

    def __init__(
        self, model: Model, show: Callable[[str], object], secrets: Collection[str]
    ) -> None:
        self.name, self._model, self._secrets = model_name(model), model, secrets
        self._show: Callable[[str], object] | None = show
        lengths = (len(os.environ.get(name, "")) for name in secrets)
        self._margin = _LONGEST_SPELLING * max(lengths, default=0)
        self._held = ""
        self._fault: Exception | None = None
        self._writing = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with self._writing:
            if error is None:  # else what is held may be half of a secret
                self._pass_on(redact(self._held, self._secrets))
            self._show = None
        if self._fault and error is None:
            raise self._fault

    def complete(self, messages: Sequence[Message], **options: Any) -> Reply:
        """One that has only `complete` is shown whole."""
        if stream := getattr(self._model, "complete_in_pieces", None):
            reply: Reply = stream(messages, **options, on_text=self._write)
        else:
            self._write((reply := self._model.complete(messages, **options)).text or "")
        return reply

    def _write(self, piece: str) -> None:
        """The end of the text is held back for as long as it could be the start of a secret."""
        with self._writing:
            self._held += piece
            if len(self._held) > self._margin + self._margin // 8:
                text = redact(self._held, self._secrets)
                safe = max(0, len(text) - self._margin)
                self._held = text[safe:]
                self._pass_on(text[:safe])

    def _pass_on(self, text: str) -> None:
        try:
            if self._show and text:
                self._show(text)
        except Exception as error:
            self._fault, self._show = error, None
