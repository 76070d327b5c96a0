"""A limit on the rate of calls, for those that trueup makes and those that it answers.

Call `wait` before each outgoing call, or `allow` for each incoming one. Any thread may.
"""

import math
import threading
import time
from collections.abc import Callable
from typing import cast

from pyrate_limiter import Rate, RateItem, StateBucket

_SCALE = 1000  # a Rate takes whole numbers, and a limit may be a fraction of a call a second


class RateLimiter:
    """Lets `burst` calls through at once, by default one second's worth, and paces the rest."""

    def __init__(
        self,
        per_second: float,
        burst: float | None = None,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        at_once = max(1, int(burst or per_second))
        # The library's own Limiter starts a thread, and a server has one of these for each address.
        self._bucket = StateBucket([Rate(math.ceil(per_second * _SCALE), 1000 * _SCALE, at_once)])
        self._sleep = sleep
        self._lock = threading.Lock()

    def wait(self, **_: object) -> None:
        """Block until a call may start. It ignores keywords, so that it can be a botocore hook."""
        with self._lock:
            call = _call_now()
            asked_at = call.timestamp
            while not self._bucket.put(call):
                call.timestamp += cast(int, self._bucket.waiting(call))
        if call.timestamp > asked_at:
            self._sleep((call.timestamp - asked_at) / 1000)

    def allow(self) -> bool:
        """Count a call if it may start now. A refused call uses up nothing."""
        with self._lock:
            return bool(self._bucket.put(_call_now()))


def _call_now() -> RateItem:
    return RateItem("call", int(time.monotonic() * 1000))
