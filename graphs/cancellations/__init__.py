"""A graph compiled by freeze. README.md says what it does."""
