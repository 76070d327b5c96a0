"""Compare every resource in a plan.

`compute_findings` takes a `WorkspaceEvidence`. It gives the candidates for findings, the claims for
the ownership index, the differences that were dropped as noise, and the next scan's baseline.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from trueup.diff.noise import Noise
from trueup.diff.normalise import UNKNOWN
from trueup.model.drift.change_kinds import deployment_of
from trueup.model.drift.finding import Kind
from trueup.model.drift.scan import Dropped
from trueup.model.estate.workspace import ChildClaim, Claim
from trueup.model.paths import Steps, join_path
from trueup.sources.children.parents import Candidate
from trueup.sources.workspaces.drift import declared_digests as baseline
from trueup.sources.workspaces.drift.attached import attached_children, standalone_claims
from trueup.sources.workspaces.drift.attributes import AttributeClassifier
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.mirrors import attached_in_mirrors, mirror_claims
from trueup.sources.workspaces.drift.plan_facts import PlanFacts
from trueup.sources.workspaces.drift.write_only import unwatched
from trueup.terraform.plan.document import Plan, PlannedResource, config_address
from trueup.terraform.plan.sides import declared_values, shaped

_GONE = "deleted outside the code"
_NO_HISTORY = "With no earlier scan to go by, it may also have been deleted before a refresh."
_PENDING = {
    "create": "in the code, and not yet created",
    "delete": "no longer in the code, and not yet destroyed",
    "forget": "to be dropped from the state and left running",
    "replace": "to be replaced",
}


@dataclass(slots=True)
class ClassifiedPlan:
    verdicts: list[Candidate] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    child_claims: list[ChildClaim] = field(default_factory=list)
    baseline: dict[str, str] = field(default_factory=dict)
    unwatched: list[str] = field(default_factory=list)  # for the workspace's coverage


def child_claims(target: str, plan: Plan) -> list[ChildClaim]:
    """Also those of the resources that were not read, since their parents may have been."""
    return [
        claim
        for resource in (*plan.resources, *plan.unread)
        for claim in (*standalone_claims(target, resource), *mirror_claims(target, resource))
    ]


def compute_findings(evidence: WorkspaceEvidence, remember: bool = True) -> ClassifiedPlan:
    plan = evidence.plan
    target = evidence.target
    classified = ClassifiedPlan(
        child_claims=child_claims(target, plan), unwatched=unwatched(evidence)
    )
    plan_facts = PlanFacts(evidence)
    for resource in plan.resources:
        verdicts = []
        for outcome in _outcomes(evidence, resource, plan_facts):
            if isinstance(outcome, Candidate):
                verdicts.append(outcome)
            else:
                classified.dropped.append(_dropped(target, resource.address, *outcome))
        classified.verdicts += verdicts
        if remember:
            _remember(classified, evidence, resource, verdicts)
    _drop_dependent_changes(classified, plan)
    inline, found = attached_children(evidence, classified.child_claims)
    classified.child_claims += inline
    classified.verdicts += found
    classified.verdicts += attached_in_mirrors(evidence, classified.child_claims)
    return classified


def _dropped(target: str, address: str, steps: Steps, noise: Noise) -> Dropped:
    return Dropped(target, address, join_path(steps[:1]), noise.rule, noise.value)


def _outcomes(
    evidence: WorkspaceEvidence, resource: PlannedResource, plan_facts: PlanFacts
) -> Iterator[Candidate | tuple[Steps, Noise]]:
    def whole(kind: Kind, summary: str, note: str | None = None) -> Candidate:
        return Candidate(evidence.about(resource), kind, summary=summary, note=note)

    action = resource.action
    if resource.deposed:
        if resource.live is not None:
            yield whole(Kind.UNAPPLIED, "an old object from a replacement awaits deletion")
    elif resource.live is None:
        yield from _absent(evidence, resource, plan_facts)
    elif action in ("delete", "forget"):
        yield whole(Kind.UNAPPLIED, _PENDING[action])
    else:
        if resource.previous_address:
            yield whole(Kind.UNAPPLIED, f"to be moved from {resource.previous_address}")
        if resource.importing:
            yield whole(Kind.UNAPPLIED, "to be imported")
        block = evidence.block(resource)
        quiet = action == "no-op" and resource.recorded == resource.live
        if quiet and not (block and block.ignores) and resource.address not in evidence.earlier:
            return
        outcomes = list(AttributeClassifier(evidence, resource, plan_facts).outcomes())
        yield from outcomes
        if action == "replace" and not any(isinstance(o, Candidate) for o in outcomes):
            why = (resource.reason or "").removeprefix("replace_").replace("_", " ")
            yield whole(Kind.UNAPPLIED, f"{_PENDING[action]} {why}".strip())


def _absent(
    evidence: WorkspaceEvidence, resource: PlannedResource, plan_facts: PlanFacts
) -> Iterator[Candidate | tuple[Steps, Noise]]:
    if resource.action != "create" and not (evidence.plan.is_refresh_only and resource.recorded):
        yield (), Noise.ALREADY_GONE
        return
    about = evidence.about(resource)
    earlier = [f for f in evidence.earlier.get(resource.address, ()) if f.kind is Kind.DELETED]
    if resource.recorded is not None:
        yield Candidate(about, Kind.DELETED, summary=_GONE)
    elif earlier or resource.address in evidence.baseline:
        if earlier:
            gone = earlier[0]
            about = replace(
                about,
                resource_id=gone.resource_id,
                arn=gone.arn,
                account=gone.account,
                region=gone.region,
            )
        note = "A refresh has dropped it from the state, so a plan shows it as new code."
        yield Candidate(about, Kind.DELETED, summary=_GONE, note=note)
    else:
        was_in_doubt = any(f.may_be_drift for f in evidence.earlier.get(resource.address, ()))
        history = _NO_HISTORY if was_in_doubt or not evidence.baseline else None
        if history and plan_facts.would_block_public_access(resource):
            about = replace(about, may_be_drift=True)
        yield Candidate(about, Kind.UNAPPLIED, summary=_PENDING["create"], note=history)


def _remember(
    classified: ClassifiedPlan,
    evidence: WorkspaceEvidence,
    resource: PlannedResource,
    verdicts: list[Candidate],
) -> None:
    earlier = evidence.baseline.get(resource.address, "")
    if resource.live is not None:
        name = resource.safe_id
        where = (resource.safe_arn, resource.account, resource.region)
        classified.claims.append(
            Claim(evidence.target, resource.address, resource.type, name, *where)
        )
    if resource.deposed or resource.declared is None:
        return
    if resource.live is None:
        if any(candidate.kind is Kind.DELETED for candidate in verdicts):
            recorded = shaped(resource, resource.recorded)
            classified.baseline[resource.address] = earlier or baseline.entry_for(recorded, (), "")
        return
    pending = {v.change.attribute for v in verdicts if v.change and v.kind is Kind.UNAPPLIED}
    facts = (declared_values(resource), pending, earlier)
    classified.baseline[resource.address] = baseline.entry_for(*facts) + baseline.exact_words(
        *facts
    )


def _drop_dependent_changes(classified: ClassifiedPlan, plan: Plan) -> None:
    """Drop the planned changes that only follow from drift in another resource.

    When a deleted group is made anew, all that names its id changes too. That is no new code.
    """
    causes = {
        config_address(v.about.address or "")
        for v in classified.verdicts
        if v.kind in (Kind.CHANGED, Kind.DELETED) and v.about.action
    }
    deployed = {
        v.about.address
        for v in classified.verdicts
        if v.kind is not Kind.UNAPPLIED and v.change and deployment_of(v.change)
    }
    revisions = {
        resource.arn: resource.address
        for resource in plan.by_address.values()
        if resource.type == "aws_ecs_task_definition"
        and (resource.config_address in causes or resource.address in deployed)
    }

    def follows(candidate: Candidate, resource: PlannedResource) -> bool:
        change = candidate.change
        if change and resource.address in deployed and resource.arn in revisions:
            # A pipeline registers a new revision, which starts with no tags.
            return change.attribute == "tags" and change.live is None
        if change and change.path == "task_definition" and str(change.live) in revisions:
            # With `track_latest`, the revision that a service now runs has a finding of its own.
            return revisions[change.live] in deployed or change.declared == UNKNOWN
        is_unknown = (
            change.declared == UNKNOWN if change else resource.reason == "replace_by_triggers"
        )
        is_new_code = candidate.kind is Kind.UNAPPLIED
        # A resource that drift makes anew also forgets all that the provider works out.
        own = [resource.config_address] if change and resource.action == "replace" else []
        return is_new_code and is_unknown and not causes.isdisjoint((*resource.depends_on, *own))

    kept = []
    for candidate in classified.verdicts:
        resource = plan.by_address.get(candidate.about.address or "")
        if resource and follows(candidate, resource):
            steps = (candidate.change.attribute,) if candidate.change else ()
            place = (candidate.about.workspace, resource.address)
            classified.dropped.append(_dropped(*place, steps, Noise.FOLLOWS))
        else:
            kept.append(candidate)
    classified.verdicts = kept
