"""List the states that a project names, each under the name of its target.

Those are the entries of `states`, to which `--states` adds. A command that follows such a scan has
no flag, so each state's target also remembers the pattern that listed it.
"""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from trueup.aws.client import AwsClients
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target
from trueup.ownership.unread import StateLock
from trueup.project import Project
from trueup.store.estate import targets
from trueup.terraform.states.patterns import NamedState, is_local, list_states

TOPIC = "listed by"  # the pattern, and the version of the state that was read
_NOTHING_THERE = "no state is there; mend the pattern, or take it out of `--states` or `states`"


@dataclass(slots=True)
class StateFiles:
    states: dict[str, NamedState] = field(default_factory=dict)  # by target
    patterns: dict[str, str] = field(default_factory=dict)  # the one that listed each target
    locks: dict[str, StateLock] = field(default_factory=dict)
    lock_tables: set[str] = field(default_factory=set)
    failures: dict[str, str] = field(default_factory=dict)  # by the name of a pattern's target


def with_states(project: Project, typed: Iterable[str]) -> Project:
    """The project, with patterns from the command line added to its `states`."""
    here = os.path.relpath(Path.cwd(), project.config.base(project.root))
    added = []
    for pattern in typed:
        if not pattern.strip():
            raise TrueupError("--states needs a path or a URL")
        is_relative = is_local(pattern) and here != "." and not pattern.startswith("~")
        added.append(str(Path(here, pattern)) if is_relative else pattern)
    config = project.config.model_copy(update={"states": (*project.config.states, *added)})
    return replace(project, config=config)


def list_state_files(project: Project, cloud: AwsClients, patterns: Iterable[str]) -> StateFiles:
    listed = StateFiles()
    for pattern in dict.fromkeys(patterns):
        try:
            found = list_states(pattern, project.root, project.config.base(project.root), cloud)
            if not found.states:
                raise TrueupError(_NOTHING_THERE)
        except (TrueupError, OSError) as error:
            listed.failures[Target.state_file(pattern).name] = str(error)
            continue
        if found.lock_table:
            listed.lock_tables.add(found.lock_table)
        for state in found.states:
            name = Target.state_file(state.name).name
            listed.states[name] = state
            listed.patterns[name] = pattern
            if state.name in found.locks:
                listed.locks[name] = found.locks[state.name]
    return listed


def known_patterns(project: Project, names: Collection[str] | None = None) -> list[str]:
    """Those in config, and those that have listed the named targets, or any, in this folder."""
    with project.store.read() as connection:
        remembered = targets.scan_state_by_target(connection, TOPIC)
        known = targets.known(connection, remembered if names is None else names)
    ours = (name for name, target in known.items() if target.root == project.root)
    earlier = (remembered[name]["pattern"] for name in ours if name in remembered)
    return list(dict.fromkeys((*project.config.states, *earlier)))


def state_readers(project: Project, cloud: AwsClients) -> dict[str, Callable[[], bytes]]:
    """By target, a way to read each known state. Raises if any could not be listed."""
    listed = list_state_files(project, cloud, known_patterns(project))
    for name, why in listed.failures.items():
        if why != _NOTHING_THERE:
            raise TrueupError(f"{name} could not be listed: {why}")
    return {name: state.stored.read for name, state in listed.states.items()}
