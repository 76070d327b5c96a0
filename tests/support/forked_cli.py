"""Run `trueup` in a process of its own, forked from one that has already imported it.

The command gets its own environment, folder and streams, as it would from a shell. It is spared the
second or two that imports and AWS's service models take. Tests of start-up, signals and servers
still run `python -m trueup`.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from trueup.cli.app import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.support.preloaded"])
_HOME = os.environ.get("HOME")
_STREAMS = (("stdin", "r"), ("stdout", "w"), ("stderr", "w"))


def run_trueup(arguments, cwd, env, stdin=""):
    if env.get("HOME") != _HOME:  # botocore works out its SSO cache's folder as it is imported
        command = [sys.executable, "-m", "trueup", *arguments]
        return subprocess.run(
            command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True
        )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "stdin").write_text(stdin)
        child = _FORKS.Process(target=_command, args=(arguments, cwd, dict(env), folder))
        child.start()
        child.join()
        said = ((folder / stream).read_text() for stream in ("stdout", "stderr"))
        return subprocess.CompletedProcess(arguments, child.exitcode, *said)


def _command(arguments, cwd, env, folder):
    for descriptor, (name, mode) in enumerate(_STREAMS):
        with (folder / name).open(mode) as file:
            os.dup2(file.fileno(), descriptor)
    sys.stdin = os.fdopen(0, closefd=False)  # multiprocessing has put /dev/null there
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None  # so that TMPDIR is read again
    os.chdir(cwd)
    sys.argv = ["trueup", *arguments]
    try:
        main()
    finally:
        atexit._run_exitfuncs()
