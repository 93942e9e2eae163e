"""The clock and chance as calls to the host, which a journal or a tape can answer.

Each call names the function that the code entered, so that a part of the code that is run alone
still finds its own readings among those of the whole.
"""

import os
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import Any

from freeze.executor.worker import callers
from freeze.executor.worker.readings import Readings

STEADY = ("monotonic", "perf_counter")
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
# Between two tool calls, this many readings of a kind are each a call. A busy loop adds few more.
_EXACT = 100
_TICK = 1000  # microseconds
_UNDRAWN = ("seed", "getstate", "setstate", "get_state", "set_state")


class Recorded(Readings):
    """While it is `on`, what the code reads comes from the host. A replay does not wait."""

    def __init__(self, ask: Callable[..., Any]) -> None:
        super().__init__()
        self._ask = ask
        self.on = self.replaying = False
        self.on_sleep: Callable[[], object] = lambda: None
        self._waited, self._zone = 0, os.environ.get("TZ")
        self._first_given: dict[tuple[str, int], int] = {}  # how long it had waited by then
        self._uses: Counter[str] = Counter()
        self.refresh()

    def refresh(self) -> None:
        """The next readings are exact again."""
        self._counts: Counter[str] = Counter()
        self._times: dict[str, tuple[int, int]] = {}  # each with the count until which it holds
        self._seeds: dict[str, str] = {}

    def reset(self) -> bool:
        """Forget the last step. False if it has moved a generator, or the time zone."""
        self._waited = self._last = 0
        self._first_given.clear()
        return not (self._uses or self._draws) and os.environ.get("TZ") == self._zone

    def microseconds(self, name: str = "time") -> int:
        by = callers.entered(name) if self.on else None
        if by is None or (name in STEADY and by != name):  # a library's own deadlines
            return super().microseconds()
        self._counts[by] = count = self._counts[by] + 1
        if count > self._times.get(by, (0, 0))[1]:
            self._times[by] = self._read_clock(by), count + (count > _EXACT) * count // 50
        return self._times[by][0]

    def sleep(self, seconds: float) -> None:
        self._times.clear()
        self.on_sleep()
        if self.replaying and seconds >= 0:
            self._waited += round(seconds * 1e6)
        else:
            super().sleep(seconds)

    def urandom(self, size: int) -> bytes:
        by = callers.entered("urandom") if self.on else None
        return super().urandom(size) if by is None else self._draw(by, size)

    def patch_generator(self, module: Any) -> None:
        """Each draw from a module's own generator gets a new seed, until the code gives one.

        One seed for all would not do: a graph divides the draws otherwise than the steps did.
        """
        generator, reseed, own_seed = module.random.__self__, module.seed, False

        def drawing(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(function)
            def draw(*args: Any, **kwargs: Any) -> Any:
                fresh = self.on and not own_seed and self._counts[f"chance {name}"] < _EXACT
                if fresh and callers.entered(name):
                    reseed(int.from_bytes(self._draw(name, 4 if is_numpys else 16)))
                return function(*args, **kwargs)

            return draw

        def seeding(function: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(function)
            def seed(*args: Any, **kwargs: Any) -> Any:
                nonlocal own_seed
                if self.on:
                    own_seed = any(it is not None for it in (*args, *kwargs.values()))
                return function(*args, **kwargs)

            return seed

        is_numpys = module.__name__ != "random"
        for name, member in list(vars(module).items()):
            if name.startswith(("seed", "set")) and name in _UNDRAWN:
                setattr(module, name, seeding(member))
            elif getattr(member, "__self__", None) is generator and name not in _UNDRAWN:
                setattr(module, name, drawing(name, member))

    def _read_clock(self, by: str) -> int:
        moment: datetime = self._ask("clock.now", by=by)
        _take_zone(moment)
        now = (moment - _EPOCH) // _MICROSECOND
        if not self.replaying:
            return now
        # A tape that has run out repeats its last time, and a loop may be waiting for a later one.
        self._waited += _TICK * (self._counts[by] > _EXACT)
        return now + self._waited - self._first_given.setdefault((by, now), self._waited)

    def _draw(self, by: str, size: int) -> bytes:
        from hashlib import shake_256

        self._counts[f"chance {by}"] += 1
        if self._counts[f"chance {by}"] <= _EXACT:
            self._seeds[by] = self._ask("chance.seed", by=by)
        self._uses[seed := self._seeds[by]] += 1
        return shake_256(f"{seed} {self._uses[seed]}".encode()).digest(size)


def _take_zone(moment: datetime) -> None:
    """A time that was read in another zone must give the day that it gave there."""
    offset = int((moment.utcoffset() or timedelta()).total_seconds())
    if time.localtime(moment.timestamp()).tm_gmtoff != offset:
        hours, minutes = divmod(abs(offset) // 60, 60)
        os.environ["TZ"] = f"LOCAL{'-' if offset > 0 else '+'}{hours}:{minutes:02}"
        time.tzset()
