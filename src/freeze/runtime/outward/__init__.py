"""What a LangGraph server imports. Graphs' folders name this package, so it cannot move."""
