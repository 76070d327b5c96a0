"""`scan_saved` scans saved plans, with no engine and no cloud."""

from dataclasses import replace
from pathlib import Path

from trueup.diff.summary import summarise
from trueup.model.clock import now
from trueup.model.drift.finding import Finding, Tool
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import ScanResult
from trueup.model.errors import TrueupError
from trueup.model.estate.cloud_object import may_be_equal, object_of
from trueup.model.text import storable
from trueup.policy.classify import classify_all
from trueup.project import Project
from trueup.scan.identity import with_stored_ids
from trueup.scan.record import record
from trueup.sources.observation import Observation, drop_noise, failure
from trueup.sources.workspaces.saved_plan import observe_saved
from trueup.terraform import read_plans

_NOT_PROVEN = (
    "An earlier plan showed this, and this one does not show that it is put right. Add --refreshed "
    "if the plan was made without -refresh=false, or close it with `trueup forget {}`."
)


def scan_saved(project: Project, file: Path, refreshed: bool = False) -> ScanResult:
    """`refreshed` is the user's word that the plans were not made with `-refresh=false`."""
    at = now()
    observations = [drop_noise(seen, project.config) for seen in _observe(project, file, refreshed)]
    observations = with_stored_ids(project, observations)
    found = [finding for observation in observations for finding in observation.findings]
    classified = classify_all(found, project.config, summarise)
    result = record(project, observations, classified, (), at, "plan")
    proofs = {observation.coverage.target: observation.proof for observation in observations}
    # One file name may serve many workspaces, so only findings on this plan's resources are shown.
    shown = (
        finding
        if finding.last_seen == at
        else replace(finding, note=_NOT_PROVEN.format(finding.id))
        for finding in result.findings
        if finding.last_seen == at or _is_in(proofs[finding.workspace], finding)
    )
    return replace(result, findings=tuple(shown))


def _observe(project: Project, file: Path, refreshed: bool) -> list[Observation]:
    name = "stdin" if str(file) == "-" else storable(file.name)
    try:
        documents = read_plans(file)
    except (TrueupError, OSError) as error:
        return [failure(name, Tool.PLAN_FILE, str(error))]
    if len(documents) == 1:
        return [observe_saved(project, name, documents[0], refreshed)]
    return [
        observe_saved(project, f"{name}#{number}", document, refreshed)
        for number, document in enumerate(documents, 1)
    ]


def _is_in(proof: Proof, finding: Finding) -> bool:
    if cloud_object := object_of(finding):
        return bool(proof.by_object.find(cloud_object))
    reading = proof.by_address.get(finding.address or "")
    return reading is not None and may_be_equal(reading.account, finding.account)
