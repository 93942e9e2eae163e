"""Makes the folders in which freeze keeps real data."""

from pathlib import Path


def make_private(folder: Path) -> None:
    """With its parents. A new .freeze/ among them keeps itself out of git."""
    new = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for home in (each for each in new if each.name == ".freeze"):
        (home / ".gitignore").touch(mode=0o600)
        (home / ".gitignore").write_text("*\n")
