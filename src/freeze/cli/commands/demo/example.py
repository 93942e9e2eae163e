"""The examples that the demo uses, wherever this freeze keeps them."""

import shutil
from pathlib import Path

import freeze
from freeze.errors import FreezeError


def copy_example(name: str, folder: Path) -> None:
    """Put an unused copy of the example into a new or empty folder."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FreezeError(f"{folder} already holds something. Name a new or empty folder.")
    package = Path(freeze.__file__).parent
    in_wheel, in_checkout = package / "examples", package.parent.parent / "examples"
    shutil.copytree(
        (in_wheel if in_wheel.is_dir() else in_checkout) / name,
        folder,
        ignore=shutil.ignore_patterns(".*", "__pycache__", "graphs", "ledger.db*"),
        copy_function=shutil.copyfile,
        dirs_exist_ok=True,
    )
