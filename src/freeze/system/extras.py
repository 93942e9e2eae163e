"""Imports a package that only one of freeze's extras installs."""

import json
import shlex
from importlib import import_module
from typing import Any

from freeze.errors import DefinitionError

DISTRIBUTION = "freeze-agents"


def require(extra: str, purpose: str, module: str | None = None) -> Any:
    """The `module`, or the package that the extra is named after."""
    try:
        return import_module(module or extra)
    except ImportError as error:
        needed = f"{purpose} needs freeze's {extra} extra ({error})."
        raise DefinitionError(f"{needed} Run: {install_command(extra)}") from None


def install_command(extra: str) -> str:
    """It takes freeze from wherever this copy came, so it works in any folder."""
    from importlib import metadata
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    wanted = [f"{DISTRIBUTION}[{extra}]"]
    if origin.get("dir_info", {}).get("editable"):
        wanted = ["-e", f"{url2pathname(urlsplit(origin['url']).path)}[{extra}]"]
    elif vcs := origin.get("vcs_info"):
        wanted[0] += f" @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    elif origin:
        wanted[0] += f" @ {origin['url']}"
    return f"pip install {shlex.join(wanted)}"
