"""`python -m freeze` is the `freeze` command."""

from freeze.cli import main

main()
