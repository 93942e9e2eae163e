"""Tells another service when a run waits or ends, signed as Standard Webhooks lays down."""

import base64
import json
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import httpx
import standardwebhooks

from freeze.errors import DefinitionError
from freeze.journal.records import FINAL, Run
from freeze.journal.store import Store
from freeze.journal.store.served import Place
from freeze.serve.carrier import log
from freeze.values import digest

_SECONDS_TO_ANSWER = 15
_LONGEST_PAUSE = 3600  # between tries of one message
_LONGEST_SILENCE = 30  # between tries of any


class _Retry(NamedTuple):
    due: float = 0
    pause: float = 0.5

    def later(self, longest: float) -> "_Retry":
        pause = min(2 * self.pause, longest)
        return _Retry(time.monotonic() + pause, pause)


class Webhook:
    def __init__(self, url: str, secret: str | None) -> None:
        self._url = _address(url)
        self._signer = standardwebhooks.Webhook(_key(secret))
        self._client = httpx.Client(timeout=_SECONDS_TO_ANSWER)
        self._receiver = _Retry()
        self._retries: dict[Place, _Retry] = {}

    def announce(self, store: Store, graphs: Callable[[], Collection[str]]) -> None:
        """Send what is due. A message is owed until it is taken, even across restarts.

        A fault ends the round, so that a receiver which is down gets one try at a time, however
        much is owed. That message goes to the back, since it may be the one that is at fault.
        """
        if self._receiver.due > time.monotonic():
            return
        owed = store.served.unannounced(graphs())
        self._retries = {stop: self._retries.get(stop, _Retry()) for stop in owed}
        for stop, retry in sorted(self._retries.items(), key=lambda it: it[1].due):
            run = store.runs.having(stop[1]) if retry.due <= time.monotonic() else None
            if run is None or run.status == "running":
                continue
            if fault := self._send(run):
                self._retries[stop] = retry.later(_LONGEST_PAUSE)
                self._receiver = self._receiver.later(_LONGEST_SILENCE)
                log.warning(
                    "The webhook %s for run %s. Messages owed: %d.", fault, run.id, len(owed)
                )
                return
            self._receiver = _Retry()
            store.served.announced(run)
            store.commit()

    def _send(self, run: Run) -> str | None:
        """What went wrong, without the address, which may hold a credential."""
        ended = run.status in (*FINAL, "failed")
        asked = run.question and {"number": run.question.number, "kind": run.question.kind}
        # No inputs or arguments: who may see them is for the API's tokens to say.
        about = {"id": run.id, "key": run.key, "graph": run.graph, "status": run.status}
        body = json.dumps(
            {
                "type": "run.ended" if ended else "run.waiting",
                "timestamp": run.updated_at.isoformat(),
                "data": about | {"question": asked},
            }
        )
        # A run is touched again without news, as when its trace is filed. Only a new try is news.
        is_a_try = not (asked or run.status in FINAL)
        message = f"msg_{digest([about, asked, is_a_try and run.updated_at])[:32]}"
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message, now, body),
        }
        try:
            reply = self._client.post(self._url, content=body, headers=headers)
        except httpx.HTTPError as error:
            return f"gave no answer ({type(error).__name__})"
        return None if reply.is_success else f"answered {reply.status_code}"


def _address(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        if (url := httpx.URL(text)).scheme in ("http", "https") and url.host:
            return url
    raise DefinitionError("Give the webhook's whole address, as in https://example.com/hooks.")


def _key(secret: str | None) -> bytes:
    try:
        key = base64.b64decode((secret or "").strip().removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if len(key) < 24:
        raise DefinitionError(
            "A webhook is signed with FREEZE_WEBHOOK_SECRET: 24 or more random bytes, in base64. "
            'Make one with: export FREEZE_WEBHOOK_SECRET="whsec_$(openssl rand -base64 32)"'
        )
    return key
