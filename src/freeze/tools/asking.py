"""The tool with which an agent or a graph speaks to its user."""

from freeze.errors import DefinitionError
from freeze.tools.tool import Tool, tool


# A write, since a message cannot be unsaid: so nothing moves, drops or repeats one.
@tool(effect="write", retries=0)
def ask_user(message: str) -> str:
    """Send the user a message, wait for their reply, and return it."""
    raise DefinitionError("ask_user works only in a run. List it among the task's tools.")


def is_ask_user(candidate: Tool) -> bool:
    """Whether this is ours, perhaps with other settings, and not a user's tool of that name."""
    return candidate.function is ask_user.function
