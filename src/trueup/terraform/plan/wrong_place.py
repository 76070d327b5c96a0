"""Notice a plan that looks at the wrong place, before it floods anyone with findings."""

from trueup.terraform.plan.document import Plan, PlannedResource

_FEWEST_LOST = 3
_NEARLY_ALL = 0.8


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
