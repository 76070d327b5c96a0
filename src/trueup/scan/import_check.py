"""List the live children of one managed resource that were never imported."""

from dataclasses import dataclass
from typing import Any

from trueup.aws.children.keys import SHOWN, child_of
from trueup.aws.services import FAMILIES, s3
from trueup.model.drift.finding import Child, Finding
from trueup.model.drift.scan import Coverage, CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.estate.target import Target
from trueup.model.estate.workspace import Claim
from trueup.model.text import join_truncated
from trueup.project import Project
from trueup.scan.run import scan
from trueup.sources.options import Progress, ScanOptions
from trueup.store.estate import targets
from trueup.terraform import discover, open_session, read_plan
from trueup.terraform.hcl.outline import read_modules


@dataclass(frozen=True, slots=True)
class ImportBlock:
    resource_type: str
    import_id: str
    label: str


@dataclass(frozen=True, slots=True)
class ImportCheck:
    resource: Claim
    missing: tuple[ImportBlock, ...]
    coverage: Coverage  # of its workspace


def check_imports(
    project: Project, address: str, workspace: str | None, progress: Progress
) -> ImportCheck:
    """Find the live children of one resource that no code declares.

    Any workspace may declare a child, so all are scanned unless the store knows them.
    """
    every = {found.target: found for found in discover(project, fetch=False).workspaces}
    with project.store.read() as connection:
        all_known = every.keys() <= targets.known(connection).keys()
    holders = {claim.target for claim in _claims(project, address, workspace)}
    only = frozenset(holders) if all_known and holders else None
    result = scan(project, ScanOptions(only=only, trigger="import check", progress=progress))
    claims = _claims(project, address, workspace)
    failed = [entry for entry in result.coverage if entry.status is CoverageStatus.FAILED]
    if len(claims) > 1:
        names = join_truncated(claim.target for claim in claims)
        raise TrueupError(f"{address} is in several workspaces ({names}); choose with --workspace")
    if blocking := [f for f in failed if not claims or f.target == claims[0].target]:
        raise TrueupError(f"{blocking[0].target} could not be scanned: {blocking[0].reason}")
    if not claims or claims[0].target not in every:
        raise TrueupError(f"no state holds {address}; give its address as `state list` prints it")
    (resource,) = claims
    own = [
        f
        for f in result.findings
        if (f.workspace, f.address) == (resource.target, resource.address)
    ]
    missing = [child_import(child) for finding in own for child in _children(finding)]
    if resource.resource_type == "aws_s3_bucket":
        with project.store.read() as connection:
            claimed = targets.claims_where(connection, resource_id=str(resource.resource_id))
            imported = {claim.resource_type for claim in claimed}
            siblings = targets.children_of(connection, [str(resource.resource_id)])
            imported |= {child.family for child in siblings}
        with open_session(every[resource.target]) as session:
            planned = read_plan(session.plan().document).by_address[resource.address]
            code = read_modules(session.modules()).get(planned.config_address)
        missing += [
            setting
            for attribute, setting in bucket_settings(planned.live or {}).items()
            if setting.resource_type not in imported and not (code and attribute in code.lines)
        ]
    coverage = next(entry for entry in result.coverage if entry.target == resource.target)
    return ImportCheck(resource, tuple(missing), coverage)


def _claims(project: Project, address: str, workspace: str | None) -> list[Claim]:
    with project.store.read() as connection:
        named = list(targets.claims_where(connection, address=address))
    return [
        c for c in named if Target.parse(c.target).is_workspace and workspace in (None, c.target)
    ]


def _children(finding: Finding) -> list[Child]:
    """List a finding's children, with those that an inline block leaves out."""
    if finding.child:
        return [finding.child]
    families = SHOWN.get(finding.resource_type, {})
    return [
        child_of(families[change.path], str(finding.resource_id), change.path, change.live)
        for change in finding.changes
        if change.path in families and change.element and change.live and not change.declared
    ]


def child_import(child: Child) -> ImportBlock:
    family = FAMILIES[child.family]
    return ImportBlock(family.resource_type, family.import_id(child), child.label)


def bucket_settings(live: dict[str, Any]) -> dict[str, ImportBlock]:
    """By attribute, a bucket's settings that are resources of their own, unless at the default."""
    return {
        attribute: ImportBlock(types[0], live["id"], attribute.replace("_", " "))
        for attribute, types in s3.BUCKET.echoes.items()
        if s3.needs_import(attribute, live.get(attribute))
    }
