"""JSON Schemas and validation, from a function's annotations."""
