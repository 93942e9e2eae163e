"""The gate that every tool call passes, and the store that makes each call happen once."""
