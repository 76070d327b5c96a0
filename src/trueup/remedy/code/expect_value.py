"""Exempt where no `ignore_changes` can be written: make the drift `expected` in trueup.yaml."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from trueup.config.allowlist_edit import with_allowance
from trueup.config.load import FILE_NAMES, find_config
from trueup.config.policy import Allowance, PolicySettings
from trueup.model.drift.assessment import repository_of
from trueup.model.drift.change_kinds import deployment_of, is_a_deploy
from trueup.model.drift.finding import Change, Finding, Severity, Status
from trueup.model.paths import join_path, split_path
from trueup.model.patterns import exactly
from trueup.model.remedies.refusal import Stop, StoppedError
from trueup.policy.classify import classify
from trueup.policy.exposure import world_open
from trueup.project import Project
from trueup.sources.source import ProvenEdit


def expect_in_config(
    project: Project, finding: Finding, changes: Sequence[Change], reason: str, why: str
) -> ProvenEdit:
    """`why` says why the code itself cannot ignore it."""
    chosen = replace(finding, changes=tuple(changes))
    match = _match(chosen, project.config)
    entry = Allowance.model_validate({"match": match, "reason": reason})
    if any(other.match == entry.match for other in project.config.allowlist):
        raise StoppedError(Stop.UNFIXABLE, "the allowlist already has an entry for just this")
    config = project.config.model_copy(update={"allowlist": (entry, *project.config.allowlist)})
    if classify(chosen, config).status is not Status.EXPECTED:
        raise StoppedError(Stop.UNPROVEN, f"{why}, and no allowlist entry would match it")
    file = project.config.file or find_config(project.root) or project.root / FILE_NAMES[0]
    edited = with_allowance(file.read_bytes() if file.exists() else b"", match, reason)
    if edited is None:
        message = f"trueup cannot edit the `allowlist` of {file.name} as it is laid out"
        raise StoppedError(Stop.UNSAFE_EDIT, f"{message}; add an entry that matches {match}")
    caveat = f"No ignore_changes can be written ({why}), so {file.name} makes it `expected`."
    if any(change.planned for change in changes):
        caveat += " An apply would still undo the change."
    return ProvenEdit({file: edited}, config=config, caveat=caveat)


def is_beyond_ignores(changes: Sequence[Change]) -> bool:
    """Whether it is a deploy from another repository, which `ignore_changes` does not quieten."""
    return any(found and found.foreign_images for found in map(deployment_of, changes))


def _deploys_like(finding: Finding) -> dict[str, Any]:
    """Later deploys from the same repositories or, where more than images moved, by this actor."""
    deployments = [deployment_of(change) for change in finding.changes]
    if all(found and found.images and not found.other_edits for found in deployments):
        images = (image for found in deployments if found for image in found.images)
        return {"image": list(dict.fromkeys(exactly(repository_of(image)) for image in images))}
    if finding.actor:
        return {"actor_name": exactly(finding.actor.name)}
    paths = [
        change.path for change in finding.changes if not change.deployment and deployment_of(change)
    ]
    way_on = f"`trueup exception add {finding.id}` accepts this one"
    if paths:
        way_on = f"exempt the image alone with --attribute {shlex.quote(paths[0])}"
    raise StoppedError(
        Stop.UNFIXABLE,
        "this is not known to change only images, nor who made it, so an exemption would accept "
        f"any deploy by anyone; {way_on}",
    )


def _match(finding: Finding, settings: PolicySettings) -> dict[str, Any]:
    """These attributes of this resource, for as long as their drift is no worse than now."""
    names = ([s for s in split_path(c.path) if isinstance(s, str)] for c in finding.changes)
    match: dict[str, Any] = {
        "workspace": exactly(finding.workspace),
        "address": exactly(str(finding.address)),
        "kind": finding.kind.value,
        "attribute": list(dict.fromkeys(exactly(join_path(tuple(path))) for path in names)),
    }
    if any(map(is_a_deploy, finding.changes)):
        return match | _deploys_like(finding)
    built_in = settings.model_copy(
        update={"rules": (), "allowlist": (), "default_allowlist": False}
    )
    worst = classify(finding, built_in).severity
    if worst is not Severity.CRITICAL:
        match["severity"] = [level.value for level in Severity if level.rank <= worst.rank]
    elif not world_open(finding):
        match["world_open"] = False
    return match
