"""The same tasks without freeze: LangGraph graphs with one node a call, and a code agent."""
