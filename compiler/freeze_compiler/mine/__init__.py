"""Finds the tasks in another agent's logs, and how much of each would freeze.

`toolbox` works out the tools from their calls. `grouping` sorts the runs by the `outlines` of their
requests and by those tools, and `tasks` makes a task of each group, which `naming` names. A task's
`source` is its file, and `yields` compiles some of its runs and replays the rest.
"""
