"""Turn what was read of one stack into its findings, coverage and proof.

Two things speak of each resource: CloudFormation's drift detection, and trueup's own comparison of
the whole resource. A difference that both see is reported as detection gives it. An earlier change
is resolved only by the one that found it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from trueup.diff.normalise import same
from trueup.diff.summary import summarise
from trueup.model.clock import now
from trueup.model.drift.finding import Change, Finding, Kind, Obstacles, Tool
from trueup.model.drift.proof import Proof, Reading, Seen
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus, Dropped, Gap
from trueup.model.estate.cloud_object import object_of
from trueup.model.paths import split_path
from trueup.model.secrets.hashing import keyed_hash
from trueup.model.text import counted, join_truncated, truncate
from trueup.sources.cloudformation.compare import (
    Comparison,
    Drift,
    Resource,
    Surroundings,
    compare_resource,
)
from trueup.sources.cloudformation.drift import (
    CHECKED,
    NOTHING_TO_CHECK,
    deleted_finding,
    finding_on,
    properties_in,
    stack_finding,
)
from trueup.sources.cloudformation.false_drift import INSTRUCTION, UNCHECKED, is_instruction
from trueup.sources.cloudformation.live import (
    STORED,
    TOPIC,
    UNREADABLE_TYPE,
    LiveResources,
    Remembered,
)
from trueup.sources.cloudformation.matching import ALIASED
from trueup.sources.cloudformation.observe import StackRead, claim_on
from trueup.sources.cloudformation.patch import unsent_properties
from trueup.sources.cloudformation.stacks import Description
from trueup.sources.cloudformation.template import secret_properties
from trueup.sources.observation import Observation
from trueup.sources.properties import Declared, attribute_name

_DENIED = Gap("drift-detection", "Allow the call that the reason names, and scan again.")
_KEY_DENIED = Gap(
    "key-alias", "Allow the scanner kms:DescribeKey, so that it can follow the alias."
)
_UNKNOWN_SHAPE = ("unknown-shape", "AWS gave an answer of an unknown shape")
_UNDECLARED = "The template does not set this, so no deployment will put it back."


@dataclass(slots=True)
class _Judged:
    """The stack's results so far."""

    findings: list[Finding] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    unchecked: list[Dropped] = field(default_factory=list)  # properties
    remembered: dict[str, Remembered] = field(default_factory=dict)
    in_doubt: set[str] = field(default_factory=set)  # ids of earlier findings
    proof: Proof = field(default_factory=lambda: Proof(is_whole=True))


def compute_stack_findings(
    read: StackRead,
    declared: Declared,
    earlier: Sequence[Finding] = (),
    surroundings: Callable[[str, Resource], Surroundings] = lambda *_: Surroundings(),
    at: datetime | None = None,
) -> Observation:
    """`earlier` are the stack's unresolved findings. `surroundings` also takes a logical id."""
    results = read.detection.drifts if read.detection else []
    drifts = {
        d["LogicalResourceId"]: d for d in results if d["StackResourceDriftStatus"] in CHECKED
    }
    judged = _Judged()
    if read.resources is None:
        return Observation(_coverage(read, judged), Tool.CLOUDFORMATION)
    changed = {finding.address: finding for finding in earlier if finding.kind is Kind.CHANGED}
    for listed in read.resources:
        name = listed["LogicalResourceId"]
        judge = _ResourceJudge(read, listed, drifts.get(name), judged)
        judge.by_detection(declared)
        if resource := read.live and read.live.read.get(name):
            judge.by_comparison(resource, surroundings(name, resource), at or now())
        judge.conclude(changed.get(name))
    judged.proof.gaps.append(lambda finding: finding.id in judged.in_doubt)
    state = {TOPIC: STORED.dump_python(judged.remembered, mode="json")} if read.live else {}
    return Observation(
        _coverage(read, judged),
        Tool.CLOUDFORMATION,
        judged.findings,
        dropped=list(dict.fromkeys([*judged.dropped, *judged.unchecked])),
        scan_state=state,
        proof=judged.proof,
    )


class _ResourceJudge:
    def __init__(
        self, read: StackRead, listed: Description, drift: Description | None, judged: _Judged
    ) -> None:
        self._read = read
        self._listed = listed
        self._name = listed["LogicalResourceId"]
        self._drift = drift
        self._judged = judged
        self._secret = secret_properties(read.template, self._name)
        self._finding: Finding | None = None
        self._unchecked: list[Dropped] = []
        self._is_compared = False
        self._physical_id = keyed_hash(listed["PhysicalResourceId"])
        last = read.remembered.get(self._name)
        self._last = last if last and last.physical_id == self._physical_id else None

    def by_detection(self, declared: Declared) -> None:
        read = self._read
        if self._drift:
            self._finding, dropped = stack_finding(
                read.stack, self._drift, declared, self._secret, read.references
            )
            self._judged.dropped += dropped
            self._unchecked += [d for d in dropped if (d.rule, d.reason) in UNCHECKED]
            return
        unread = read.live.unread.get(self._name) if read.live else None
        if unread and unread.is_missing and (unread.is_identified or self._last):
            self._finding = deleted_finding(read.stack, self._listed, {}, ())

    def by_comparison(self, resource: Resource, around: Surroundings, at: datetime) -> None:
        baseline = self._last.baseline if self._last else None
        try:
            comparison = compare_resource(resource, baseline, around)
        except (AttributeError, LookupError, TypeError, ValueError):
            # The error's own text may quote a value, and one resource must not end the scan.
            self._unchecked.append(self._entry("*", *_UNKNOWN_SHAPE))
            return
        self._is_compared = True
        self._note(comparison, resource)
        if self._finding and self._finding.kind is Kind.DELETED:
            return  # it was made again after detection looked, and the next scan will tell
        detected = self._finding.changes if self._finding else ()
        changes: list[Change] = []
        obstructed: list[str] = []
        for drift in comparison.drifts:
            if self._detection_accepts(drift, resource):
                why = "CloudFormation takes the live value for the declared one"
                self._judged.dropped.append(self._entry(drift.changes[0].path, "same-value", why))
                continue
            new = [change for change in drift.changes if not _is_among(change, detected)]
            changes += new
            if drift.obstacle or unsent_properties(resource):
                obstructed += [change.path for change in new]
        undetected = sorted({change.attribute for change in changes if change.planned})
        remembered = Remembered(self._physical_id, at, comparison.baseline, undetected)
        self._judged.remembered[self._name] = remembered
        if changes:
            stack = self._read.stack
            if references := around.references:
                changes = [references.with_deployment(*stack.place, change) for change in changes]
            finding = self._finding or finding_on(
                stack, self._listed, Kind.CHANGED, resource.declared, self._secret
            )
            finding = replace(finding, obstacles=Obstacles(revert=tuple(obstructed)))
            self._finding = _with_changes(finding, changes)

    def conclude(self, earlier: Finding | None) -> None:
        judged = self._judged
        if self._last:
            judged.remembered.setdefault(self._name, self._last)
        judged.unchecked += self._unchecked
        finding = self._finding
        is_gone = finding is not None and finding.kind is Kind.DELETED
        if earlier and not is_gone and (unproven := list(self._unproven(earlier))):
            judged.in_doubt.add(earlier.id)
            if finding and earlier.resource_id == finding.resource_id:
                kept = [change for change in unproven if not _is_among(change, finding.changes)]
                finding = _with_changes(finding, kept)
        if finding:
            judged.findings.append(finding)
        seen = Seen.COMPARED if self._drift or self._is_compared else Seen.NOT_READ
        claim = claim_on(self._read.stack, self._listed)
        reading = Reading(Seen.GONE if is_gone else seen, object_of(claim), claim.account)
        judged.proof.add(self._name, reading)

    def _unproven(self, earlier: Finding) -> Iterator[Change]:
        """The earlier changes about which this scan can say nothing."""
        undetected = self._last.undetected if self._last else ()
        for change in earlier.changes:
            needs_comparison = not change.planned or change.attribute in undetected
            has_looked = self._is_compared if needs_comparison else self._drift is not None
            is_unchecked = any(_is_within(change.path, entry.path) for entry in self._unchecked)
            if not has_looked or (change.planned and is_unchecked):
                yield change

    def _note(self, comparison: Comparison, resource: Resource) -> None:
        self._judged.dropped += [self._entry(*entry) for entry in comparison.dropped]
        actual = properties_in(self._drift and self._drift.get("ActualProperties"))
        detected = {attribute_name(name) for name in actual.keys() - set(self._secret)}
        names = {attribute_name(name): name for name in resource.declared}
        known = {entry.path for entry in self._unchecked}
        for path, rule, reason in comparison.unchecked:
            attribute = str(split_path(path)[0])
            if is_instruction(resource.type_name, names.get(attribute, "")):
                self._judged.dropped.append(self._entry(path, *INSTRUCTION))
            elif attribute not in detected and attribute not in known:
                self._unchecked.append(self._entry(path, rule, reason))

    def _detection_accepts(self, drift: Drift, resource: Resource) -> bool:
        """Whether CloudFormation saw this very value, and did not call it a difference."""
        name = drift.path[0]
        if self._drift is None or not drift.changes[0].planned:
            return False
        flagged = (d["PropertyPath"] for d in self._drift.get("PropertyDifferences") or ())
        actual = properties_in(self._drift.get("ActualProperties"))
        is_same = name in actual and same(actual[str(name)], resource.live.get(str(name)))
        return is_same and not any(f"{path}/".startswith(f"/{name}/") for path in flagged)

    def _entry(self, path: str, rule: str, reason: str) -> Dropped:
        return Dropped(self._read.stack.name, self._name, path, rule, reason)


def _with_changes(finding: Finding, more: Sequence[Change]) -> Finding:
    changes = (*finding.changes, *more)
    if not more:
        return finding
    note = None if any(change.planned for change in changes) else _UNDECLARED
    return replace(finding, changes=changes, summary=summarise(changes), note=note)


def _is_among(change: Change, others: Sequence[Change]) -> bool:
    """Detection gives a declared property whole, and may number its elements in another way."""
    if change.planned:
        return any(other.planned and other.attribute == change.attribute for other in others)
    return any(_is_within(change.path, o.path) or _is_within(o.path, change.path) for o in others)


def _is_within(path: str, outer: str) -> bool:
    steps = split_path(outer)
    return split_path(path)[: len(steps)] == steps


def _coverage(read: StackRead, judged: _Judged) -> Coverage:
    problems = list(read.problems)
    gaps = [_DENIED] if read.has_failed else []
    live = read.live or LiveResources()
    unread: dict[str, list[str]] = defaultdict(list)
    unchecked, resting = [], 0
    for resource in read.resources if read.resources and (read.detection or read.live) else ():
        name, kind = resource["LogicalResourceId"], resource["ResourceType"]
        seen = judged.proof.by_address[name].seen
        if kind in NOTHING_TO_CHECK or seen is Seen.GONE or name in live.read:
            continue
        if why := live.unread.get(name):
            if seen is not Seen.NOT_READ or why.reason != UNREADABLE_TYPE:
                unread[why.reason].append(name)
            gaps += [why.gap] if why.gap and why.gap not in gaps else []
        elif name in read.remembered:
            resting += 1
            continue
        if seen is Seen.NOT_READ:
            unchecked.append(f"{name} ({kind})")
    if unchecked:
        problems.append(f"CloudFormation did not check {join_truncated(unchecked, 10)}")
    if read.detection and read.detection.problem:
        problems.append(truncate(read.detection.problem, 300))
    reasons = [f"{join_truncated(names)} ({truncate(why, 200)})" for why, names in unread.items()]
    if reasons:
        problems.append(f"did not read all properties of {join_truncated(reasons, 5)}")
    if resting:
        problems.append(f"{counted(resting, 'resource')} will be read whole in rotation")
    if judged.unchecked:
        named = (f"{entry.address}.{entry.path} ({entry.rule})" for entry in judged.unchecked)
        problems.append(f"could not compare {join_truncated(dict.fromkeys(named), 10)}")
    if any(entry.rule == ALIASED[0] for entry in judged.unchecked):
        gaps.append(_KEY_DENIED)
    if problems:
        return Coverage(read.stack.name, CoverageStatus.PARTIAL, "; ".join(problems), tuple(gaps))
    status = CoverageStatus.SKIPPED if read.skipped else CoverageStatus.CHECKED
    return Coverage(read.stack.name, status, read.skipped, NOT_MENDABLE)
