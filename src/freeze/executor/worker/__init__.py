"""The far side of the protocol, which needs only the standard library and imports little of that.

`supervisor` is the first process. It forks the one that runs `steps`, which puts itself under
`confinement` and forks a `spare` before each step. A confined graph's nodes run in `graphs`, and
need no new spare while they leave no `marks`.
"""
