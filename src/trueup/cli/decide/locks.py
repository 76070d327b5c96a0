"""trueup lock, pause and resume."""

import signal
import subprocess
import sys
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

from cyclopts import App, Parameter

from trueup.cli.client import Client, connect
from trueup.cli.decide.shared import Folder, Reason, duration, say
from trueup.model.errors import TrueupError
from trueup.model.text import printable
from trueup.store.database import StoreError
from trueup.store.triage import locks
from trueup.store.triage.locks import Lock, LockState, Scope
from trueup.triage import deployment_locks

app = App(name="lock", help="List deployment locks. trueup writes nothing in a locked scope.")

LockId = Annotated[str, Parameter(help="The id that `trueup lock acquire` printed.")]
Ttl = Annotated[str, Parameter(help="How long it lasts if nobody releases it.")]
_TTL = f"{locks.DEFAULT_TTL // timedelta(minutes=1)}m"


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Locked:
    workspace: str | None = None
    """A workspace, as the scan names it."""
    account: str | None = None
    """An AWS account id."""
    resource: str | None = None
    """A resource's ARN, id or address."""


@app.default
def list_live(*, path: Folder = None) -> None:
    with connect(path) as client:
        held = client.query(deployment_locks.list_live)
    say(*[f"{lock.id}  {lock}" for lock in held] or ["No lock is held."])


@app.command
def acquire(
    *,
    locked: Locked | None = None,
    ttl: Ttl = _TTL,
    queued: Annotated[bool, Parameter(help="The deployment has yet to start.")] = False,
    reason: Reason = "",
    path: Folder = None,
) -> None:
    """Take a lock, and print its id."""
    with connect(path) as client:
        state = LockState.QUEUED if queued else LockState.RUNNING
        say(_acquire(client, locked, reason, duration(ttl), state).id)


@app.command
def renew(lock: LockId, /, *, ttl: Ttl = _TTL, path: Folder = None) -> None:
    """Start a lock's time afresh, and mark a queued one as running."""
    with connect(path) as client:
        client.act(deployment_locks.renew, lock, duration(ttl))
    say(f"Lock {lock} is renewed.")


@app.command
def release(lock: LockId, /, *, path: Folder = None) -> None:
    """Release a lock by its id."""
    with connect(path) as client:
        was_held = client.act(deployment_locks.release, lock)
    say(f"Lock {lock} is released." if was_held else f"Lock {lock} was not held.")


@app.command
def run(
    *command: Annotated[str, Parameter(help="The program to run, with its arguments.")],
    locked: Locked | None = None,
    ttl: Ttl = _TTL,
    reason: Reason = "",
    path: Folder = None,
) -> int:
    """Hold a lock while the command after `--` runs, and exit with its code."""
    if not command:
        raise TrueupError("give a command: trueup lock run --workspace NAME -- tofu apply")
    with connect(path) as client:
        lock = _acquire(client, locked, reason, duration(ttl), LockState.RUNNING)
        try:
            return _supervise(client, lock, duration(ttl), command)
        finally:
            try:
                client.act(deployment_locks.release, lock.id)
            except StoreError as error:  # the command's own exit code matters more
                _warn(f"lock {lock.id} was not released, and will expire: {error}")


def pause(
    *,
    reason: Reason,
    ttl: Annotated[str | None, Parameter(help="How long. By default until `resume`.")] = None,
    path: Folder = None,
) -> None:
    """Stop all reverts and tag writes, everywhere. Scans go on."""
    with connect(path) as client:
        lock = client.act(deployment_locks.pause, reason, duration(ttl) if ttl else None)
    say(f"{lock}.")


def resume(*, path: Folder = None) -> None:
    """End a pause."""
    with connect(path) as client:
        was_paused = client.act(deployment_locks.resume)
    say("Writes may go on." if was_paused else "Nothing was paused.")


def _acquire(
    client: Client, locked: Locked | None, reason: str, ttl: timedelta, state: LockState
) -> Lock:
    given = {Scope(scope): name for scope, name in vars(locked or Locked()).items() if name}
    if len(given) != 1:
        raise TrueupError("give one of --workspace, --account and --resource")
    scope, name = given.popitem()
    lock = client.act(deployment_locks.acquire, scope, name, reason, ttl, state)
    if scope is Scope.WORKSPACE and client.query(deployment_locks.names_no_workspace, lock):
        _warn(f"no scanned workspace is named {lock.name}; check the spelling")
    return lock


def _supervise(client: Client, lock: Lock, ttl: timedelta, command: tuple[str, ...]) -> int:
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        raise TrueupError(f"cannot run {command[0]}: {error.strerror}") from None
    # The lock is held until the command has really ended. A terminal sends it Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: child.send_signal(number))
    while True:
        try:
            code = child.wait(ttl.total_seconds() / 3)
            return code if code >= 0 else 128 - code
        except subprocess.TimeoutExpired:
            try:
                client.act(deployment_locks.renew, lock.id, ttl)
            except TrueupError as error:
                _warn(f"the lock could not be renewed: {error}")


def _warn(message: str) -> None:
    print(f"trueup: {printable(message)}", file=sys.stderr)
