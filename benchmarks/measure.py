"""What one command costs, and tables of the results."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

TRUEUP = (sys.executable, "-m", "trueup")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float  # the peak, over all of its processes, of the memory that is their own
    stdout: str


def measure(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began, peak, looks = time.monotonic(), 0, 0
        child = psutil.Popen(command, cwd=cwd, env=env, stdout=out, stderr=err)
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            if looks % 10 == 0:
                peak = max(peak, _memory(child))
            looks += 1
            time.sleep(0.01)
        wall, usage = time.monotonic() - began, ended[2]
        out.seek(0)
        err.seek(0)
        if not (printed := out.read()):
            raise subprocess.SubprocessError(f"{command} printed nothing: {err.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, peak / 2**20, printed)


def _memory(top: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in (top, *top.children(recursive=True)):
            with suppress(psutil.Error):
                held = process.memory_info()
                total += held.rss - getattr(held, "shared", 0)
    return total


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for cells in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
