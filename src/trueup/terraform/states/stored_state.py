"""The interface of each backend's reader. Get one from `backends.open_state`."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Protocol

from trueup.ownership.found_states import ListedState, Listing
from trueup.ownership.unread import StateLock


class StoredState(Protocol):
    """Each method that asks the backend raises TrueupError or OSError if it cannot."""

    @property
    def url(self) -> str:
        """Names it to people, and holds no secret."""

    @property
    def container(self) -> str:
        """The bucket or organisation that can be listed for more states, or else its own URL."""
        return self.url

    def read(self) -> bytes:
        """Empty if nothing has been applied yet."""

    def lock(self) -> StateLock | None: ...

    def listing(self, wanted: Sequence["StoredState"]) -> Listing:
        """All that its container holds. `wanted` are those in it that some code is known to use."""
        lock = self.lock()
        state = ListedState(self.url, None, self.read)
        return Listing(self.container, [state], {self.url: lock} if lock else {})


def lock_from(info: str | bytes) -> StateLock:
    """Read the JSON that an engine writes into a lock."""
    with suppress(ValueError, AttributeError):
        told = json.loads(info)
        who = told.get("Who")
        is_for_a_plan = told.get("Operation") == "OperationTypePlan"
        return StateLock(str(who) if who else None, moment(told.get("Created")), is_for_a_plan)
    return StateLock()


def moment(written: Any) -> datetime | None:
    with suppress(TypeError, ValueError):
        parsed = datetime.fromisoformat(written)
        return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    return None
