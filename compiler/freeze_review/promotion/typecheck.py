"""Runs mypy over a graph's code, the same way in any project."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from freeze.runtime.folder.manifest import code_files

# What is skipped takes mypy longer than all the rest. A graph's code uses only LangGraph of it, and
# loading the graph checks that wiring anyway.
_SETTINGS = """\
[mypy]
check_untyped_defs = True
follow_imports = silent
ignore_missing_imports = True

[mypy-langgraph.*,langchain_core.*,langsmith.*,litellm.*,opentelemetry.*,rich.*]
follow_imports = skip

[mypy-freeze.adapters.*,freeze.agent.*,freeze.classifier.*,freeze.executor.*,freeze_compiler.*]
follow_imports = skip

[mypy-freeze.batch.*,freeze.inputs.*,freeze.learning.*,freeze.model.lite.*,freeze.testing.*]
follow_imports = skip
"""
_PACKAGE = "graph_to_promote"  # the folder's own name may be no identifier, or that of the task


def type_errors(folder: Path, cache: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        (package := Path(scratch, _PACKAGE)).mkdir()
        (package / "__init__.py").touch()
        for file in code_files(folder):
            shutil.copyfile(file, package / file.name)
        Path(scratch, "mypy.ini").write_text(_SETTINGS, "utf-8")
        options = ["--config-file=mypy.ini", f"--cache-dir={cache.resolve()}", "--no-error-summary"]
        done = subprocess.run(
            [sys.executable, "-P", "-m", "mypy", *options, _PACKAGE],
            cwd=scratch,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    said = (done.stdout + done.stderr).replace(_PACKAGE, str(folder)).splitlines()
    return (said or [f"mypy ended with code {done.returncode}."]) if done.returncode else []
