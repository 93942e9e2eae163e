"""Images are `bytes` that begin as a PNG, JPEG, GIF or WebP file does, wherever in a value."""

import base64
import re
from typing import Any

_SIGNATURES = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)",
    re.DOTALL,
)


def among(value: Any) -> list[bytes]:
    if isinstance(value, dict | list | tuple):
        members = dict.values(value) if isinstance(value, dict) else value
        return [image for member in members for image in among(member)]
    return [value] if _format(value) else []


def labelled(value: Any) -> Any:
    """The value with a few words in each image's place, to be shown as text."""
    if not among(value):
        return value
    if isinstance(value, dict):
        return {key: labelled(member) for key, member in dict.items(value)}
    if isinstance(value, list | tuple):
        return type(value)(map(labelled, value))
    return f"<a {_format(value)} image of {len(value):,} bytes>"


def as_part(image: bytes) -> dict[str, Any]:
    """A part of a message, in the form that OpenAI set and litellm takes for every provider."""
    url = f"data:image/{_format(image)};base64,{base64.b64encode(image).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _format(value: Any) -> str | None:
    found = _SIGNATURES.match(value) if isinstance(value, bytes) else None
    return found.lastgroup if found else None
