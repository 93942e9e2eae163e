"""Finds a program that does what the runs did. Each part builds on those after it.

`routes` is the way in. `groundwork` gathers what the search may use, and `flow` splits the runs'
writes into steps, loops and branches. `explain` chooses the term for each argument, among those
of `rows` and of `values`. `rows` picks rows and finds conditions, with the tests of `predicates`.
`reads` are the runs' look-ups with their arguments explained, and `code` the pieces that agents
wrote. `costs` ranks what fits. What nothing explains stays open as a decision.
"""
