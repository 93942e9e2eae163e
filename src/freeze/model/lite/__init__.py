"""Any provider's model, through litellm."""

import json
import os
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from freeze.errors import DefinitionError, ModelUnavailable
from freeze.model.endings import is_finished
from freeze.model.lite import credentials, ollama, streams
from freeze.model.lite.formats import formats, may_refuse_format
from freeze.model.lite.loading import load_litellm
from freeze.model.protocol import Message, Reply
from freeze.tools.calls.faults import told_to_wait

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
_GOOGLES_WAIT = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_OLLAMA = ("ollama/", "ollama_chat/")
_ADDRESSES = ("OPENAI_API_BASE", "OPENAI_BASE_URL")


class LiteLLMModel:
    """The model with this litellm name. `settings`, such as `api_base`, go to litellm as they are.

    `timeout` limits one request. A rate limit, a time-out or a server's error is retried.
    With `ask_twice`, a graph takes a decision's answer only if the model gives it twice.
    A loop asks for up to `concurrency` decisions at once: by default 8, and 1 of Ollama.
    """

    def __init__(
        self,
        name: str,
        *,
        timeout: float = 120.0,
        retries: int = 2,
        ask_twice: bool = False,
        concurrency: int | None = None,
        **settings: Any,
    ) -> None:
        self.name, self.ask_twice = name, ask_twice
        if concurrency is None:  # Ollama queues requests, which would then time out
            concurrency = 1 if name.startswith(_OLLAMA) else 8
        if type(concurrency) is not int or concurrency < 1:
            raise DefinitionError(
                f"concurrency= is {concurrency!r}. Give a whole number, 1 or more."
            )
        self.concurrency = concurrency
        self._retries = retries
        defaults: dict[str, Any] = {"timeout": timeout, "drop_params": True, "max_retries": 0}
        self._settings = defaults | settings
        self._formats_refused: dict[tuple[str, ...], int] = {}
        self._window = ollama.Window() if name.startswith(_OLLAMA) else None

    def __repr__(self) -> str:
        return f"LiteLLMModel({self.name!r})"

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        self.check_setup()
        return self._retried(partial(self._request, messages, None), schema)

    def complete_in_pieces(
        self,
        messages: Sequence[Message],
        *,
        schema: dict[str, Any] | None = None,
        on_text: Callable[[str], object],
    ) -> Reply:
        """A request that is tried again is shown again, from its start."""
        self.check_setup()
        own = self._settings.get("custom_llm_provider")
        if load_litellm().get_llm_provider(self.name, own)[1] in streams.STREAMING:
            return self._retried(partial(self._request, messages, on_text), schema)
        on_text((reply := self.complete(messages, schema=schema)).text)
        return reply

    def _retried(self, request: Callable[..., Reply], schema: dict[str, Any] | None) -> Reply:
        tries = 0
        while True:
            try:
                return self._negotiate(request, schema, is_last_try=tries == self._retries)
            except Exception as error:  # providers raise many unrelated types
                status = _status(error)
                if tries == self._retries or not (status in (408, 429) or status >= 500):
                    raise ModelUnavailable(self._explain(error)) from None
                time.sleep(_pause(error, tries))
                tries += 1

    def check_setup(self) -> None:
        """Raise ModelUnavailable if the provider is unknown or its key is not set."""
        litellm = load_litellm()
        try:
            litellm.get_llm_provider(self.name, self._settings.get("custom_llm_provider"))
        except litellm.BadRequestError:
            raise ModelUnavailable(
                f"No provider is known for the model {self.name!r}. Name it as provider/model, "
                "as in openai/gpt-6-sol or ollama_chat/llama3."
            ) from None
        if keys := [name for name in self._unset() if name.endswith("_API_KEY")]:
            raise ModelUnavailable(
                f"The model {self.name} needs an API key. Set {' or '.join(keys)} in the "
                "environment. freeze reads no .env file."
            )

    def _negotiate(
        self, request: Callable[..., Reply], schema: dict[str, Any] | None, *, is_last_try: bool
    ) -> Reply:
        """Ask for JSON in the strictest way that this server takes for these fields."""
        *strict, plain = formats(self.name, schema)
        fields = (str(schema.get("title")), *schema.get("properties", ())) if schema else ()
        first = refused = self._formats_refused.get(fields, 0)
        for index, wanted in list(enumerate(strict))[first:]:
            try:
                reply = request(**wanted)
                break
            except Exception as error:
                if may_refuse_format(_status(error), str(error)):
                    refused += refused == index
                # A small server may crash on a format. That is worth a try, but not remembering.
                elif not (is_last_try and _status(error) == 500 and self._is_own_server()):
                    raise
        else:
            reply = request(**plain)
        self._formats_refused[fields] = refused
        return reply

    def _request(
        self, messages: Sequence[Message], on_text: Callable[[str], object] | None, **options: Any
    ) -> Reply:
        if self._is_own_server() and not os.environ.get("OPENAI_API_KEY"):
            options["api_key"] = "none"  # the client insists on one
        settings = options | self._settings
        if self._window:
            settings |= self._window.settings(messages, settings)
        if on_text:
            request = settings | {"model": self.name, "messages": list(messages)}
            reply = streams.streamed(request, on_text)
            return replace(reply, cost=reply.cost or self._cost_if_free())
        sent_back: Any = None

        def overhear(call: dict[str, Any]) -> None:
            """litellm says "stop" for endings that it does not know, and for some that it does."""
            nonlocal sent_back
            with suppress(TypeError, ValueError):
                sent_back = json.loads(call.get("original_response", ""))
            if users := self._settings.get("logger_fn"):
                users(call)

        settings["logger_fn"] = overhear
        if self.name.startswith("ollama/"):  # the one route whose responses litellm does not log
            settings.setdefault("client", ollama.client_telling(overhear))
        response = load_litellm().completion(model=self.name, messages=list(messages), **settings)
        choice, usage = response.choices[0], getattr(response, "usage", None)
        return Reply(
            choice.message.content or "",
            input_tokens=getattr(usage, "prompt_tokens", None) or None,  # 0: it was not said
            output_tokens=getattr(usage, "completion_tokens", None) or None,
            cost=response._hidden_params.get("response_cost") or self._cost_if_free(),
            cut_off=not is_finished([sent_back, {"finish_reason": choice.finish_reason}]),
        )

    def _cost_if_free(self) -> float | None:
        """litellm gives 0 for some models whose price it does not know."""
        table = load_litellm().model_cost
        listed = table.get(self.name) or table.get(self.name.partition("/")[2], {})
        is_free = self._window or (listed | self._settings).get("input_cost_per_token") == 0
        return 0.0 if is_free else None

    def _is_own_server(self) -> bool:
        addressed = "api_base" in self._settings or any(map(os.environ.get, _ADDRESSES))
        return self.name.startswith("openai/") and addressed

    def _unset(self) -> list[str]:
        return [] if self._is_own_server() else credentials.unset(self.name, self._settings)

    def _explain(self, error: Exception) -> str:
        reason = credentials.masked(str(error), self._settings)
        if _status(error) in (401, 403):
            fix = "Check its API key."
        elif "No module named 'azure" in reason:
            fix = "For Entra ID, run: pip install azure-identity"
        elif self._window and "context" in reason:
            fix = "The chat must fit its window. Raise num_ctx, or use a model with a longer one."
        elif unset := self._unset():
            fix = f"Its provider may need {', '.join(unset)} in the environment."
        else:
            fix = "Check the model's name and address, or try again later."
        first_line = reason.strip().partition("\n")[0][:300]
        return f"The model {self.name} did not answer ({first_line}). {fix}"


def _status(error: Exception) -> int:
    return getattr(error, "status_code", 0) or 0


def _pause(error: Exception, tries: int) -> float:
    """As long as the provider asks, in a header or in Google's `RetryInfo`."""
    if asked := _GOOGLES_WAIT.search(str(error)):
        seconds = float(asked[1])
    elif (told := told_to_wait(error)) is not None:
        seconds = told
    else:
        seconds = FIRST_PAUSE * 2.0**tries
    return min(seconds, LONGEST_PAUSE)
