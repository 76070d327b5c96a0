"""Turn what a provider has read of one state into findings, proof and coverage.

`examine` does the part that asks AWS, and runs in the background. `compare` and `observation_of`
finish it once the ownership index has every target's claims.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from trueup.aws.children.keys import EVERY_KEY
from trueup.aws.children.reads import ChildReadResult, ParentsWithChild
from trueup.diff.normalise import same
from trueup.model.drift.finding import Finding, Kind, Obstacles, Tool
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus
from trueup.model.errors import TrueupError
from trueup.model.estate.workspace import ChildClaim, ResourceCode, Workspace
from trueup.model.secrets.text import mask_text
from trueup.model.text import counted, join_truncated, truncate
from trueup.ownership.owners import Ownership
from trueup.sources.children import unplanned
from trueup.sources.children.candidates import Unchecked, left_out_of, unchecked_in
from trueup.sources.children.parents import Candidate
from trueup.sources.children.undeclared import with_findings
from trueup.sources.observation import Observation
from trueup.sources.references import References
from trueup.sources.source import ScanInputs
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.history import history_of
from trueup.sources.workspaces.planning.children import candidates_in, read_children
from trueup.sources.workspaces.planning.planner import PlannedWorkspace
from trueup.sources.workspaces.planning.proof import plan_proof
from trueup.sources.workspaces.planning.scan_state import BASELINE_TOPIC
from trueup.sources.workspaces.quick.readings import NOT_READ, plan_readings
from trueup.sources.workspaces.refresh.compare import compare_state, inline_mirrors, is_about
from trueup.sources.workspaces.refresh.places import OpenedState
from trueup.sources.workspaces.refresh.reader import Obstacle, StateReading
from trueup.store.drift import findings
from trueup.store.estate import targets
from trueup.terraform.plan.document import Plan

OUT_OF_SIGHT = (
    "scanned from its state alone, so `ignore_changes`, unapplied code and drift that a refresh "
    "took into the state before any scan saw it are out of sight"
)
_BEFORE_DRIFT = "before drift"  # in the baseline: by address, digests of the attributes that drift
_DROPPED = (
    "The state no longer has it, through a refresh or because its code has gone. "
    "`trueup forget {}` closes this."
)
_FROM_THE_STATE = "Found from the state alone. A scan that plans its workspace can offer fixes."
_NO_PLAN = Obstacles(revert=("",), adopt=("",), ignore="its workspace was not planned")
_FEWEST_LOST = 3
_NEARLY_ALL = 0.8
_MOST_REASONS = 5


@dataclass(frozen=True, slots=True)
class Subject:
    """The target under whose name a state is scanned."""

    name: str
    tool: Tool
    inherited: Sequence[Finding] = ()  # other targets' findings on objects that have just come here
    # Whether it is a workspace that was not planned. Its state then only adds to what plans found.
    stands_in: bool = False
    workspace: Workspace | None = field(default=None, repr=False)
    code: Mapping[str, ResourceCode] = field(default_factory=dict, repr=False)  # what can be read


@dataclass(frozen=True, slots=True)
class Examined:
    subject: Subject
    opened: OpenedState
    reading: StateReading
    evidence: WorkspaceEvidence
    whole: Plan
    renames: Mapping[str, str]
    unresolved: Sequence[Finding]
    children: ChildReadResult
    on_the_unread: unplanned.LiveChildren | None  # the children of what no provider could read
    baseline: dict[str, Any]


def examine(
    scan: ScanInputs, subject: Subject, opened: OpenedState, reading: StateReading
) -> Examined:
    """Raises TrueupError if nearly all of the state looks deleted."""
    document = opened.document
    _check_is_in_use(opened, reading)
    plan, whole = opened.plans(
        reading.read, reading.sensitive, scan.project.config.secret_attributes
    )
    with scan.project.store.read() as connection:
        unresolved = findings.unresolved(connection, [subject.name])
        baseline = targets.load_scan_state(connection, subject.name, BASELINE_TOPIC) or {}
        earliest = targets.load_scan_state(connection, subject.name, unplanned.TOPIC) or {}
    if baseline.get("lineage") != document.lineage:
        baseline = {}
    remembered = baseline.get("resources" if subject.stands_in else _BEFORE_DRIFT, {})
    history = history_of(whole, unresolved, (), remembered, subject.inherited)
    workspace = subject.workspace
    evidence = WorkspaceEvidence(
        subject.name,
        subject.tool,
        plan,
        scan.project.root,
        subject.code,
        baseline=history.digests,
        earlier=history.earlier,
        read_only=reading.is_read_only,
        stored_state=lambda: {a: held.attributes for a, held in document.instances.items()},
        references=References(scan.cloud),
        environment=workspace.environment if workspace else None,
        owner=workspace.owner if workspace else None,
        is_a_set=reading.is_a_set,
        inline={},
    )
    evidence = replace(
        evidence, inline=inline_mirrors(evidence, opened.all_claims(subject.name).children)
    )
    seen = ParentsWithChild(earliest | baseline)
    children, _ = read_children(scan.children, evidence, whole, seen)
    on_the_unread = _children_of_the_unread(scan, subject, opened, reading, unresolved)
    baseline = {**seen.as_memory(), _BEFORE_DRIFT: history.digests}
    return Examined(
        subject,
        opened,
        reading,
        evidence,
        whole,
        history.renames,
        unresolved,
        children,
        on_the_unread,
        baseline,
    )


def compare(examined: Examined, ownership: Ownership) -> PlannedWorkspace:
    subject, evidence = examined.subject, examined.evidence
    document = examined.opened.document

    def others_claims(parents: set[str]) -> list[ChildClaim]:
        claims = [*ownership.own_child_claims(parents)]
        claims += ownership.found_child_claims(parents) if parents else ()
        # A workspace's last plan has claimed its inline children under their parents' addresses.
        return [claim for claim in claims if claim.target != subject.name]

    classified = compare_state(evidence, examined.opened.held.children, others_claims)
    candidates = [*classified.verdicts, *candidates_in(examined.children, evidence)]
    scan_state = {}
    if subject.stands_in:
        candidates = list(_beyond_the_last_plan(evidence, candidates))
    else:
        before = examined.baseline[_BEFORE_DRIFT].items()
        unread = {a: entry for a, entry in before if a not in examined.reading.read}
        scan_state[BASELINE_TOPIC] = examined.baseline | {
            "lineage": document.lineage,
            "resources": {},  # nothing is known of what code declares
            _BEFORE_DRIFT: {a: e for a, e in unread.items() if a in document.instances}
            | classified.baseline,
        }
    observation = Observation(
        Coverage(subject.name, CoverageStatus.CHECKED, "; ".join(classified.unwatched) or None),
        subject.tool,
        dropped=classified.dropped + left_out_of(examined.children),
        scan_state=scan_state,
        proof=_proof(examined),
        renames=examined.renames,
        inherited={finding.id for finding in subject.inherited},
        secrets=evidence.plan.secrets,
    )
    readings = plan_readings(evidence, classified) | dict.fromkeys(
        examined.reading.unread, NOT_READ
    )
    return PlannedWorkspace(
        observation,
        candidates=candidates,
        unchecked=unchecked_in(examined.children),
        earlier=evidence.earlier,
        readings=readings,
    )


def observation_of(
    scan: ScanInputs, examined: Examined, compared: PlannedWorkspace, ownership: Ownership
) -> Observation:
    earlier = [finding for on_address in compared.earlier.values() for finding in on_address]
    unchecked = [*_not_read(examined), *compared.unchecked]
    seen = unplanned.with_children(scan, compared.observation, examined.on_the_unread, ownership)
    seen = with_findings(seen, compared.candidates, earlier, unchecked, ownership, scan.children)
    if examined.subject.stands_in:
        return seen
    dropped = [
        replace(finding, note=_DROPPED.format(finding.id))
        for finding in examined.unresolved
        if finding.kind is Kind.DELETED
        and examined.renames.get(finding.address or "", finding.address)
        not in examined.whole.by_address
    ]
    coverage = replace(seen.coverage, reason=None).lacking(OUT_OF_SIGHT, NOT_MENDABLE)
    if seen.coverage.reason:
        coverage = replace(coverage, reason=f"{seen.coverage.reason}; {OUT_OF_SIGHT}")
    return replace(seen, coverage=coverage, findings=[*seen.findings, *dropped])


def _check_is_in_use(opened: OpenedState, reading: StateReading) -> None:
    in_a_cloud = [i for i in opened.document.instances.values() if not i.is_local]
    lost = sum(found.live is None for found in reading.read.values())
    if lost >= _FEWEST_LOST and lost >= _NEARLY_ALL * len(in_a_cloud):
        raise TrueupError(
            f"{lost} of its {len(in_a_cloud)} resources look deleted, so it is probably the state "
            "of something that was torn down. If so, remove the state, or leave it out of the scan"
        )


def _children_of_the_unread(
    scan: ScanInputs,
    subject: Subject,
    opened: OpenedState,
    reading: StateReading,
    unresolved: Sequence[Finding],
) -> unplanned.LiveChildren | None:
    """trueup's own calls can read them where there is no provider, but the account is in reach."""
    parents = [
        claim
        for claim in opened.held.claims
        if claim.account and claim.address in reading.unread
        if reading.unread[claim.address].is_account_reached
    ]
    # A refresh takes a reported child into its parent's state, which does not declare it.
    reported = {
        (finding.address, finding.child.family, key)
        for finding in unresolved
        if finding.child
        for key in (finding.child.key, EVERY_KEY)
    }
    inline = [c for c in opened.held.inline if (c.address, c.family, c.key) not in reported]
    owned = opened.held._replace(claims=parents, inline=inline)
    return unplanned.read_children(scan, subject.name, owned)


def _proof(examined: Examined) -> Proof:
    """Of the resources that have findings, since a scan keeps its proofs until it ends."""
    whole, reading = examined.whole, examined.reading
    addresses = {*examined.evidence.earlier, *(finding.address for finding in examined.unresolved)}
    relevant = Plan([r for r in whole.resources if r.address in addresses], whole.document)
    is_whole = len(reading.read) + len(reading.unread) == len(whole.resources)
    proof = plan_proof(relevant, lambda resource: resource.address in reading.read, is_whole)
    held = {resource.address for resource in relevant.resources}
    # A refresh drops a deleted resource from the state, just as removing its code does.
    proof.gaps.append(lambda earlier: earlier.kind is Kind.DELETED and earlier.address not in held)
    if examined.subject.stands_in:
        proof.gaps.append(lambda earlier: earlier.child is None)
    return proof


def _beyond_the_last_plan(
    evidence: WorkspaceEvidence, candidates: Sequence[Candidate]
) -> Iterator[Candidate]:
    """A plan's findings know the code, so they stay as they are, and only gain what is new."""
    grown: dict[str, tuple[Finding, Finding, list[Candidate]]] = {}
    for candidate in candidates:
        earlier = evidence.earlier.get(candidate.about.address or "", ())
        change = candidate.change
        if candidate.kind is Kind.DELETED and any(f.kind is Kind.DELETED for f in earlier):
            continue
        known = (old for f in earlier if f.is_drift and not f.child for old in f.changes)
        if change and any(is_about(candidate, o) and same(o.live, change.live) for o in known):
            continue
        obstacles = replace(_NO_PLAN, revert=()) if candidate.child else _NO_PLAN
        about = replace(candidate.about, obstacles=obstacles)
        yield replace(candidate, about=about, note=candidate.note or _FROM_THE_STATE)
        for finding in earlier:
            if finding.kind is candidate.kind and not finding.child:
                grown.setdefault(finding.id, (finding, about, []))[2].append(candidate)
    for finding, about, new in grown.values():
        for old in finding.changes:
            if not any(is_about(candidate, old) for candidate in new):
                yield Candidate(about, finding.kind, old)


def _not_read(examined: Examined) -> Iterator[Unchecked]:
    if too_new := examined.reading.too_new:
        why = (
            f"the provider on this machine is too old to compare {join_truncated(sorted(too_new))}"
        )
        yield Unchecked(why, lambda _: False, NOT_MENDABLE)
    by_obstacle: dict[Obstacle, list[str]] = defaultdict(list)
    for address, obstacle in examined.reading.unread.items():
        by_obstacle[obstacle].append(address)
    commonest = sorted(by_obstacle.items(), key=lambda item: -len(item[1]))
    for obstacle, addresses in commonest[:_MOST_REASONS]:
        why = truncate(mask_text(obstacle.reason, list(examined.evidence.plan.secrets)), 400)
        yield Unchecked(f"{_were_not_read(addresses)}: {why}", lambda _: False, obstacle.gaps)
    if rest := commonest[_MOST_REASONS:]:
        others = [address for _, addresses in rest for address in addresses]
        gaps = tuple(dict.fromkeys(gap for obstacle, _ in rest for gap in obstacle.gaps))
        yield Unchecked(f"{_were_not_read(others)}, for other reasons", lambda _: False, gaps)


def _were_not_read(addresses: Collection[str]) -> str:
    if len(addresses) == 1:
        return f"{min(addresses)} was not read"
    return f"{counted(len(addresses), 'resource')} were not read ({join_truncated(addresses)})"
