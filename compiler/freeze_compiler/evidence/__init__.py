"""What the compiler learns from: the runs, the task's wording and the tools' descriptions."""
