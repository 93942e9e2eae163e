"""Finding the user's `Task` from "refunds.py", "refunds.py:task" or "package.refunds:task"."""

import importlib
import re
import sys
import tokenize
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from freeze.errors import DefinitionError
from freeze.tools.task import Task

TRACES = Path(".freeze", "traces")


@dataclass(frozen=True)
class FoundTask:
    task: Task
    reference: str  # finds it again from the same working folder

    @property
    def name(self) -> str:
        return folder_name(self.reference)

    @property
    def traces(self) -> Path:
        return TRACES / self.name


def folder_name(reference: str) -> str:
    """What the task's folders, of traces and of generated code, are called."""
    source, _, variable = reference.rpartition(":") if ":" in reference else (reference, "", "task")
    stem = Path(source).stem if source.endswith(".py") else source.rpartition(".")[2]
    return re.sub(r"\W", "_", stem if variable == "task" else f"{stem}_{variable}")


def find_task(reference: str) -> FoundTask:
    source, variable = reference, None
    if match := re.fullmatch(r"(.+):(\w+)", reference):
        source, variable = match[1], match[2]
    if source.endswith(".py"):
        source, module = _import_file(Path(source))
    elif Path(source).suffix and Path(source).is_file():
        raise DefinitionError(
            f"Python imports a file only if its name ends in .py, in lower case. Save the code of "
            f"{source} as {Path(source).name.partition('.')[0]}.py."
        )
    else:
        module = _import_module(source)
    tasks = {name: value for name, value in vars(module).items() if isinstance(value, Task)}
    if not tasks:
        raise DefinitionError(f'{source} has no task. Add: task = freeze.Task("...", tools=[...])')
    variable = variable or (next(iter(tasks)) if len(tasks) == 1 else "task")
    if variable not in tasks:
        choices = " or ".join(f"{source}:{name}" for name in tasks)
        raise DefinitionError(f"{source} has no task named {variable!r}. Use {choices}.")
    return FoundTask(tasks[variable], f"{source}:{variable}")


def _import_file(path: Path) -> tuple[str, ModuleType]:
    """The module, with its dotted name if it has one from the working folder, else its path."""
    if not path.is_file():
        raise DefinitionError(f"There is no task file {path}. Check the path.")
    file, here = path.resolve(), Path.cwd()
    parts = file.relative_to(here).with_suffix("").parts if file.is_relative_to(here) else ()
    if parts and all(part.isidentifier() for part in parts):
        return ".".join(parts), _import_module(".".join(parts))
    _search(file.parent)
    return path.as_posix(), _import(file.stem, file)


def _import_module(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise DefinitionError(f"{name!r} is not a task. Give a file, such as refunds.py.")
    _search(Path.cwd())
    file = Path.cwd() / f"{name.replace('.', '/')}.py"
    if not file.is_file():
        return _import(name, None)
    if not (file.parent / "__init__.py").exists():
        _search(file.parent)  # as when Python runs a script, which may import its neighbours
    return _import(name, file)


def _search(folder: Path) -> None:
    # Last, so that a user's email.py does not replace the one that freeze's libraries import.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import(name: str, file: Path | None) -> ModuleType:
    try:
        module = importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise DefinitionError(_why_not(name, file, error)) from error
    if file and Path(getattr(module, "__file__", None) or "").resolve() != file.resolve():
        raise DefinitionError(f"Another Python module is named {name}. Rename {file}.")
    return module


def _why_not(name: str, file: Path | None, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
        return (
            f"Cannot find the task's module {name!r} from {Path.cwd()}. Work in the folder that "
            "holds it, or give the path of its file (to run a graph, with --task)."
        )
    unread = getattr(error, "filename", None) or file
    if isinstance(error, SyntaxError | ValueError) and unread and not _is_source(Path(unread)):
        return (
            f"{unread} is not in UTF-8, which is what Python reads: it may be in UTF-16 or a "
            "Windows code page. Save it as UTF-8."
        )
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
    place = f"{file or name}{lines[-1] if lines else ''}"
    return f"Importing {place} failed with {type(error).__name__}: {error}. Mend it and try again."


def _is_source(file: Path) -> bool:
    try:
        with tokenize.open(file) as text:
            return "\0" not in text.read()
    except (SyntaxError, UnicodeError):
        return False
    except OSError:  # code that is in no file
        return True
