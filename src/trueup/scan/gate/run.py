"""Judge saved plans against what earlier scans saw and people decided. It stores nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from trueup.aws.children.keys import MIRRORED, child_added_by
from trueup.diff.summary import summarise
from trueup.diff.user_rules import without_noise
from trueup.integrations.forges import forge_for
from trueup.integrations.git.branch import GitRepository
from trueup.model.clock import now
from trueup.model.drift.change_records import records_of
from trueup.model.drift.decision import (
    AUTOMATION,
    Decision,
    Verb,
    changes_by_key,
    digest_of,
    value_hash,
)
from trueup.model.drift.finding import Change, ChangeRecord, Finding, Kind, Status
from trueup.model.errors import TrueupError, own_fault
from trueup.model.remedies.gate import Effect, GateResult, UndoneDrift
from trueup.model.text import counted, storable
from trueup.policy.classify import classify_all
from trueup.policy.grade import may_be_absorbed_exposure
from trueup.project import Project
from trueup.scan.identity import with_stored_ids
from trueup.sources.workspaces.gate.effects import PlanEffects
from trueup.sources.workspaces.gate.evidence import (
    GateEvidence,
    gather,
    name_by_place,
    workspace_of,
)
from trueup.store.drift import findings
from trueup.store.triage import decisions
from trueup.terraform import Plan, plans_in, read_plan, read_plan_text, wrong_place
from trueup.triage.change_history import with_history
from trueup.triage.suppressions.apply_decisions import apply_decisions
from trueup.triage.suppressions.status_rules import is_about

_NO_HISTORY = (
    "The store has no scan of this workspace. So a change that an earlier apply or refresh copied "
    "into the state looks like new code, and is listed only if it is an exposure. "
    "Run `trueup scan` with the same store."
)
_NOT_SHOWN = (
    "The last scan found {} that this plan does not show. Either that has been put right, "
    "or the plan was made with -refresh=false or -target, and a later apply may undo it."
)


@dataclass(frozen=True, slots=True)
class SavedPlans:
    """A file of plans as the user's machine read it, which a service can judge too."""

    file: str
    text: str
    likely_workspace: str  # by where the file lies, for a plan that no scan can place


def read_saved_plans(root: Path, file: Path) -> SavedPlans:
    return SavedPlans(storable(str(file)), read_plan_text(file), name_by_place(root, file))


def gate(project: Project, saved: SavedPlans, workspace: str | None = None) -> GateResult:
    at = now()
    file = saved.file
    documents = plans_in(saved.text, file)
    if workspace and len(documents) > 1:
        raise TrueupError(
            f"{file} holds {len(documents)} plans, and --workspace names only one; "
            "leave it out, or gate each plan by itself"
        )
    names, undone, caveats = [], [], []
    for document in documents:
        try:
            plan = _usable_plan(project, document)
            with project.store.read() as connection:
                name = workspace_of(connection, plan, workspace, saved.likely_workspace)
                evidence = gather(connection, name, plan)
        except (
            AttributeError,
            IndexError,
            KeyError,
            TypeError,
            ValueError,
            RecursionError,
        ) as error:
            raise TrueupError(
                f"either {file} is not laid out as `show -json` lays out a plan, "
                f"or {own_fault(error)}"
            ) from None
        names.append(name)
        if not plan.is_refresh_only:
            effects = PlanEffects(plan, evidence.observation.findings)
            undone += _undone(project, evidence, effects, at)
            caveats += [(name, text) for text in _caveats(name, evidence, effects)]
    undone.sort(key=lambda drift: (not drift.kept_because, -drift.finding.severity.rank))
    return GateResult(at, tuple(dict.fromkeys(names)), tuple(undone), tuple(dict.fromkeys(caveats)))


def _usable_plan(project: Project, document: dict[str, Any]) -> Plan:
    if document.get("errored"):
        raise TrueupError(
            "the plan ended in an error, so it is incomplete; mend that error and plan again"
        )
    plan = read_plan(document, project.config.secret_attributes)
    if any(resource.recorded for resource in plan.resources) and (why := wrong_place(plan, False)):
        raise TrueupError(why)
    return plan


def _undone(
    project: Project, evidence: GateEvidence, effects: PlanEffects, at: datetime
) -> list[UndoneDrift]:
    (observation,) = with_stored_ids(project, [evidence.observation])
    seen, _ = without_noise(observation.findings, project.config.noise)
    # Only its grade tells new code from what may be an exposure that a refresh has absorbed.
    shown = [f for f in classify_all(seen, project.config, summarise) if f.is_drift]
    # Applying decisions notes some of them, and the gate changes nothing.
    with project.store.trial() as connection:
        earlier = findings.by_ids(connection, [finding.id for finding in shown])
        # The store knows more than a plan does: the environment, the file and who did it.
        known = [*evidence.stored, *with_history(shown, earlier, at)]
        settled = apply_decisions(connection, project.config, project.root, known, at)
        history = decisions.about(connection, {finding.id for finding in known})
    stored_ids = {finding.id for finding in evidence.stored}
    attached = {(f.resource_id, f.child.family) for f in evidence.stored if f.child}
    listed: set[tuple[str | None, str]] = set()
    undone = []
    for finding in settled:
        resource = effects.resource_of(finding)
        groups: dict[tuple[Effect, Status, str | None], list[Change]] = {}
        for change, record in _with_records(finding):
            identity = (resource.address if resource else finding.id, _identity(finding, change))
            effect = effects.on(finding, change) if _counts(finding, change, attached) else None
            if effect and identity not in listed:
                listed.add(identity)
                why = _why_kept(finding, record, history.get(finding.id, ()))
                groups.setdefault((effect, record.status, why), []).append(change)
        undone += [
            UndoneDrift(_narrowed(finding, changes, status), effect, why, finding.id in stored_ids)
            for (effect, status, why), changes in groups.items()
        ]
    return undone


def _counts(finding: Finding, change: Change, attached: set[tuple[str | None, str]]) -> bool:
    """`attached` holds the parent and family of each child that a scan has found."""
    if finding.kind is Kind.UNAPPLIED:
        return may_be_absorbed_exposure(finding, change)
    # A plan shows some children only as a moved attribute, of which the scan knows more.
    family = MIRRORED.get(finding.resource_type, {}).get(change.attribute, "")
    return bool(finding.child or change.planned or (finding.resource_id, family) not in attached)


def _with_records(finding: Finding) -> Iterator[tuple[Change, ChangeRecord]]:
    return zip(changes_by_key(finding).values(), records_of(finding), strict=True)


def _identity(finding: Finding, change: Change) -> str:
    """The same for one live value, whichever kind of finding has it."""
    if child := finding.child or child_added_by(finding.resource_type, change):
        return f"{child.family} {child.key}"
    return Kind.DELETED if finding.kind is Kind.DELETED else value_hash(change)


def _why_kept(finding: Finding, record: ChangeRecord, history: Sequence[Decision]) -> str | None:
    if record.status is Status.EXPECTED:
        return f"expected, by {finding.rule}"
    if record.status is not Status.OPEN:
        is_the_latest = finding.status is record.status and finding.decision
        return finding.decision if is_the_latest else record.status.value
    proposals = (d for d in reversed(history) if d.verb is Verb.PROPOSED and d.who != AUTOMATION)
    return next((str(decision) for decision in proposals if is_about(decision, record)), None)


def _narrowed(finding: Finding, changes: list[Change], status: Status) -> Finding:
    if len(changes) < len(finding.changes):
        finding = replace(finding, changes=tuple(changes), summary=summarise(changes))
    return replace(finding, status=status)


def _caveats(name: str, evidence: GateEvidence, effects: PlanEffects) -> Iterator[str]:
    if not evidence.has_history:
        yield _NO_HISTORY
    shown = {finding.address for finding in evidence.observation.findings}
    unseen = [
        finding
        for finding in evidence.stored
        if finding.workspace == name and finding.action
        if (resource := effects.resource_of(finding)) is None
        or (resource.recorded == resource.live and resource.address not in shown)
    ]
    if unseen:
        yield _NOT_SHOWN.format(counted(len(unseen), "change"))


def upsert_comment(project: Project, number: int, result: GateResult, text: str) -> str | None:
    """Gives its address. A plan that undoes nothing updates an earlier comment, and starts none."""
    settings = project.config.forge
    is_configured = settings.system and settings.api_url and settings.repository
    remote = "" if is_configured else GitRepository(project.root, project.config).remote_url()
    # Each workspace that a pull request plans has a comment of its own.
    marker = f"<!-- trueup gate {digest_of(sorted(result.workspaces))[:12]} -->"
    forge = forge_for(settings, remote)
    return forge.upsert_comment(number, marker, text, may_start=bool(result.undone))
