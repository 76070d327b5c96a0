"""Notice a plan that looks at the wrong account, region or state.

A provider that looks in the wrong place finds nothing, and plans to make everything again there.
Each function gives the likely cause, so that the target fails with it and reports no findings.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from trueup.aws.client import AwsClients, AwsError
from trueup.model.drift.finding import Finding
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import Claim, Workspace
from trueup.model.text import join_truncated
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.plan.provider_access import ProviderAccess, provider_access
from trueup.terraform.sessions import open_session

_FILE = "trueup_caller.tf"
_CALLER = "data.aws_caller_identity.trueup"
_FEWEST_LOST = 3
_NEARLY_ALL = 0.8


def wrong_account(
    workspace: Workspace,
    plan: Plan,
    cloud: AwsClients,
    remembered: Iterable[Claim | Finding] = (),
) -> str | None:
    """Why the plan is of another place than its state. `remembered` is what scans have seen.

    A provider that looks in the wrong account finds nothing, and plans to make it all again there.
    """
    seen_in = {known.address: known.account for known in remembered if known.account}
    by_provider: dict[str, list[PlannedResource]] = defaultdict(list)
    for resource in plan.by_address.values():
        if resource.recorded or (resource.live is None and resource.address in seen_in):
            by_provider[plan.provider_key(resource)].append(resource)
    providers = provider_access(plan, workspace.env)
    for key, resources in by_provider.items():
        if key not in providers or not any(map(_is_missed, resources)):
            continue
        homes = {_place(r.recorded)[0] or seen_in.get(r.address) for r in resources} - {None}
        found_in = {_place(r.live)[0] for r in resources} - {None}
        if homes and homes.isdisjoint(found_in):
            account = min(map(str, found_in), default=None)
            account = account or signed_in_to(workspace, key, providers[key], cloud)
            if account and account not in homes:
                return (
                    f"the credentials of provider {key} are for another account, {account}. Its "
                    f"resources are in {join_truncated(sorted(map(str, homes)))}"
                )
        if cause := _wrong_region(key, providers[key], resources):
            return cause
    return None


def signed_in_to(
    workspace: Workspace, key: str, provider: ProviderAccess, cloud: AwsClients
) -> str | None:
    """The account of one provider. Where trueup cannot follow its sign-in, the engine is asked."""
    if provider.is_certain:
        with suppress(AwsError):
            return cloud.account_of(provider.access)
    if ":" in key:  # a provider block inside a module, which the root cannot name
        return None
    code = f'data "aws_caller_identity" "trueup" {{\n  provider = {key}\n}}\n'
    edits = {workspace.directory / _FILE: code.encode()}
    with suppress(TrueupError, KeyError), open_session(workspace, edits) as session:
        root = session.plan([_CALLER]).document["prior_state"]["values"]["root_module"]
        for entry in root["resources"]:
            if entry["address"] == _CALLER:
                return str(entry["values"]["account_id"])
    return None


def _is_missed(resource: PlannedResource) -> bool:
    """The wrong account may also have a namesake, which the provider then takes for it."""
    if resource.live is None:
        return True
    was, now = _place(resource.recorded)[0], _place(resource.live)[0]
    return bool(was and now and was != now)


def _wrong_region(
    key: str, provider: ProviderAccess, resources: list[PlannedResource]
) -> str | None:
    """From version 6 on, the provider reads each resource in the region that the state records."""
    regional = [
        r for r in resources if _place(r.recorded)[1] and not (r.recorded or {}).get("region")
    ]
    regions = {str(_place(r.recorded)[1]) for r in regional}
    if regional and provider.region not in (None, *regions) and not any(r.live for r in regional):
        return (
            f"provider {key} looks in {provider.region}, and its resources are in "
            f"{join_truncated(sorted(regions))}"
        )
    return None


def _place(values: Mapping[str, Any] | None) -> tuple[str | None, str | None]:
    """The account and region that one side of a resource names."""
    values = values or {}
    _, _, _, region, account, *_ = str(values.get("arn") or "").split(":") + [""] * 5
    account = account or str(values.get("owner_id") or values.get("registry_id"))
    return account if account.isdecimal() else None, region or None


def wrong_place(plan: Plan, seen_before: bool) -> str | None:
    """The likely cause. `seen_before` says that this very state has held resources."""
    recorded = [resource for resource in plan.resources if resource.recorded is not None]
    if not recorded:
        wanted = sum(resource.action == "create" for resource in plan.resources)
        if wanted and not (seen_before and wanted < _FEWEST_LOST):
            return (
                "the state is empty: this is the wrong backend or workspace, or the code was "
                "never applied. Set `backend_config` or `workspace` in trueup.yaml, or `exclude` it"
            )
        return None
    regional = [r for r in recorded if r.type.startswith("aws_") and r.region]
    for resources in (recorded, regional):
        lost = sum(map(_is_lost, resources))
        if lost >= _FEWEST_LOST and lost >= _NEARLY_ALL * len(resources):
            return (
                f"{lost} of {len(recorded)} resources look deleted: the credentials are probably "
                "for another account, or the region, backend or workspace is the wrong one"
            )
    return None


def _is_lost(resource: PlannedResource) -> bool:
    if resource.live is None:
        return resource.declared is not None
    return ["region"] in resource.replace_paths
