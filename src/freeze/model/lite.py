"""Any provider's model, through litellm."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from freeze.errors import ModelUnavailable
from freeze.model.protocol import Message, Reply


@dataclass(frozen=True)
class LiteLLMModel:
    """The model with this litellm name. Keys and addresses come from the environment."""

    name: str
    timeout: float = 120.0
    retries: int = 2

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        self.check_setup()
        litellm = _import_litellm()
        options: dict[str, Any] = {"timeout": self.timeout, "max_retries": self.retries}
        if schema is not None:
            shape = {"name": "answer", "schema": schema}
            options["response_format"] = {"type": "json_schema", "json_schema": shape}
        try:
            response = litellm.completion(
                model=self.name, messages=list(messages), drop_params=True, **options
            )
            choice = response.choices[0]
        except Exception as error:  # providers raise many unrelated types
            raise ModelUnavailable(self._explain(litellm, error)) from error
        usage = getattr(response, "usage", None)
        return Reply(
            choice.message.content or "",
            input_tokens=getattr(usage, "prompt_tokens", None) or None,  # 0: it was not said
            output_tokens=getattr(usage, "completion_tokens", None) or None,
            cost=response._hidden_params.get("response_cost"),  # None if litellm knows no price
        )

    def check_setup(self) -> None:
        """Raise ModelUnavailable if the provider is unknown or its key is not set."""
        litellm = _import_litellm()
        try:
            litellm.get_llm_provider(self.name)
        except litellm.BadRequestError:
            raise ModelUnavailable(
                f"No provider is known for the model {self.name!r}. Name it as provider/model, "
                "as in openai/gpt-4o or ollama/llama3."
            ) from None
        if keys := [name for name in self._unset(litellm) if name.endswith("_API_KEY")]:
            raise ModelUnavailable(
                f"The model {self.name} needs an API key. Set {' or '.join(keys)} in the "
                "environment."
            )

    def _unset(self, litellm: Any) -> list[str]:
        return list(litellm.validate_environment(self.name)["missing_keys"])

    def _explain(self, litellm: Any, error: Exception) -> str:
        reason = str(error).strip().partition("\n")[0][:300]
        if isinstance(error, litellm.AuthenticationError):
            fix = "Check its API key."
        elif unset := self._unset(litellm):
            fix = f"Its provider may need {', '.join(unset)} in the environment."
        else:
            fix = "Check the model's name and address, or try again later."
        return f"The model {self.name} did not answer ({reason}). {fix}"


def _import_litellm() -> Any:
    # Without this, importing litellm downloads its price list.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    import litellm

    litellm.suppress_debug_info = True
    return litellm
