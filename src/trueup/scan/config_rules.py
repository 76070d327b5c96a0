"""`breaches` lists every resource that fails an AWS Config rule, with the code that owns it."""

import os
import re
from contextlib import closing
from dataclasses import dataclass
from functools import cache

from trueup.aws.account_pool import AccountPool
from trueup.aws.client import AwsError
from trueup.aws.config_rules import RuleFailure, failures
from trueup.aws.services import LISTINGS
from trueup.model.drift.finding import Location, Tool
from trueup.model.estate.target import Target, TargetKind
from trueup.model.estate.workspace import Claim, Workspace
from trueup.ownership.index import ClaimIndex
from trueup.project import Project
from trueup.sources.cloud import cloud_for
from trueup.store.estate import targets
from trueup.terraform import discover, unit_of
from trueup.terraform.hcl.outline import outline

_INSTANCE_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]')


@dataclass(frozen=True, slots=True)
class NoncompliantResource:
    account: str
    region: str
    failure: RuleFailure
    owner: Claim | None
    location: Location | None


def breaches(project: Project) -> tuple[list[NoncompliantResource], dict[str, str]]:
    """In the places that scans have covered. Also gives why any of them could not be asked."""
    with project.store.read() as connection:
        claims = list(targets.claims_where(connection))
        known = [Target.parse(name) for name in targets.known(connection)]
    covered = {(claim.account, claim.region) for claim in claims}
    covered |= {target.place for target in known if target.kind is TargetKind.INVENTORY}
    places = sorted((account, region) for account, region in covered if account and region)
    cloud, owners = cloud_for(project), ClaimIndex(claims)
    workspaces = {
        workspace.target: workspace for workspace in discover(project, fetch=False).workspaces
    }
    locate = cache(lambda claim: _location(workspaces.get(claim.target), claim.address))
    found, unread = [], {}
    with closing(AccountPool(project.config.account_limits.concurrency)) as workers:
        asked = {place: workers.submit(place[0], failures, cloud, *place) for place in places}
        for (account, region), answer in asked.items():
            try:
                failing = answer.result()
            except AwsError as error:
                unread[f"{account}/{region}"] = str(error)
                continue
            for failure in failing:
                listing = LISTINGS.get(failure.resource_type)
                where = None if listing and listing.is_global else region
                owner = owners.of(failure.resource_type, failure.keys, account, where)
                location = locate(owner) if owner else None
                found.append(NoncompliantResource(account, region, failure, owner, location))
    return found, unread


def _location(workspace: Workspace | None, address: str) -> Location | None:
    """The resource's block or, inside a remote module, the call that leads to it."""
    if workspace is None:
        return None
    folder = workspace.directory
    if workspace.engine is Tool.TERRAGRUNT:
        folder = unit_of(workspace).folder or folder
    *modules, resource_type, name = _INSTANCE_KEY.sub("", address).split(".")
    for called in modules[1::2]:
        call = next((call for call in outline(folder).calls if call.name == called), None)
        if not (call and call.folder and call.folder.is_dir()):
            return Location(os.path.relpath(call.file, workspace.root), call.line) if call else None
        folder = call.folder
    code = outline(folder).resources.get(f"{resource_type}.{name}")
    return Location(os.path.relpath(code.file, workspace.root), code.line) if code else None
