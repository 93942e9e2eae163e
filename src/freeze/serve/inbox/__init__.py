"""The pages for people: what waits for them, the runs, and the graphs."""

from freeze.serve.inbox.pages import refusal_page
from freeze.serve.inbox.routes import routes

__all__ = ["refusal_page", "routes"]
