"""Builds the image for the container tests from this very Python, with no registry.

Run it once: python tests/executor/image.py
"""

import re
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path

IMAGE = f"localhost/freeze-tests:{sys.version.split()[0]}"
UNNEEDED = re.compile(
    r"/(site-packages|test|idlelib|tkinter|ensurepip|config-[^/]*)$|\.opt-\d\.pyc$"
)


def libraries(binaries):
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    return sorted(set(re.findall(r"(/\S+) \(0x", listing)))


def build():
    python = Path(sys.executable).resolve()
    library = Path(sysconfig.get_path("stdlib"))
    files = [python, *libraries([python, *library.glob("lib-dynload/*.so")])]
    command = ["podman", "import", "--quiet", "--change", f"ENV PATH={python.parent}", "-", IMAGE]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE) as podman,
        tarfile.open(fileobj=podman.stdin, mode="w|", dereference=True) as root,
    ):
        for file in files:
            root.add(file)
        root.add(python, python.with_name("python3"))
        root.add(library, filter=lambda entry: None if UNNEEDED.search(entry.name) else entry)
    return podman.returncode


if __name__ == "__main__":
    sys.exit(build())
