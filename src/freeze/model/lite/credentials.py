"""Which credentials a model lacks, and keeping those that it has out of messages."""

import os
import re
from collections.abc import Mapping
from typing import Any

from freeze.model.lite.loading import load_litellm

_CREDENTIAL = re.compile(r"(?<!_per)_(key|token|token_provider|secret|password)$", re.IGNORECASE)
_OTHER_PREFIXES = {"HUGGINGFACE": "HF", "COHERE": "CO", "TOGETHERAI": "TOGETHER"}


def unset(model: str, settings: Mapping[str, Any]) -> list[str]:
    """The variables that litellm says are missing, unless some other credential may serve.

    It names one key for a provider, and takes several: Azure's may be an Entra ID principal.
    """
    litellm = load_litellm()
    if litellm.api_key or any(map(_CREDENTIAL.search, settings)):
        return []
    if model.startswith("azure") and litellm.enable_azure_ad_token_refresh:
        return []
    held = [name for name, value in os.environ.items() if value and _CREDENTIAL.search(name)]
    owners = {name.partition("_")[0] for name in held}

    def is_lacking(name: str) -> bool:
        owner = name.partition("_")[0]
        has_another = name.endswith("_API_KEY") and owners & {owner, _OTHER_PREFIXES.get(owner)}
        return not (os.environ.get(name) or has_another)

    return list(filter(is_lacking, litellm.validate_environment(model)["missing_keys"]))


def masked(text: str, settings: Mapping[str, Any]) -> str:
    """Servers echo bad keys."""
    for name, value in {**settings, **os.environ}.items():
        if _CREDENTIAL.search(name) and len(str(value)) > 7:
            text = text.replace(str(value), f"[{name}]")
    return text
