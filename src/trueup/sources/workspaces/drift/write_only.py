"""Watch the values that a provider writes and never reads back.

No plan shows a change to one. Where the resource has a version or a lock token, a move of that is
the sign. Where it has none, `unwatched` names the value for the workspace's coverage.
"""

from collections.abc import Iterator

from trueup.model.drift.assessment import Stake
from trueup.model.paths import split_path, value_at
from trueup.model.patterns import fits_type
from trueup.model.text import join_truncated
from trueup.providers import provider_of
from trueup.providers.traits import WriteOnly
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import PlannedResource

# A write-only argument is null in every state. The counter beside it shows that it is in use.
_COUNTERS = ("_wo_version", "_wo_revision")
_USUAL_SIGNS = (
    *("version", "version_id", "lock_token", "etag", "revision"),
    *("metadata.version", "metadata[0].resource_version"),
)


def write_only_values(evidence: WorkspaceEvidence, resource: PlannedResource) -> list[WriteOnly]:
    """List those that the resource uses, each with its sign if it has one."""
    live = resource.live or {}
    rows = provider_of(resource.type).write_only
    used = [row for row in rows if live.get(row.attribute) and fits_type(row.types, resource.type)]
    for name, value in live.items():
        if value and name.endswith(_COUNTERS):
            sign = next(_signs(evidence, resource), "")
            used.append(WriteOnly(resource.type, name.rpartition("_")[0], sign, Stake.ENCRYPTION))
    return used


def _signs(evidence: WorkspaceEvidence, resource: PlannedResource) -> Iterator[str]:
    for sign in _USUAL_SIGNS:
        steps = split_path(sign)
        is_the_codes = len(steps) == 1 and evidence.sets(resource, (sign,))
        if value_at(resource.live, steps) not in (None, "") and not is_the_codes:
            yield sign


def unwatched(evidence: WorkspaceEvidence) -> list[str]:
    names = [
        f"{resource.address}.{row.attribute}"
        for resource in evidence.plan.by_address.values()
        for row in write_only_values(evidence, resource)
        if not row.sign
    ]
    return (
        [f"not watched, since the provider never reads it back: {join_truncated(names)}"]
        if names
        else []
    )
