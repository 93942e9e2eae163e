"""Text that comes in, as bytes or JSON, and text that goes out, as messages or HTML."""
