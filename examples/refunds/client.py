"""Requests to the payment service."""

import json
import os
from contextlib import closing
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any
from urllib.parse import quote

from payments import Books, Service

import freeze


@cache
def port() -> int:
    """That of the service named by PAYMENTS_PORT, or else of one started in this process."""
    return int(os.environ.get("PAYMENTS_PORT") or Service(Books()).in_background().server_port)


def request(method: str, *path: str, body: object = None, key: str | None = None) -> Any:
    with closing(HTTPConnection("127.0.0.1", port(), timeout=10)) as service:
        service.request(
            method,
            "".join(f"/{quote(part, safe='')}" for part in path),
            body=None if body is None else json.dumps(body),
            headers={"Idempotency-Key": key} if key else {},
        )
        response = service.getresponse()
        answer = json.load(response)
    if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise ConnectionError(answer)  # the service may have acted before it broke
    if response.status != HTTPStatus.OK:
        raise freeze.Refused(answer)
    return answer
