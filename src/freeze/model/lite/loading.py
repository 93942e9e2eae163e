"""Imports litellm so that it reads no `.env`, fetches nothing, and leaves the environment be."""

import os
import threading
from functools import cache
from importlib import import_module
from typing import Any

# Unless the user says otherwise, the tables that it comes with stand in for those on GitHub.
_BUNDLED = ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS")
_importing = threading.Lock()


@cache
def load_litellm() -> Any:
    with _importing:
        meanwhile = {name: os.environ.get(name, "True") for name in _BUNDLED}
        meanwhile["LITELLM_MODE"] = "PRODUCTION"  # in any other, `.env` could switch the store
        before = {name: os.environ[name] for name in meanwhile if name in os.environ}
        os.environ.update(meanwhile)
        try:
            litellm: Any = import_module("litellm")
            # This table is read on first use, and then kept.
            import_module("litellm.anthropic_beta_headers_manager").get_provider_name("anthropic")
        finally:
            for name in meanwhile:
                del os.environ[name]
            os.environ.update(before)
    litellm.suppress_debug_info = litellm.disable_hf_tokenizer_download = True
    # No setting stops it from asking the Hub about a model that the user's own endpoint serves.
    litellm.utils._get_max_position_embeddings = lambda model_name: None
    return litellm
