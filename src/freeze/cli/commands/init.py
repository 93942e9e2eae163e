"""`freeze init`."""

import importlib.resources
import importlib.util
import keyword
from pathlib import Path
from typing import Annotated

import typer

from freeze.cli import console
from freeze.errors import InputError


def init(
    name: Annotated[
        str, typer.Argument(help="The task's name, which its file and its graph take.")
    ] = "task",
) -> None:
    """Write a task's starting file, NAME.py. Nothing is overwritten."""
    template = importlib.resources.files("freeze.cli") / "templates" / "task.py.txt"
    file = write_task(name, template.read_bytes())
    console.say(f"Wrote {file}, with a small task to try or to replace.")
    explore = console.command("explore", file, "--input", "part=nuts", "--model", "MODEL")
    console.note(f"Next: {explore}")


def write_task(name: str, source: bytes, how: str = "") -> Path:
    """A new file that Python can import by this name. `how` says how to give another."""
    module = name.removesuffix(".py")
    file = Path(f"{module}.py")
    if not module.isidentifier() or keyword.iskeyword(module):
        raise InputError(
            f"Python cannot import a task named {name!r}. Give a name such as late_fees, "
            "in the folder where you want the file."
        )
    if not file.exists() and _is_installed(module):
        raise InputError(f"Another Python module is named {module}. Choose another name{how}.")
    try:
        with file.open("xb") as new:
            new.write(source)
    except FileExistsError:
        raise InputError(f"{file} exists already. Choose another name{how}.") from None
    return file


def _is_installed(module: str) -> bool:
    """A bare folder of that name does not count, since the file comes before it."""
    try:
        spec = importlib.util.find_spec(module)
    except ValueError:  # __main__
        return True
    return bool(spec and spec.origin)
