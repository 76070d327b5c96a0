"""An organisation's accounts, and threads that limit how many calls work in any one of them.

A scan gives each read to `AccountPool.submit` with its account, and waits on the future.
"""

import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

from trueup.aws.client import AwsClients
from trueup.aws.pagination import listed
from trueup.config.estate import Organization
from trueup.model.estate.workspace import AwsAccess

P = ParamSpec("P")
T = TypeVar("T")
_THREADS = 64


class AccountPool:
    """A task may submit others, and must not wait for them."""

    def __init__(self, per_account: int) -> None:
        self.stopping = threading.Event()
        self._per_account = per_account
        self._pool = ThreadPoolExecutor(_THREADS, "aws")
        self._lock = threading.Lock()
        self._waiting: defaultdict[str, deque[tuple[Future[Any], Callable[[], Any]]]]
        self._waiting = defaultdict(deque)
        self._busy: Counter[str] = Counter()

    def submit(
        self, account: str, task: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            if self.stopping.is_set():
                future.cancel()
                return future
            self._waiting[account].append((future, partial(task, *args, **kwargs)))
            if self._busy[account] < self._per_account:
                self._busy[account] += 1
                self._pool.submit(self._drain, account)
        return future

    def close(self) -> None:
        with self._lock:
            self.stopping.set()
            for waiting in self._waiting.values():
                while waiting:
                    waiting.pop()[0].cancel()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _drain(self, account: str) -> None:
        while True:
            with self._lock:
                if not self._waiting[account]:
                    self._busy[account] -= 1
                    return
                future, task = self._waiting[account].popleft()
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)


def active_accounts(cloud: AwsClients, organization: Organization) -> list[str]:
    client = cloud.client_by(AwsAccess(profile=organization.profile), "organizations")
    if organization.units:
        accounts = [account for unit in organization.units for account in _below(client, unit)]
    else:
        accounts = listed(client, "list_accounts", "Accounts")
    active = {a["Id"] for a in accounts if (a.get("State") or a.get("Status")) == "ACTIVE"}
    return sorted(active - set(organization.exclude))


def _below(client: Any, unit: str) -> Iterator[dict[str, Any]]:
    yield from listed(client, "list_accounts_for_parent", "Accounts", ParentId=unit)
    operation = "list_organizational_units_for_parent"
    for child in listed(client, operation, "OrganizationalUnits", ParentId=unit):
        yield from _below(client, child["Id"])
