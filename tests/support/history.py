"""Made-up scans, recorded as real ones are, for tests and benchmarks that need a past."""

from dataclasses import replace
from datetime import timedelta

from trueup.model.clock import now
from trueup.model.drift.finding import Category, Change, Finding, Kind, Severity, Tool, finding_id
from trueup.model.drift.proof import Proof, Reading, Seen
from trueup.model.drift.scan import Coverage, CoverageStatus, ManagedShare
from trueup.model.estate.cloud_object import object_of
from trueup.model.estate.workspace import Claim
from trueup.ownership.claims import Claims
from trueup.ownership.owners import Holdings, save_claims
from trueup.scan.record import record
from trueup.sources.observation import Observation
from trueup.store.drift import findings

ACCOUNT, REGION = "123456789012", "eu-west-1"
INVENTORIES = (f"inventory:{ACCOUNT}/{REGION}", f"inventory:{ACCOUNT}/global")


def drift(name, workspace="app", **fields):
    about = Finding(
        finding_id(workspace, name),
        Kind.CHANGED,
        workspace,
        f"aws_instance.{name}",
        "aws_instance",
        'instance_type: "t3.micro" → "t3.large"',
        (Change("instance_type", "t3.micro", "t3.micro", "t3.large"),),
        resource_id=f"i-{name}",
        account=ACCOUNT,
        region=REGION,
        category=Category.COST,
    )
    return replace(about, **fields)


def exposure(name, workspace="app", **fields):
    grade = {"severity": Severity.CRITICAL, "category": Category.NETWORK}
    return drift(name, workspace, **grade | fields)


def stray(name, **fields):
    where = {"kind": Kind.UNMANAGED, "address": None, "changes": (), "tool": Tool.INVENTORY}
    return drift(name, INVENTORIES[0], **where | fields)


def checked(target, **fields):
    if target in INVENTORIES:
        fields = {"shares": [ManagedShare(ACCOUNT, "aws_instance", 9, 1)]} | fields
        return Observation(Coverage(target, CoverageStatus.CHECKED), Tool.INVENTORY, **fields)
    return Observation(Coverage(target, CoverageStatus.CHECKED), Tool.TOFU, **fields)


def _holdings(observation):
    target = observation.coverage.target
    if target in INVENTORIES or observation.coverage.status is not CoverageStatus.CHECKED:
        return Holdings()
    arn = f"arn:aws:ec2:{REGION}:{ACCOUNT}:instance/i-{target}"
    claim = Claim(target, "aws_instance.web", "aws_instance", "i-web", arn, ACCOUNT, REGION)
    return Holdings({target: Claims([claim], [])})


def scanned(project, *found, days_ago=0, trigger="manual", targets=("app", *INVENTORIES)):
    """A scan that saw these findings. A target is a name, checked in full, or an observation."""
    at = now() - timedelta(days=days_ago)
    observations = [checked(t) if isinstance(t, str) else t for t in targets]
    observations = [
        replace(seen, proof=_of_a_full_look(project, seen.coverage.target))
        if seen.coverage.status is CoverageStatus.CHECKED
        else seen
        for seen in observations
    ]
    save_claims(project, map(_holdings, observations), at)
    return record(project, observations, list(found), (), at, trigger)


def _of_a_full_look(project, target):
    proof = Proof(is_whole=True)
    with project.store.read() as connection:
        for finding in findings.unresolved(connection, [target]):
            proof.add(finding.address, Reading(Seen.COMPARED, object_of(finding)))
            proof.listed_types.add(finding.resource_type)
    return proof
