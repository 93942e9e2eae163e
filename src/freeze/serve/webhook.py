"""Tells another service when a run waits or ends, signed as Standard Webhooks lays down."""

import base64
import json
import time
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from urllib.parse import urlsplit

import httpx
import standardwebhooks

from freeze.errors import DefinitionError
from freeze.journal.records import FINAL, Run
from freeze.journal.store import Store
from freeze.serve.carrier import log
from freeze.values import digest

_SECONDS_TO_ANSWER = 15
_LONGEST_PAUSE = 3600


class Webhook:
    def __init__(self, url: str, secret: str | None) -> None:
        if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
            raise DefinitionError("The webhook's address must start with http:// or https://.")
        self._url = url
        self._signer = standardwebhooks.Webhook(_key(secret))
        self._client = httpx.Client(timeout=_SECONDS_TO_ANSWER)
        self._retries: dict[str, tuple[float, float]] = {}  # by run: when, and after what pause

    def announce(self, store: Store, graphs: Callable[[], Collection[str]]) -> None:
        """Send what is due. A message is owed until it is taken, even across restarts."""
        for run_id in store.served.unannounced(graphs()):
            due, pause = self._retries.get(run_id, (0, 0.5))
            run = store.runs.having(run_id) if due <= time.monotonic() else None
            if run is None or run.status == "running":
                continue
            if fault := self._send(run):
                pause = min(2 * pause, _LONGEST_PAUSE)
                self._retries[run_id] = time.monotonic() + pause, pause
                log.warning("The webhook %s. Run %s is sent again in %g s.", fault, run_id, pause)
            else:
                self._retries.pop(run_id, None)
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
        message, now = f"msg_{digest(body)[:32]}", datetime.now(UTC)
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
