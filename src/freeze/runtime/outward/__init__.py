"""A loaded graph as LangGraph's users meet it: invoked, streamed, nested or served."""
