"""Work out which workspace a saved plan was made in. A plan does not say."""

from collections import Counter
from pathlib import Path

from trueup.model.errors import TrueupError
from trueup.model.estate.cloud_object import ObjectIndex, object_of
from trueup.model.text import join_truncated
from trueup.store.database import Connection
from trueup.store.estate import targets
from trueup.terraform.hcl.outline import code_files
from trueup.terraform.plan.document import Plan


def workspace_of(connection: Connection, plan: Plan, named: str | None, fallback: str) -> str:
    """The named workspace, or else the one that held the plan's resources at its last scan."""
    holders = _holders(connection, plan)
    if named:
        if holders and named not in holders:
            raise TrueupError(
                f"the last scan found this plan's resources in {join_truncated(sorted(holders))}, "
                f"not in {named}; correct --workspace, or leave it out"
            )
        return named
    most = max(holders.values(), default=0)
    likeliest = sorted(name for name, held in holders.items() if held == most)
    if len(likeliest) > 1 and fallback not in likeliest:
        raise TrueupError(f"this plan fits {join_truncated(likeliest)}; name one with --workspace")
    return likeliest[0] if len(likeliest) == 1 else fallback


def name_by_place(root: Path, file: Path) -> str:
    """A plan is usually saved beside its code. Any other gets the name that a scan gives it."""
    is_piped = str(file) == "-"
    folder = (Path() if is_piped else file.parent).resolve()
    if folder.is_relative_to(root) and code_files(folder):
        return folder.relative_to(root).as_posix()
    return "stdin" if is_piped else file.name


def _holders(connection: Connection, plan: Plan) -> Counter[str]:
    objects = [resource.cloud_object for resource in plan.resources if resource.cloud_object]
    planned = ObjectIndex((cloud_object, cloud_object) for cloud_object in objects)
    claims = targets.claims_on(connection, {cloud_object.id for cloud_object in objects})
    return Counter(claim.target for claim in claims if planned.find(object_of(claim)))
