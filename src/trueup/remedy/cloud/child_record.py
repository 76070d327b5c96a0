"""What `undo` needs for a removed child: its saved copy, who holds its id, and a check after."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from trueup.aws.children.reads import ChildReader
from trueup.aws.children.snapshots import closest, differences, take_snapshots
from trueup.aws.services import FAMILIES
from trueup.diff.mask import mask_value
from trueup.model.drift.decision import Action, Write, WriteState
from trueup.model.drift.finding import Child, Finding
from trueup.model.errors import TrueupError
from trueup.model.remedies.fix import brief
from trueup.ownership.owners import stored_child_claims
from trueup.project import Project
from trueup.sources.cloud import cloud_for
from trueup.sources.registry import source_for
from trueup.sources.state_files.observe import state_readers
from trueup.store.estate import targets
from trueup.store.triage.decisions import writes_of
from trueup.terraform import current_state, find_workspaces

# The whole value of each child that was removed. An older record has only the scan's `value`.
_WHOLE_VALUES = "values"
_MAY_HAVE_RUN = (WriteState.DONE, WriteState.STARTED, WriteState.UNVERIFIED)


def as_record(children: Sequence[Child]) -> dict[str, Any]:
    """Of children that share a key, and so a finding."""
    return asdict(children[0]) | {_WHOLE_VALUES: [child.value for child in children]}


def children_in(record: dict[str, Any]) -> list[Child]:
    child = Child(**{name: value for name, value in record.items() if name != _WHOLE_VALUES})
    return [replace(child, value=value) for value in record.get(_WHOLE_VALUES, [child.value])]


def writes_that_may_have_run(project: Project, finding: Finding) -> list[Write]:
    """The latest first."""
    with project.store.read() as connection:
        made = writes_of(connection, finding.id)
    return [write for write in reversed(made) if write.state in _MAY_HAVE_RUN]


def revert_to_undo(project: Project, finding: Finding) -> Write:
    last = next(iter(writes_that_may_have_run(project, finding)), None)
    if last is None or last.action is not Action.REVERT or not last.removed:
        raise TrueupError(
            f"trueup holds nothing that it removed for {finding.id}; only the revert of an "
            "`attached` finding, or the patch of a stack's resource, can be undone"
        )
    return last


def undo_differences(project: Project, finding: Finding) -> list[str]:
    """How AWS's answer now differs from the one saved before the last removal. Masked."""
    made = writes_that_may_have_run(project, finding)
    record = next((w.removed for w in made if w.action is Action.REVERT and w.removed), None)
    if record is None:
        return ["no copy was kept to compare it with"]
    if finding.child is None:
        return source_for(finding.tool).undo_differences(project, finding, record)
    saved = children_in(record)
    family = FAMILIES[saved[0].family]
    reader = ChildReader(cloud_for(project))
    live = take_snapshots(reader, saved[0], str(finding.account), finding.region)
    found = []
    for child in saved:
        match = closest(family, child.value, live)
        if match is None:
            found.append(f"{saved[0].label} is missing")
            continue
        live.remove(match)
        for name, sides in differences(family, child.value, match.child.value).items():
            if _WHOLE_VALUES in record or sides[0] is not None:
                before, after = mask_value(list(sides), finding.resource_type, (name,))
                found.append(
                    f"{name or child.attribute} was {brief(before)}, and is {brief(after)}"
                )
    return found


def holders_of(project: Project, finding: Finding, ids: Collection[str]) -> list[str]:
    """Resources that name one of the ids: in any target's claims, or anywhere in a nearby state."""
    if not ids:
        return []
    with project.store.read() as connection:
        holders = [f"{c.address} in {c.target}" for c in stored_child_claims(connection, ids)]
        near = {c.target for c in targets.claims_where(connection, account=finding.account or "")}
    for target, read in _state_readers(project):
        if target in near:
            try:
                addresses = list(_naming(read(), ids, finding.resource_id))
            except (TrueupError, OSError, ValueError):
                addresses = ["perhaps an unreadable resource"]
            holders += [f"{address} in {target}" for address in addresses]
    return list(dict.fromkeys(holders))


def _state_readers(project: Project) -> Iterator[tuple[str, Callable[[], bytes]]]:
    for workspace in find_workspaces(project):
        yield workspace.target, partial(current_state, workspace)
    yield from state_readers(project, cloud_for(project)).items()


def _naming(state: bytes, ids: Collection[str], parent: str | None) -> Iterator[str]:
    """The parent and data sources are left out, since a refresh reads their values again."""
    for resource in json.loads(state or b"{}").get("resources", ()):
        instances = [one.get("attributes") or {} for one in resource.get("instances", ())]
        text = json.dumps([values for values in instances if values.get("id") != parent])
        if resource.get("mode") == "managed" and any(name in text for name in ids):
            yield ".".join(filter(None, map(resource.get, ("module", "type", "name"))))
