"""Match earlier findings to a plan's resources, following renames. Call `history_of`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from trueup.diff.normalise import has_unknown
from trueup.model.drift.finding import Finding, Kind
from trueup.model.estate.cloud_object import ObjectIndex, may_be_equal, object_of
from trueup.model.estate.workspace import Claim
from trueup.sources.workspaces.drift.declared_digests import DeclaredDigests, digests, is_digest_of
from trueup.terraform.plan.document import Plan, PlannedResource, config_address
from trueup.terraform.plan.sides import declared_values

_ABOUT_CODE = (Kind.DELETED, Kind.UNAPPLIED)
_NAMES = ("name", "bucket", "identifier", "function_name")


@dataclass(frozen=True, slots=True)
class WorkspaceHistory:
    earlier: dict[str, list[Finding]]  # the unresolved findings on each resource
    digests: DeclaredDigests
    renames: dict[str, str]  # new addresses, by the last scan's


def history_of(
    plan: Plan,
    unresolved: Sequence[Finding],
    claims: Sequence[Claim] = (),
    remembered: DeclaredDigests | None = None,
    inherited: Sequence[Finding] = (),
) -> WorkspaceHistory:
    """`claims` and `remembered` are the last scan's. `inherited` come from other targets."""
    remembered = remembered or {}
    addresses: ObjectIndex[str] = ObjectIndex()
    if unresolved or claims or inherited:
        addresses = ObjectIndex((r.cloud_object, r.address) for r in plan.by_address.values())
    known = {*remembered, *(finding.address for finding in unresolved)}
    renames = {
        resource.previous_address: resource.address
        for resource in plan.by_address.values()
        if resource.previous_address and resource.address not in known
    }
    on_objects = [finding for finding in unresolved if finding.kind not in _ABOUT_CODE]
    renames |= _moved_objects([*on_objects, *claims], addresses)
    # What is deleted stays with its code, also while the state has the object at another address.
    if deleted := [finding for finding in unresolved if finding.kind is Kind.DELETED]:
        declared = ObjectIndex((r.cloud_object, r.address) for r in plan.resources if r.declared)
        renames |= _moved_objects(deleted, declared)
    renames |= _renamed_while_gone(plan, unresolved, remembered, renames)
    earlier: dict[str, list[Finding]] = {}
    for finding in (*unresolved, *inherited):
        if address := _address_now(finding, plan, addresses, renames):
            earlier.setdefault(address, []).append(finding)
    return WorkspaceHistory(earlier, renamed(remembered, renames), renames)


def renamed(entries: Mapping[str, str], renames: Mapping[str, str]) -> dict[str, str]:
    staying = {address: entry for address, entry in entries.items() if address not in renames}
    return staying | {new: entries[old] for old, new in renames.items() if old in entries}


def _moved_objects(known: Iterable[Finding | Claim], addresses: ObjectIndex[str]) -> dict[str, str]:
    """Found by their ids, since an applied move or a `state mv` leaves no trace in a plan."""
    renames = {}
    for about in known:
        now_at = addresses.find(object_of(about))
        if about.address and len(now_at) == 1 and now_at[0] != about.address:
            renames[about.address] = now_at[0]
    return renames


def _renamed_while_gone(
    plan: Plan,
    unresolved: Sequence[Finding],
    remembered: DeclaredDigests,
    renames: Mapping[str, str],
) -> dict[str, str]:
    """A deleted resource has no id to go by, so it is known by what its code declares."""
    gone = {finding.address for finding in unresolved if finding.kind is Kind.DELETED}
    gone |= {r.address for r in plan.resources if r.recorded and r.live is None}
    declared = {r.address for r in plan.resources if r.declared is not None}
    lost = sorted((gone & remembered.keys()) - declared - renames.keys(), key=str)
    if not lost:
        return {}
    new = [r for r in plan.resources if r.action == "create" and r.address not in remembered]
    found = {}
    for address in filter(None, lost):
        resource_type = config_address(address).split(".")[-2]
        entry = digests(remembered[address])
        twin = next((r for r in new if r.type == resource_type and _declares(r, entry)), None)
        if twin:
            found[address] = twin.address
            new.remove(twin)
    return found


def _declares(resource: PlannedResource, entry: Mapping[str, str]) -> bool:
    """Whether its code gives the remembered name, or else all of the remembered values."""
    values = declared_values(resource).items()
    now = {name: value for name, value in values if value and not has_unknown(value)}
    compared = [name for name in _NAMES if name in now] or now
    return all(is_digest_of(entry.get(name), now[name]) for name in compared)


def _address_now(
    finding: Finding, plan: Plan, addresses: ObjectIndex[str], renames: Mapping[str, str]
) -> str | None:
    address = renames.get(finding.address or "", finding.address)
    cloud_object = object_of(finding)
    if cloud_object and finding.kind not in _ABOUT_CODE:
        now_at = addresses.find(cloud_object)
        return address if address in now_at else next(iter(now_at), None)
    resource = plan.by_address.get(address or "")
    return address if resource and may_be_equal(resource.account, finding.account) else None
