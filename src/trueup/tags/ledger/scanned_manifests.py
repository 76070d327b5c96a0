"""`scanned_manifests` builds a tag manifest for each target from what scans have stored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from trueup.aws.tags.tag_calls import arn_for
from trueup.model.drift.finding import Finding, Tool
from trueup.model.drift.scan import CoverageStatus
from trueup.model.estate.tags import TagManifest, TagOwnership, TagResource, parse_arn
from trueup.model.estate.target import Target, TargetKind, kind_of
from trueup.model.estate.workspace import Claim
from trueup.ownership.owners import stored_object_claims
from trueup.store.database import Connection, Store
from trueup.store.estate import ownership, targets
from trueup.store.tags.records import MANIFEST_JSON, TOPIC

_STACKS = (TargetKind.STACK, TargetKind.STACK_LIST)
_NO_CODE = "a state holds it, but no scan has read that state's code"


def scan_version(store: Store) -> object:
    """Differs after any scan."""
    with store.read() as connection:
        return {name: target.scanned_at for name, target in targets.known(connection).items()}


def scanned_manifests(store: Store) -> list[TagManifest]:
    with store.read() as connection:
        known = targets.known(connection)
        claims = defaultdict(list)
        for claim in targets.claims_where(connection):
            claims[claim.target].append(claim)
        managed = [_managed(connection, name, t, claims[name]) for name, t in known.items()]
        unmanaged = _still_unmanaged(connection)
    return [*filter(None, managed), *_unmanaged(unmanaged, known, claims)]


def _still_unmanaged(connection: Connection) -> list[Finding]:
    """A later scan of one workspace may have found a holder while the finding stayed open."""
    standing = ownership.unmanaged(connection)
    names = {f.id: [name for name in (f.resource_id, f.arn) if name] for f in standing}
    owners = stored_object_claims(connection, {name for each in names.values() for name in each})
    return [f for f in standing if not owners.of(f.resource_type, names[f.id], f.account, f.region)]


def _managed(
    connection: Connection, name: str, target: targets.TargetRecord, claims: Sequence[Claim]
) -> TagManifest | None:
    body = targets.load_scan_state(connection, name, TOPIC)
    if body is None:
        unknown = None if kind_of(name) in _STACKS else _NO_CODE
        subjects = (_subject(claim, name, claim.address) for claim in claims)
        resources = tuple(TagOwnership(s, unknown=unknown) for s in subjects if s)
        known_at = target.complete_at or target.scanned_at
        return (
            TagManifest(name, target.tool, known_at, resources, remote_state=True)
            if resources
            else None
        )
    manifest = MANIFEST_JSON.validate_python(body)
    accounts = {claim.address: claim.account for claim in claims}
    placed = (
        replace(o, resource=replace(o.resource, account=account))
        for o in manifest.resources
        if (account := o.resource.account or accounts.get(o.resource.address or ""))
    )
    # A worker on another machine has no code to compare, and goes by age alone.
    sources = manifest.sources if target.root.is_dir() else {}
    return replace(manifest, resources=tuple(placed), sources=sources)


def _unmanaged(
    unmanaged: Sequence[Finding],
    known: Mapping[str, targets.TargetRecord],
    claims: Mapping[str, Sequence[Claim]],
) -> Iterator[TagManifest]:
    seen: dict[tuple[str, datetime], list[TagOwnership]] = defaultdict(list)
    unread = list(_unread_owners(known, claims))
    for finding in unmanaged:
        subject = _subject(finding, None, None)
        target = known.get(finding.workspace)
        if not (subject and target and finding.last_seen):
            continue
        doubts = (name for name, accounts in unread if not accounts or subject.account in accounts)
        doubt = next(doubts, None)
        subject = replace(
            subject,
            owner=finding.owner,
            creator=finding.actor.name if finding.actor else None,
            is_owner_a_tag=finding.owner in [value.strip() for value in finding.tags.values()],
        )
        unknown = doubt and f"{doubt} could not be read, and may hold it"
        if finding.signs:
            unknown = f"other code may own it, going by {finding.signs[0]}"
        # One that later listings could not confirm says nothing, and must not call for rescans.
        if finding.last_seen >= target.scanned_at:
            seen[finding.workspace, finding.last_seen].append(
                TagOwnership(subject, unknown=unknown)
            )
    for (name, at), resources in seen.items():
        yield TagManifest(name, Tool.INVENTORY, at, tuple(resources))


def _unread_owners(
    known: Mapping[str, targets.TargetRecord], claims: Mapping[str, Sequence[Claim]]
) -> Iterator[tuple[str, set[str]]]:
    """States and stacks whose scan failed, with their accounts. No account means any."""
    for name, target in known.items():
        if target.coverage.status is not CoverageStatus.FAILED:
            continue
        owner = Target.parse(name)
        if owner.kind in _STACKS:
            yield name, {owner.account}
        elif not owner.is_about_an_account:
            yield name, {claim.account for claim in claims.get(name, ()) if claim.account}


def _subject(
    item: Claim | Finding, workspace: str | None, address: str | None
) -> TagResource | None:
    text = arn_for(item.resource_type, item.arn, item.resource_id, item.account, item.region)
    arn = parse_arn(text or "")
    account = arn and (arn.account or item.account)
    if not (text and arn and account) or account == "aws" or arn.service == "cloudformation":
        return None
    region = arn.region or item.region
    return TagResource(
        text, account, region, item.resource_type, item.resource_id, workspace, address
    )
