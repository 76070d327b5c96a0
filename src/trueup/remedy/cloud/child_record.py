"""The copy of a removed child that a write keeps for `undo`, and the check after that undo."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from trueup.aws.children.reads import ChildReader
from trueup.aws.children.snapshots import closest, differences, take_snapshots
from trueup.aws.services import FAMILIES
from trueup.diff.mask import mask_value
from trueup.model.drift.decision import Action, Write, WriteState
from trueup.model.drift.finding import Child, Finding
from trueup.model.remedies.fix import brief
from trueup.project import Project
from trueup.sources.cloud import cloud_for
from trueup.store.triage.decisions import writes_of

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


def undo_differences(project: Project, finding: Finding) -> list[str]:
    """How AWS's answer now differs from the one saved before the last removal. Masked."""
    made = writes_that_may_have_run(project, finding)
    record = next((w.removed for w in made if w.action is Action.REVERT and w.removed), None)
    if record is None:
        return ["no copy was kept to compare it with"]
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
