"""The program that Terragrunt runs as its engine while it prepares a unit for trueup.

It notes how `init` and `plan` were called and runs neither. A dependency's `output` goes to the
real engine, and the outputs' names are noted. It runs as a script, so it imports only the
standard library.
"""

import json
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

LOCK_FILE = ".terraform.lock.hcl"
LOCK_SET_ASIDE = ".trueup.lock.hcl"
_INIT_ARGUMENTS = ".trueup-init.json"
# The flags of a dependency's init that say where things are. Others may move its state.
_READING_FLAGS = ("backend-config", "backend", "get", "plugin-dir", "var", "var-file")
_STATE = "terraform.tfstate"


def link_state(folder: Path, download: Path, homes: list[Path]) -> None:
    """With no backend, a unit's state lives in the user's own cache folder, or beside its file."""
    inside = folder.relative_to(download) if folder.is_relative_to(download) else None
    candidates = (home / ".terragrunt-cache" / inside / _STATE for home in homes if inside)
    if state := next((file for file in candidates if file.is_file()), None):
        (folder / _STATE).unlink(missing_ok=True)
        (folder / _STATE).symlink_to(state)


def _move(source: str, target: str) -> None:
    if Path(source).exists():
        Path(source).replace(target)


def flag_values(arguments: list[str], flag: str) -> list[str]:
    """The values of `-flag=value` and `-flag value`."""
    found = []
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = argument.partition("=")
        if name in (f"-{flag}", f"--{flag}"):
            found.append(value if equals else following)
    return found


def main(settings_file: str, *arguments: str) -> int:
    settings = json.loads(Path(settings_file).read_bytes())
    engine, noted = settings["engine"], Path(_INIT_ARGUMENTS)
    command = arguments[0] if arguments else ""
    init = json.loads(noted.read_bytes()) if noted.exists() else ["init"]
    if command == "init":
        # Terragrunt would copy a lock file that it finds here into the user's tree.
        _move(LOCK_FILE, LOCK_SET_ASIDE)
        noted.write_text(json.dumps(arguments))
        return 0
    if command == "plan":
        call = {"cwd": str(Path.cwd()), "env": dict(os.environ), "init": init, "plan": arguments}
        Path(settings["record"]).write_text(json.dumps(call))
        return 0
    if command != "output":
        return subprocess.call([engine, *arguments]) if "version" in command else 1
    link_state(Path.cwd(), Path(settings["download"]), [Path(p) for p in settings["homes"]])
    _move(LOCK_SET_ASIDE, LOCK_FILE)
    try:
        env = {name: v for name, v in os.environ.items() if not name.startswith("TF_CLI_ARGS")}
        given = [*shlex.split(os.environ.get("TF_CLI_ARGS_init", "")), *init]  # noqa: SIM112
        flags = [f"-{flag}={v}" for flag in _READING_FLAGS for v in flag_values(given, flag)]
        if failed := subprocess.call([engine, "init", *flags], stdout=2, env=env):
            return failed
        answer = subprocess.run([engine, *arguments], env=env, stdout=subprocess.PIPE, check=False)
        with suppress(ValueError), Path(settings["outputs"]).open("a") as names:
            names.write(" ".join(json.loads(answer.stdout)) + "\n")
        sys.stdout.buffer.write(answer.stdout)
        return answer.returncode
    finally:
        _move(LOCK_FILE, LOCK_SET_ASIDE)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
