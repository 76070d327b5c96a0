"""Where commands print: `emit` writes results to stdout, and `say` and `progress` to stderr."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from trueup.model.text import join_truncated, printable
from trueup.report.terminal import Terminal
from trueup.sources.options import Progress


def terminal() -> Terminal:
    console = Console()
    return Terminal(console.is_terminal and not console.no_color, max(console.width, 100))


def emit(text: str) -> None:
    """Always UTF-8, whatever the locale, since files and other programs read it."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def working(doing: str) -> Iterator[None]:
    """A spinner on a terminal for as long as the block runs; in a log, one line."""
    console = Console(stderr=True)
    if not console.is_terminal:
        say(doing)
    with console.status(Text(printable(doing))):
        yield


@contextmanager
def progress() -> Iterator[Progress]:
    """One live line on a terminal; in a log, one line for each finished target."""
    console, lock = Console(stderr=True), threading.Lock()
    steps: dict[str, str | None] = {}
    queued: set[str] = set()
    with console.status("Looking for workspaces") as status:

        def update(target: str, step: str | None) -> None:
            with lock:
                steps[target] = step
                if step == "waiting":
                    queued.add(target)
                    return
                count = f"[{sum(steps[name] is None for name in queued)}/{len(queued)}]"
                busy = [f"{name}: {s}" for name, s in steps.items() if s not in (None, "waiting")]
                if console.is_terminal:
                    status.update(Text(printable(f"{count} {join_truncated(busy)}"), no_wrap=True))
                elif step is None and target in queued:
                    say(f"{count} {target}")

        yield update
