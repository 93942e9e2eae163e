"""The options that say where an agent's code or a confined node runs, and what it is granted."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from freeze.cli import console
from freeze.cli.options.groups import Command, Group, taking
from freeze.errors import FreezeError, InputError

if TYPE_CHECKING:
    from freeze.executor import Backend

Name = Annotated[
    Literal["local", "container", "e2b", "modal", "blaxel"],
    Option("--executor", help="Where the sandbox is."),
]
Image = Annotated[
    str | None, Option("--image", metavar="NAME", help="The container's or sandbox's image.")
]
Imports = Annotated[
    list[str] | None, Option("--import", metavar="MODULE", help="A module that the code may use.")
]
Read = Annotated[
    list[Path] | None, Option("--read", metavar="FOLDER", help="A folder that the code may read.")
]
Write = Annotated[
    list[Path] | None,
    Option("--write", metavar="FOLDER", help="A folder that the code may read and write."),
]
Memory = Annotated[
    int | None, Option("--memory", metavar="MB", help="The code's memory limit, if not 4096.")
]
Unconfined = Annotated[
    bool, Option("--unconfined", help="Give the code all of your rights on this machine.")
]


_FOR_GRAPHS: Group = {
    "executor": (Name, "local"),
    "image": (Image, None),
    "memory": (Memory, None),
    "unconfined": (Unconfined, False),
}


def for_graphs(command: Command) -> Command:
    """Give a command the options that say where a graph's confined nodes run."""

    def with_options(**given: Any) -> None:
        name, image, memory, unconfined = chosen = [given.pop(each) for each in _FOR_GRAPHS]
        if chosen == [default for _, default in _FOR_GRAPHS.values()]:
            return command(**given)
        from freeze.executor.choice import choosing

        try:
            backend = backend_from(name, image, None, None, memory, unconfined)
        except FreezeError:
            with console.reporting(given.get("as_json", False)):
                raise
        with choosing(backend):
            return command(**given)

    return taking(_FOR_GRAPHS, command, with_options)


def backend_from(
    name: str,
    image: str | None,
    read: list[Path] | None,
    write: list[Path] | None,
    memory: int | None,
    unconfined: bool,
) -> "Backend":
    from freeze.executor import E2B, Blaxel, Container, Local, Modal

    kinds: list[type[Backend]] = [Local, Container, E2B, Modal, Blaxel]
    [kind] = [each for each in kinds if each.__name__.lower() == name]
    settings: dict[str, Any] = {}
    for flag, setting, value in (
        ("--image", "image", image),
        ("--read", "read", read or None),
        ("--write", "write", write or None),
        ("--memory", "memory_mb", memory),
        ("--unconfined", "confinement", "off" if unconfined else None),
    ):
        if value is None:
            continue
        if setting not in {field.name for field in fields(kind)}:
            raise InputError(f"{flag} does not apply to --executor {name}. Leave one of them out.")
        settings[setting] = value
    return kind(**settings)
