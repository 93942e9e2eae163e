"""Texts as vectors, by the `classifier` extra."""

import threading
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from freeze.errors import ModelUnavailable
from freeze.system.extras import install_command

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
PROBE = "The parcel came on Tuesday, and one of the plates was broken."
_IN_USE = threading.Lock()  # a tokenizer serves one thread at a time


def require_extra() -> None:
    if not (find_spec("sentence_transformers") and find_spec("sklearn")):
        raise ModelUnavailable(
            f"A classifier needs freeze's classifier extra. Run: {install_command('classifier')}"
        )


def embed(name: str, texts: Sequence[str]) -> Any:
    """A unit vector for each text, or zeros for one whose end the model would not read.

    `name` is on the Hub or a folder. Raises ModelUnavailable.
    """
    with _IN_USE:
        model = _loaded(name)
        vectors = model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        tokens = model.tokenizer(list(texts), verbose=False)["input_ids"]
    vectors[[len(each) > model.max_seq_length for each in tokens]] = 0
    return vectors


@cache
def _loaded(name: str) -> Any:
    require_extra()
    import_module("transformers").logging.disable_progress_bar()
    try:
        return import_module("sentence_transformers").SentenceTransformer(name)
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:300]
        raise ModelUnavailable(
            f"The embedding model {name} did not load ({type(error).__name__}: {reason}). "
            "Check that it is on the Hub or in that folder."
        ) from error
