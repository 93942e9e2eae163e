"""Any provider's model, through litellm."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from freeze.errors import ModelUnavailable
from freeze.model.protocol import Message, Reply

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30.0
_MAY_MEAN_THE_FORMAT = (400, 422, 500, 501)
_ADDRESSES = ("OPENAI_API_BASE", "OPENAI_BASE_URL")


class LiteLLMModel:
    """The model with this litellm name. `settings`, such as `api_base`, go to litellm as they are.

    `timeout` limits one request. A rate limit, a time-out or a server's error is retried.
    With `ask_twice`, a graph takes a decision's answer only if the model gives it twice.
    """

    def __init__(
        self,
        name: str,
        *,
        timeout: float = 120.0,
        retries: int = 2,
        ask_twice: bool = False,
        **settings: Any,
    ) -> None:
        self.name, self.ask_twice = name, ask_twice
        self._retries = retries
        self._settings = {"timeout": timeout, "drop_params": True, "max_retries": 0} | settings
        self._formats_refused = 0

    def __repr__(self) -> str:
        return f"LiteLLMModel({self.name!r})"

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        self.check_setup()
        tries = 0
        while True:
            try:
                return _reply(self._negotiate(messages, schema))
            except Exception as error:  # providers raise many unrelated types
                status = getattr(error, "status_code", 0) or 0
                if tries == self._retries or not (status in (408, 429) or status >= 500):
                    raise ModelUnavailable(self._explain(error)) from None
                time.sleep(_pause(error, tries))
                tries += 1

    def check_setup(self) -> None:
        """Raise ModelUnavailable if the provider is unknown or its key is not set."""
        litellm = _import_litellm()
        try:
            litellm.get_llm_provider(self.name, self._settings.get("custom_llm_provider"))
        except litellm.BadRequestError:
            raise ModelUnavailable(
                f"No provider is known for the model {self.name!r}. Name it as provider/model, "
                "as in openai/gpt-4o or ollama/llama3."
            ) from None
        if keys := [name for name in self._unset() if name.endswith("_API_KEY")]:
            raise ModelUnavailable(
                f"The model {self.name} needs an API key. Set {' or '.join(keys)} in the "
                "environment."
            )

    def _negotiate(self, messages: Sequence[Message], schema: dict[str, Any] | None) -> Any:
        """Ask for JSON in the strictest way that this server takes, and remember which that is."""
        if schema is None:
            return self._request(messages)
        for index, wanted in list(enumerate(_formats(schema)))[self._formats_refused :]:
            try:
                response = self._request(messages, **wanted)
            except Exception as error:
                if not wanted or getattr(error, "status_code", 0) not in _MAY_MEAN_THE_FORMAT:
                    raise
            else:
                self._formats_refused = index
                break
        return response

    def _request(self, messages: Sequence[Message], **options: Any) -> Any:
        if self._is_own_server() and not os.environ.get("OPENAI_API_KEY"):
            options["api_key"] = "none"  # the client insists on one
        settings = options | self._settings
        return _import_litellm().completion(model=self.name, messages=list(messages), **settings)

    def _is_own_server(self) -> bool:
        addressed = "api_base" in self._settings or any(map(os.environ.get, _ADDRESSES))
        return self.name.startswith("openai/") and addressed

    def _unset(self) -> list[str]:
        credentials = [name for name in self._settings if name.endswith(("_key", "_token"))]
        if credentials or self._is_own_server():
            return []
        unset = _import_litellm().validate_environment(self.name)["missing_keys"]
        other_ways = {"HUGGINGFACE_API_KEY": "HF_TOKEN", "AZURE_API_KEY": "AZURE_AD_TOKEN"}
        return [name for name in unset if not os.environ.get(other_ways.get(name, name))]

    def _explain(self, error: Exception) -> str:
        reason = str(error)
        for name, value in (self._settings | dict(os.environ)).items():
            if name.lower().endswith(("_key", "_token")) and len(str(value)) > 7:
                reason = reason.replace(str(value), f"[{name}]")  # servers echo bad keys
        if getattr(error, "status_code", 0) in (401, 403):
            fix = "Check its API key."
        elif unset := self._unset():
            fix = f"Its provider may need {', '.join(unset)} in the environment."
        else:
            fix = "Check the model's name and address, or try again later."
        first_line = reason.strip().partition("\n")[0][:300]
        return f"The model {self.name} did not answer ({first_line}). {fix}"


def _formats(schema: dict[str, Any]) -> list[dict[str, Any]]:
    """From the strictest to the most widely understood. A decision's prompt has the schema too."""
    formats = (
        {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        {"type": "json_object", "schema": schema},  # llama-cpp-python knows only this spelling
        {"type": "json_object"},
    )
    return [*({"response_format": each} for each in formats), {}]


def _reply(response: Any) -> Reply:
    choice, usage = response.choices[0], getattr(response, "usage", None)
    return Reply(
        choice.message.content or "",
        input_tokens=getattr(usage, "prompt_tokens", None) or None,  # 0: it was not said
        output_tokens=getattr(usage, "completion_tokens", None) or None,
        cost=response._hidden_params.get("response_cost"),  # None if litellm knows no price
        cut_off=choice.finish_reason in ("length", "content_filter"),
    )


def _pause(error: Exception, tries: int) -> float:
    seconds = FIRST_PAUSE * 2.0**tries
    headers = getattr(error, "litellm_response_headers", None) or {}
    with suppress(KeyError, ValueError):
        seconds = max(float(headers["retry-after"]), 0)
    return min(seconds, LONGEST_PAUSE)


def _import_litellm() -> Any:
    # Without this, importing litellm downloads its price list.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    import litellm

    litellm.suppress_debug_info = True
    return litellm
