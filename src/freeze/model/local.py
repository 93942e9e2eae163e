"""A Hugging Face chat model in this process, by the `transformers` extra."""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from math import prod
from typing import Any

from freeze.errors import ModelUnavailable
from freeze.model.protocol import Message, Reply
from freeze.model.replies import Unusable, after_reasoning, open_thought
from freeze.system.extras import install_command

PREFIX = "transformers/"
_MOST_ANSWERS = 500


class TransformersModel:
    """`name` is on the Hub or a folder. `settings`, such as `dtype`, go to `from_pretrained`.

    It decodes greedily. Where a schema allows only a few answers, it can give no other.
    `ask_twice` is as for `LiteLLMModel`.
    """

    def __init__(
        self, name: str, *, max_tokens: int = 1024, ask_twice: bool = False, **settings: Any
    ) -> None:
        self.name, self.ask_twice = PREFIX + name, ask_twice
        self._source, self._max_tokens, self._settings = name, max_tokens, settings
        self._in_use = threading.Lock()

    def check_setup(self) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise ModelUnavailable(
                f"The model {self.name} needs freeze's transformers extra. "
                f"Run: {install_command('transformers')}"
            )

    def complete(
        self, messages: Sequence[Message], *, schema: dict[str, Any] | None = None
    ) -> Reply:
        return self.complete_in_pieces(messages, schema=schema, on_text=None)

    def complete_in_pieces(
        self,
        messages: Sequence[Message],
        *,
        schema: dict[str, Any] | None = None,
        on_text: Callable[[str], object] | None,
    ) -> Reply:
        self.check_setup()
        with self._in_use:
            try:
                return self._generate(messages, _answers(schema) if schema else [], on_text)
            except Exception as error:
                reason = str(error).strip().partition("\n")[0][:300]
                raise ModelUnavailable(
                    f"The model {self.name} did not answer ({type(error).__name__}: {reason}). "
                    "Check that it is a chat model, on the Hub or in that folder."
                ) from error

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        library = import_module("transformers")
        tokenizer = library.AutoTokenizer.from_pretrained(self._source)
        return tokenizer, library.AutoModelForCausalLM.from_pretrained(
            self._source, **self._settings
        )

    def _generate(
        self,
        messages: Sequence[Message],
        answers: list[str],
        on_text: Callable[[str], object] | None,
    ) -> Reply:
        tokenizer, model = self._loaded
        # A model that may give only an answer has no room to think first.
        manner = {"enable_thinking": False} if answers else {}
        chat = tokenizer.apply_chat_template(
            list(messages), add_generation_prompt=True, tokenize=False, **manner
        )
        if thought := open_thought(chat):  # the template has begun it for the model
            answers = []
        prompt = tokenizer(chat, add_special_tokens=False, return_tensors="pt").to(model.device)
        start, end = prompt["input_ids"].shape[1], tokenizer.eos_token_id
        paths = [[*tokenizer.encode(each, add_special_tokens=False), end] for each in answers]
        [whole] = model.generate(
            **prompt,
            do_sample=False,
            max_new_tokens=self._max_tokens,
            prefix_allowed_tokens_fn=_along(paths, start, end) if paths else None,
            streamer=_streamer(tokenizer, on_text) if on_text else None,
        )
        said = whole[start:].tolist()
        ends = model.generation_config.eos_token_id
        is_ended = said[-1] in [end, *(ends if isinstance(ends, list) else [ends])]
        text = thought + tokenizer.decode(said)  # a thought's marks may be special tokens
        with suppress(Unusable):  # whoever reads it tells the model so
            text = after_reasoning(text)
            for token in tokenizer.added_tokens_decoder.values():
                text = text.replace(token.content, "") if token.special else text
        return Reply(text, start, len(said), 0.0, cut_off=not is_ended)


def _streamer(tokenizer: Any, on_text: Callable[[str], object]) -> Any:
    library = import_module("transformers")
    streamer = library.TextStreamer(tokenizer, skip_prompt=True, skip_special_tokens=True)
    streamer.on_finalized_text = lambda text, stream_end=False: on_text(text)
    return streamer


def _along(paths: list[list[int]], start: int, end: int) -> Callable[[int, Any], list[int]]:
    def allowed(_: int, tokens: Any) -> list[int]:
        said = tokens[start:].tolist()
        ahead = (path[len(said) :] for path in paths if path[: len(said)] == said)
        return sorted({rest[0] for rest in ahead if rest}) or [end]

    return allowed


def _answers(schema: dict[str, Any]) -> list[str]:
    """Every object that fits the schema, or none if they are too many."""
    choices = {name: _values(each) for name, each in schema.get("properties", {}).items()}
    if not choices or not 0 < prod(map(len, choices.values())) <= _MOST_ANSWERS:
        return []
    rows = product(*choices.values())
    return [json.dumps(dict(zip(choices, row, strict=True)), ensure_ascii=False) for row in rows]


def _values(schema: dict[str, Any]) -> list[Any]:
    if "anyOf" in schema:
        forms = [_values(each) for each in schema["anyOf"]]
        return [value for form in forms for value in form] if all(forms) else []
    by_type: dict[str, list[Any]] = {"boolean": [True, False], "null": [None]}
    return list(schema.get("enum") or by_type.get(str(schema.get("type")), []))
