"""Run each command with `with_flags`, which lets only known flags through from `TF_CLI_ARGS`."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from trueup.model.errors import TrueupError

PREFIX = "TF_CLI_ARGS"
_WITH_SUBCOMMANDS = ("state", "workspace", "providers")
# OpenTofu takes variables on every command, for backends and encryption.
_VARIABLES = ("var", "var-file")
# The flags that each command is given. One that is listed only for another command is dropped.
_PASSED = {
    "plan": ("parallelism", "lock-timeout"),
    "apply": ("parallelism", "lock-timeout"),
    "init": (
        *("backend-config", "plugin-dir", "lockfile"),
        *("upgrade", "reconfigure", "ignore-remote-version"),
    ),
}
# trueup itself decides about locks, prompts and output.
_DROPPED = (
    *("lock", "input", "auto-approve", "out", "json", "detailed-exitcode", "no-color"),
    *("compact-warnings", "consolidate-warnings", "consolidate-errors", "concise"),
    *("show-sensitive", "deprecation"),
)
_ON_BY_DEFAULT = ("refresh", "backend", "get")
_TRUE = ("1", "t", "T", "true", "True", "TRUE")
_WITH_VALUE = (
    *_VARIABLES,
    *("parallelism", "lock-timeout", "backend-config", "plugin-dir", "lockfile"),
    *("out", "deprecation"),
)
_KNOWN = frozenset({*_VARIABLES, *_DROPPED}.union(*_PASSED.values()))
_FLAG = re.compile(r"--?([a-z][a-z-]*)(?:=(.*))?", re.DOTALL)


def with_flags(
    env: Mapping[str, str], arguments: Sequence[str], own: Sequence[str] = ()
) -> dict[str, str]:
    """The environment for one command, with the user's known flags and then trueup's own.

    The flags are quoted afresh, so the engine cannot read them in another way than trueup did.
    """
    flags = [*known_flags(env, arguments), *own]
    others = {name: value for name, value in env.items() if not name.startswith(PREFIX)}
    return others | {_variable(arguments): shlex.join(flags)}


def known_flags(env: Mapping[str, str], arguments: Sequence[str]) -> list[str]:
    """The user's flags that a command gets. Raises on any that is not known to be harmless."""
    passed = (*_VARIABLES, *_PASSED.get(arguments[0], ()))
    found = []
    for variable in (_variable(arguments), PREFIX):
        for name, value in _flags(variable, env.get(variable, "")):
            if name in _ON_BY_DEFAULT and value in (None, *_TRUE):
                continue
            if name not in _KNOWN:
                raise _refusal(variable, f"-{name}")
            if name in passed:
                found.append(f"-{name}" if value is None else f"-{name}={value}")
    return found


def plan_variables(env: Mapping[str, str]) -> list[str]:
    """The variables that the user gives to `plan` alone, as flags."""
    flags = known_flags({PREFIX: env.get(f"{PREFIX}_plan", "")}, ["plan"])
    return [flag for flag in flags if flag.startswith("-var")]


def _variable(arguments: Sequence[str]) -> str:
    words = 2 if arguments[0] in _WITH_SUBCOMMANDS else 1
    return "_".join((PREFIX, *arguments[:words]))


def _flags(variable: str, written: str) -> Iterator[tuple[str, str | None]]:
    try:
        words = iter(shlex.split(written))
    except ValueError:
        raise TrueupError(f"{variable} has a quote or an escape that does not end") from None
    for word in words:
        flag = _FLAG.fullmatch(word)
        if not flag:
            raise _refusal(variable, "a word that is no flag")
        name, value = flag.groups()
        if value is None and name in _WITH_VALUE:
            value = next(words, None)
            if value is None:
                raise TrueupError(f"{variable} gives no value for -{name}")
        yield name, value


def _refusal(variable: str, what: str) -> TrueupError:
    return TrueupError(
        f"{variable} holds {what}, which trueup does not pass on: some flags write, and with "
        "others a plan would miss drift. Take it out, or empty the variable in the workspace's "
        "`env` in trueup.yaml"
    )
