"""Which targets an event is about. A call also names what it only refers to, such as a VPC."""

import re
from collections.abc import Iterator
from typing import Any

from trueup.aws.cloudtrail.attribution import service_for
from trueup.aws.cloudtrail.records import Record, call_of, service_of
from trueup.aws.services import TYPES, families_of, row_for, terraform_type
from trueup.model.drift.finding import Finding, Kind
from trueup.model.estate.target import TargetKind, kind_of
from trueup.model.estate.workspace import Claim
from trueup.service.events.parse import CloudEvent
from trueup.service.jobs.scheduler import STATE_FILES
from trueup.store.database import Connection
from trueup.store.estate import ownership, targets

_CREATES = ("Create", "Run", "Allocate")
# These create something on a resource that is already there.
_ADDS_TO = re.compile(r"Create(OrUpdate)?Tags$|CreateRoute$")
_TAKES_AWAY = ("Revoke", "Detach", "Delete", "Remove", "Replace", "Modify", "Update", "Put", "Set")
_FAR = 1000


def owners_of(connection: Connection, event: CloudEvent) -> set[str]:
    held = [c for c in ownership.claims_named(connection, event.names) if _is_here(c, event)]
    record = event.record
    subjects = _subjects(held, record) if record else held
    # Another of the subject's own type is only referred to, as a rule's peer group is.
    subject_types = {claim.resource_type for claim in subjects}
    named = [c for c in held if c in subjects or c.resource_type not in subject_types]
    parents_of_new = _given_a_child(connection, named, event, call_of(record)) if record else []
    owners = {claim.target for claim in (*subjects, *parents_of_new)}
    if record is None or call_of(record).startswith(_TAKES_AWAY):
        # A rule or attachment that has gone may be declared in another workspace than its parent.
        parents = {str(claim.resource_id) for claim in subjects} or event.names
        children = targets.children_of(connection, parents)
        owners |= {c.target for c in children if c.account in (None, event.account)}
    return set(map(watched_as, owners))


def watched_as(target: str) -> str:
    """One job scans all the states that have no code."""
    return STATE_FILES if kind_of(target) is TargetKind.STATE_FILE else target


def _given_a_child(
    connection: Connection, held: list[Claim], event: CloudEvent, call: str
) -> list[Claim]:
    """The parents to which a call may have added a child."""
    parents = [
        claim
        for claim in held
        if any(re.match(family.added_by, call) for family in families_of(claim.resource_type))
    ]
    # Sharing a snapshot names the snapshot alone, so any database here may be its parent.
    for name, row in TYPES.items():
        if any(not f.call_names_parent and re.match(f.added_by, call) for f in row.children):
            of_type = targets.claims_where(connection, resource_type=name)
            parents += [claim for claim in of_type if _is_here(claim, event)]
    return parents


def _is_here(claim: Claim, event: CloudEvent) -> bool:
    if claim.arn in event.names:
        return True
    pairs = ((claim.account, event.account), (claim.region, event.region))
    return all(ours == theirs for ours, theirs in pairs if ours and theirs)


def _subjects(held: list[Claim], record: Record) -> list[Claim]:
    call = call_of(record)
    if service_of(record) != "tagging":
        # A bare name may be shared by resources of several services.
        same = [claim for claim in held if _service(claim) == service_of(record)]
        held = same or held
    if call.startswith(_CREATES) and not _ADDS_TO.match(call):
        held = [claim for claim in held if _noun(claim) in call.lower()]
    depths: dict[str, int] = {}
    for depth, name in _texts(record.get("requestParameters")):
        depths[name] = min(depth, depths.get(name, _FAR))

    def distance(claim: Claim) -> tuple[int, int]:
        """`AttachRolePolicy` is about the role, and a rule's own group is named above its peer."""
        place = call.lower().find(_noun(claim))
        depth = min(depths.get(str(name), _FAR) for name in (claim.resource_id, claim.arn))
        return _FAR if place < 0 else place, depth

    nearest = min(map(distance, held), default=(_FAR, _FAR))
    nouns = {claim.resource_id for claim in held if distance(claim) == nearest}
    # Where the call has no noun to go by, as with tags, all that it names may have changed.
    return [claim for claim in held if nearest[0] == _FAR or claim.resource_id in nouns]


def _texts(value: Any, depth: int = 0) -> Iterator[tuple[int, str]]:
    if isinstance(value, str):
        yield depth, value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner, depth + 1)


def _service(claim: Claim) -> str:
    return service_for(Finding("", Kind.CHANGED, "", None, claim.resource_type, "", arn=claim.arn))


def _noun(claim: Claim) -> str:
    row = row_for(terraform_type(claim.resource_type))
    return re.split(r"[:_]", row.cloudformation or row.name)[-1].lower()
