"""The function that an instance of a user's subclass of `Tool` stands for."""

import functools
import re
from collections.abc import Callable
from typing import Any

from freeze.errors import DefinitionError


def function_of(instance: Any) -> Callable[..., Any]:
    kind = type(instance)
    if not callable(run := getattr(instance, "run", None)):
        raise DefinitionError(f"The tool {kind.__name__} needs a method run(self, ...). Add it.")
    given = vars(instance).get("name", kind.name)
    snake_case = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", kind.__name__)
    function: Any = functools.update_wrapper(functools.partial(run), run)
    function.__name__ = given if isinstance(given, str) else snake_case.lower()
    function.__doc__ = kind.__doc__ or run.__doc__
    return function  # type: ignore[no-any-return]
