"""What a reviewer is shown of a graph. All of it is read from the folder, which is not trusted.

`reading` makes a `Workflow` of the code as it stands, `diff` compares two, and `evidence` sets the
recorded runs beside one. `explanation` says what comes of that, and `page` shows it.
"""
