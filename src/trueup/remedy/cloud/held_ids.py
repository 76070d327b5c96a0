"""Which state holds an id of a child, and would point at nothing once `undo` gave it a new one."""

import json
from collections.abc import Callable, Collection, Iterator
from functools import partial

from trueup.model.drift.finding import Finding
from trueup.model.errors import TrueupError
from trueup.ownership.owners import stored_child_claims
from trueup.project import Project
from trueup.sources.cloud import cloud_for
from trueup.sources.state_files.observe import state_readers
from trueup.store.estate import targets
from trueup.terraform import current_state, find_workspaces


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
    for pattern in project.config.states:
        yield from state_readers(project, cloud_for(project), pattern).items()


def _naming(state: bytes, ids: Collection[str], parent: str | None) -> Iterator[str]:
    """The parent and data sources are left out, since a refresh reads their values again."""
    for resource in json.loads(state or b"{}").get("resources", ()):
        instances = [one.get("attributes") or {} for one in resource.get("instances", ())]
        text = json.dumps([values for values in instances if values.get("id") != parent])
        if resource.get("mode") == "managed" and any(name in text for name in ids):
            yield ".".join(filter(None, map(resource.get, ("module", "type", "name"))))
