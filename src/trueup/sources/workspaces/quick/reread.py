"""Have the provider itself read the resources that no bulk call shows, so that none needs a plan.

While the code and the state are as they were, a resource whose live values and children are too
would plan as it did. `reread` tells those from the ones that a plan has to look at.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from trueup.aws.children.reads import ParentsWithChild
from trueup.aws.rows.children import ChildFamily
from trueup.aws.services import FAMILIES
from trueup.model.estate.workspace import Claim, Workspace
from trueup.ownership.owners import stored_child_claims
from trueup.sources.children.candidates import read_by_place
from trueup.sources.source import ScanInputs
from trueup.sources.workspaces.planning.scan_state import BASELINE_TOPIC
from trueup.sources.workspaces.quick.readings import values_digest
from trueup.sources.workspaces.refresh.places import AWS, OpenedState
from trueup.sources.workspaces.refresh.reader import StateReader
from trueup.store.drift import findings
from trueup.store.estate import targets


class Reread(NamedTuple):
    values: dict[str, int]  # by address, the digest of each resource that the provider has read
    with_other_children: set[str]


def reread(
    scan: ScanInputs,
    reader: StateReader,
    workspace: Workspace,
    opened: OpenedState,
    addresses: Collection[str],
    with_children: Collection[str],
) -> Reread:
    """Only the code knows how another provider than AWS's is set up, so those are left to plans."""
    instances = opened.document.instances
    wanted = [a for a in addresses if a in instances and instances[a].source == AWS]
    read = reader.read(opened, wanted, workspace).read
    values = {a: values_digest(instances[a].type, found.live) for a, found in read.items()}
    parents = [c for c in opened.held.claims if c.address in read and c.address in with_children]
    return Reread(values, set(_with_other_children(scan, workspace.target, opened, parents)))


def _with_other_children(
    scan: ScanInputs, target: str, opened: OpenedState, parents: list[Claim]
) -> Iterator[str]:
    """The parents on which the undeclared children are not those that have findings."""
    if not parents:
        return
    names = {name for parent in parents for name in (parent.resource_id, parent.arn) if name}
    with scan.project.store.read() as connection:
        declared = stored_child_claims(connection, names)
        unresolved = findings.unresolved(connection, [target])
        baseline = targets.load_scan_state(connection, target, BASELINE_TOPIC) or {}
    declared += [*opened.held.children, *opened.held.inline]
    read = read_by_place(
        scan.children, parents, declared, _is_unwatched, ParentsWithChild(baseline)
    )
    live = {(parent.address, c.family, c.key): c.value for parent, c in read.found}
    addresses = {parent.address for parent in parents}
    reported = {
        (str(finding.address), child.family, child.key): child.value
        for finding in unresolved
        if (child := finding.child) and finding.address in addresses
        if child.family in FAMILIES and _is_unwatched(None, FAMILIES[child.family])
    }
    yield from (
        key[0] for key in live.keys() | reported.keys() if live.get(key) != reported.get(key)
    )
    yield from (address for reasons in read.unread.values() for address in reasons)


def _is_unwatched(parent: Claim | None, family: ChildFamily) -> bool:
    return not (family.in_bulk_read or family.shown_in)
