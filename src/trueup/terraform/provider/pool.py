"""Keep a few configured providers running, so that many states share each one.

Starting the AWS provider costs more than reading a small state. `ProviderPool.lease` gives the
process for one configuration, and starts it only if none is running. A process is configured once,
and is never used for another key.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from trueup.terraform.provider.client import ProviderClient, ProviderCrashedError, ProviderError


@dataclass(slots=True, eq=False)
class _Slot:
    users: int = 0
    client: ProviderClient | None = None
    starting: threading.Lock = field(default_factory=threading.Lock)


class ProviderPool:
    """Safe to share between threads, as long as none holds two leases at once."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._changed = threading.Condition()
        self._slots: dict[Hashable, _Slot] = {}  # the least recently leased first
        self._refusals: dict[Hashable, str] = {}
        self._is_closed = False

    @contextmanager
    def lease(self, key: Hashable, start: Callable[[], ProviderClient]) -> Iterator[ProviderClient]:
        """If ProviderCrashedError ends the block, the next lease gets a new process."""
        slot = self._take(key)
        try:
            client = self._started(key, slot, start)
            try:
                yield client
            except ProviderCrashedError:
                _stop(slot, client)
                raise
        finally:
            with self._changed:
                slot.users -= 1
                self._changed.notify_all()

    @property
    def has_room(self) -> bool:
        return len(self._slots) < self._most

    def close(self) -> None:
        """Calls that are under way then fail, and so does every later lease."""
        with self._changed:
            self._is_closed = True
            slots = list(self._slots.values())
            self._changed.notify_all()
        for slot in slots:
            _stop(slot)

    def _take(self, key: Hashable) -> _Slot:
        with self._changed:
            while key not in self._slots and len(self._slots) >= self._most and not self._is_closed:
                idle = next((name for name, slot in self._slots.items() if not slot.users), None)
                if idle is None:
                    self._changed.wait()
                else:
                    _stop(self._slots.pop(idle))
            slot = self._slots.pop(key, None) or _Slot()
            self._slots[key] = slot
            slot.users += 1
            return slot

    def _started(
        self, key: Hashable, slot: _Slot, start: Callable[[], ProviderClient]
    ) -> ProviderClient:
        with slot.starting:
            if self._is_closed:
                raise ProviderError("the scan has ended")
            if key in self._refusals:
                raise ProviderError(self._refusals[key])
            if slot.client is None:
                try:
                    slot.client = start()
                except ProviderError as error:
                    self._refusals[key] = str(error)
                    raise ProviderError(str(error)) from None
            return slot.client


def _stop(slot: _Slot, only: ProviderClient | None = None) -> None:
    with slot.starting:
        if slot.client and only in (None, slot.client):
            slot.client.close()
            slot.client = None
