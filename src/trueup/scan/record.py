"""The last step of a scan: `record` applies decisions and stores findings in one transaction."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from trueup.diff.masking_gate import mask_dropped, mask_finding
from trueup.diff.user_rules import marks_for
from trueup.model.drift.decision import resource_of
from trueup.model.drift.finding import Finding, Status, Tool, by_urgency
from trueup.model.drift.scan import Coverage, CoverageStatus, ManagedShare, ScanResult
from trueup.model.estate.target import TargetKind, kind_of
from trueup.model.secrets.known import NONE_KNOWN
from trueup.project import Project
from trueup.scan import proof
from trueup.scan.coverage import without_accepted_gaps
from trueup.sources.observation import Observation
from trueup.store.database import Connection
from trueup.store.drift import findings
from trueup.store.estate import shares, targets
from trueup.store.triage import suppressions
from trueup.triage.approvals.approvals import void_obsolete_requests
from trueup.triage.change_history import with_history
from trueup.triage.suppressions.apply_decisions import apply_decisions
from trueup.triage.suppressions.carry_over import carry_over


def record(
    project: Project,
    observations: Sequence[Observation],
    seen: list[Finding],
    passed_over: Sequence[Coverage],
    at: datetime,
    trigger: str,
    gone: Collection[str] = (),
) -> ScanResult:
    """`seen` are the observations' findings, classified. `at` is when the scan began.

    `gone` are targets that no longer exist. Those that have no observation are forgotten.
    """
    by_target = {observation.coverage.target: observation for observation in observations}
    seen = [_masked(project, finding, by_target.get(finding.workspace)) for finding in seen]
    covered = {entry.target: entry for entry in passed_over}
    covered |= {name: observation.coverage for name, observation in by_target.items()}
    coverage = [without_accepted_gaps(covered[name], project.config) for name in sorted(covered)]
    with project.store.write() as connection:
        known = targets.known(connection, by_target)
        # A scan that began later has finished first, and knows better. Not so with saved plans,
        # which may share nothing but a file name.
        outdated = {
            name
            for name, target in known.items()
            if target.scanned_at > at and target.tool is not Tool.PLAN_FILE
        }
        fresh = {finding.id: finding for finding in seen if finding.workspace not in outdated}
        current_targets = {n: o for n, o in by_target.items() if n not in outdated}
        fresh = carry_over(connection, fresh, at)
        stored = findings.by_ids(connection, fresh)
        unseen = _unseen(connection, by_target, fresh)
        proven = _proven(connection, current_targets, unseen.values(), fresh)
        kept = [
            _as_it_stays(finding, current_targets.get(finding.workspace))
            for finding in unseen.values()
            if finding.id not in proven and finding.workspace in by_target
        ]
        resolved = [replace(f, status=Status.RESOLVED, resolved_at=at) for f in proven.values()]
        standing = with_history(fresh.values(), stored, at) + kept
        _move_exceptions(connection, stored | unseen, standing)
        current = apply_decisions(connection, project.config, project.root, standing, at)
        findings.save(connection, current + resolved, at)
        if current or resolved:
            void_obsolete_requests(connection)
        for name in by_target.keys() - outdated:
            _save_target(connection, project, by_target[name], known.get(name), at)
        for name in set(gone) - by_target.keys():
            targets.forget(connection, name)
        targets.add_scan(connection, at, trigger, coverage)
    return ScanResult(
        at,
        tuple(sorted(current, key=by_urgency)),
        tuple(coverage),
        warnings=tuple(w for name in sorted(by_target) for w in by_target[name].warnings),
        dropped=tuple(mask_dropped(d) for n in sorted(by_target) for d in by_target[n].dropped),
        resolved=tuple(resolved),
        shares=_summed(share for observation in observations for share in observation.shares),
    )


def _masked(project: Project, finding: Finding, observation: Observation | None) -> Finding:
    marks = marks_for(project.config.secret_attributes, finding)
    return mask_finding(finding, observation.secrets if observation else NONE_KNOWN, marks)


def _unseen(
    connection: Connection, observed: Mapping[str, Observation], fresh: Mapping[str, Finding]
) -> dict[str, Finding]:
    """The unresolved findings that these targets have or inherit, and did not raise again."""
    inherited = {name for observation in observed.values() for name in observation.inherited}
    names = (findings.unresolved_ids(connection, observed) | inherited) - fresh.keys()
    found = findings.by_ids(connection, names).values()
    return {finding.id: finding for finding in found if finding.status is not Status.RESOLVED}


def _proven(
    connection: Connection,
    observed: Mapping[str, Observation],
    unseen: Iterable[Finding],
    fresh: Mapping[str, Finding],
) -> dict[str, Finding]:
    """The findings that this scan resolves."""
    heirs = {name: heir for heir in observed.values() for name in heir.inherited}
    proven = {}
    for finding in unseen:
        observation = heirs.get(finding.id) or observed.get(finding.workspace)
        if observation and proof.proves(observation.proof, _renamed(finding, observation)):
            proven[finding.id] = finding
    just_read = [name for name, observation in observed.items() if observation.proof.is_whole]
    declared = proof.declared_by(connection, just_read)
    return proven | {finding.id: finding for finding in declared if finding.id not in fresh}


def _renamed(finding: Finding, observation: Observation) -> Finding:
    address = observation.renames.get(finding.address or "")
    is_its_own = finding.workspace == observation.coverage.target
    return replace(finding, address=address) if address and is_its_own else finding


def _as_it_stays(finding: Finding, observation: Observation | None) -> Finding:
    if observation is None:
        return finding
    return proof.with_reason_to_stay(observation.proof, _renamed(finding, observation))


def _move_exceptions(
    connection: Connection, before: Mapping[str, Finding], after: Iterable[Finding]
) -> None:
    """An exception names a target and an address, so it has to follow a rename."""
    moves = {
        (earlier.workspace, resource_of(earlier)): (finding.workspace, resource_of(finding))
        for finding in after
        if (earlier := before.get(finding.id))
        and (earlier.workspace, resource_of(earlier)) != (finding.workspace, resource_of(finding))
    }
    suppressions.move_exceptions(connection, moves)


def _summed(regional: Iterable[ManagedShare]) -> tuple[ManagedShare, ...]:
    """Over the regions of each account."""
    sums: dict[tuple[str, str], ManagedShare] = {}
    for share in regional:
        key = (share.account, share.resource_type)
        so_far = sums.get(key, ManagedShare(*key, 0, 0))
        sums[key] = ManagedShare(
            *key,
            so_far.managed + share.managed,
            so_far.unmanaged + share.unmanaged,
            so_far.withheld + share.withheld,
        )
    return tuple(sums[key] for key in sorted(sums))


def _save_target(
    connection: Connection,
    project: Project,
    observation: Observation,
    known: targets.TargetRecord | None,
    at: datetime,
) -> None:
    complete_at = known.complete_at if known else None
    if observation.coverage.status is CoverageStatus.CHECKED:
        complete_at = at
    failed = observation.coverage.status is CoverageStatus.FAILED
    warnings = known.warnings if known and failed else tuple(observation.warnings)
    # A look that failed cannot tell whether the target is this project's or another's.
    root = known.root if known and failed else project.root
    target = targets.TargetRecord(
        observation.coverage, observation.tool, root, at, complete_at, warnings
    )
    targets.save(connection, target)
    targets.save_scan_states(connection, observation.coverage.target, observation.scan_state)
    if kind_of(observation.coverage.target) is TargetKind.INVENTORY:
        shares.save(connection, observation.coverage.target, observation.shares)
