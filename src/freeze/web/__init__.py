"""What the review page and the inbox share: one look, and how values, code and runs are shown.

`look` renders a package's templates. `templates/parts.html` has the macros.
"""
