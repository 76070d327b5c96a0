"""Start programs with `run`, so that none outlives its time-out or a Ctrl-C."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from trueup.model.errors import TrueupError

_POLL_SECONDS = 0.2
_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


class TimedOutError(TrueupError):
    pass


@dataclass(frozen=True, slots=True)
class ProcessResult:
    code: int
    stdout: bytes
    stderr: str


@contextmanager
def stopped_by(event: threading.Event) -> Iterator[None]:
    """Ctrl-C reaches only the main thread; setting the event interrupts this one's programs."""
    token = _stops.set((*_stops.get(), event))
    try:
        yield
    finally:
        _stops.reset(token)


def run(
    command: Sequence[str | Path],
    cwd: Path,
    env: Mapping[str, str],
    deadline: float,
    grace: float = 0,
    inherited: Sequence[int] = (),
) -> ProcessResult:
    """`deadline` is on the monotonic clock. A writer gets `grace` seconds to save its state."""
    # Files, not pipes: a program that outlives a killed trueup can still finish its write.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            child = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
                pass_fds=inherited,
            )
        except FileNotFoundError:
            raise TrueupError(f"`{command[0]}` is not installed, or not on PATH") from None
        waiter = threading.Thread(target=child.wait, daemon=True)
        waiter.start()
        try:
            _wait(waiter, deadline, Path(command[0]).name)
        finally:
            if grace and waiter.is_alive():
                child.send_signal(signal.SIGINT)
                waiter.join(grace)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        out.seek(0)
        err.seek(0)
        return ProcessResult(child.returncode, out.read(), err.read().decode(errors="replace"))


def _wait(waiter: threading.Thread, deadline: float, program: str) -> None:
    while waiter.is_alive():
        if any(stop.is_set() for stop in _stops.get()):
            raise KeyboardInterrupt
        if time.monotonic() > deadline:
            raise TimedOutError(f"`{program}` timed out; raise `timeout` in trueup.yaml")
        waiter.join(_POLL_SECONDS)
