"""Add to findings who caused them, and the AWS Config rules that their resources fail."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import TypeVar

from trueup.aws.client import AwsError
from trueup.aws.cloudtrail.attribution import EventIndex, service_for, with_actor
from trueup.aws.cloudtrail.history import write_events
from trueup.aws.config_rules import failures
from trueup.aws.services import GLOBAL_SERVICES, terraform_type
from trueup.model.clock import now
from trueup.model.drift.finding import Finding, Kind, Tool
from trueup.model.drift.scan import NOT_MENDABLE, Coverage, CoverageStatus
from trueup.model.estate.partitions import partition_of
from trueup.model.estate.target import Target, TargetKind
from trueup.sources.observation import Observation
from trueup.sources.retire import targets_where
from trueup.sources.source import ScanInputs
from trueup.store.drift import findings as stored_findings

T = TypeVar("T")
_Place = tuple[str, str]
_KINDS = (TargetKind.CLOUDTRAIL, TargetKind.CONFIG_RULES)


@dataclass(frozen=True, slots=True)
class Attributed:
    findings: list[Finding]
    observations: list[Observation]  # the coverage of what was asked
    gone: list[str]  # such targets that a scan of everything no longer had to ask


def attribute(scan: ScanInputs, findings: list[Finding]) -> Attributed:
    """Add who did it and what AWS Config says, before policy classifies the findings."""
    return _Attribution(scan).of(findings)


class _Attribution:
    """Each account and region is asked once, however many findings it has."""

    def __init__(self, scan: ScanInputs) -> None:
        self._scan = scan
        self._config = scan.project.config
        self._cloud = scan.cloud
        self._workers = scan.pool
        self._gaps: dict[str, dict[str, str]] = defaultdict(dict)  # by target, then region
        self._answered: set[str] = set()

    def of(self, findings: list[Finding]) -> Attributed:
        scan = self._scan
        earlier = {}
        if findings:
            with scan.project.store.read() as connection:
                earlier = stored_findings.by_ids(connection, [finding.id for finding in findings])
        scan.options.progress("cloudtrail", "reading")
        findings = self._with_actors(findings, earlier)
        scan.options.progress("cloudtrail", None)
        covered = [(account, region) for account, region in scan.accounts.regional_places if region]
        findings = self._with_config_rules(findings, covered)
        asked = {coverage.target: coverage for coverage in self._coverage()}
        gone = []
        if scan.options.only is None:
            gone = targets_where(
                scan.project, lambda t: t.kind in _KINDS and t.coverage.target not in asked
            )
        return Attributed(findings, [Observation(c, Tool.INVENTORY) for c in asked.values()], gone)

    def _with_actors(
        self, findings: list[Finding], earlier: Mapping[str, Finding]
    ) -> list[Finding]:
        settings = self._config.attribution
        if not settings.enabled:
            return findings
        findings = [_with_known_actor(finding, earlier.get(finding.id)) for finding in findings]
        wanted = {f.id: place for f in findings if not f.actor and (place := _trail_place(f))}
        since, most = now() - settings.lookback, settings.max_events
        asked = {
            place: self._workers.submit(place[0], write_events, self._cloud, *place, since, most)
            for place in set(wanted.values())
        }
        calls = {}
        for place, history in self._answers(Target.cloudtrail, asked):
            calls[place] = EventIndex(history.records)
            if not history.complete:
                self._gaps[Target.cloudtrail(place[0]).name][place[1]] = (
                    f"only the newest {most} writes were read"
                )
        return [
            with_actor(f, calls[wanted[f.id]], settings) if wanted.get(f.id) in calls else f
            for f in findings
        ]

    def _with_config_rules(
        self, findings: list[Finding], covered: Iterable[_Place]
    ) -> list[Finding]:
        """A global resource may be recorded in any of its account's regions."""
        if not self._config.config_rules:
            return findings
        drifted = [f for f in findings if f.account and f.kind is not Kind.UNAPPLIED]
        anywhere = {f.account for f in drifted if service_for(f) in GLOBAL_SERVICES}
        places = {(str(f.account), f.region) for f in drifted if f.region}
        places |= {place for place in covered if place[0] in anywhere}
        asked = {p: self._workers.submit(p[0], failures, self._cloud, *p) for p in places}
        rules: dict[tuple[str | None, ...], set[str]] = defaultdict(set)
        for (account, region), failing in self._answers(Target.config_rules, asked):
            for failure in failing:
                for key in failure.keys:
                    for where in (region, None):
                        rules[account, where, failure.resource_type, key].add(failure.rule)
        return [_with_rules(finding, rules) for finding in findings] if rules else findings

    def _coverage(self) -> list[Coverage]:
        found = []
        for target in sorted(self._answered | self._gaps.keys()):
            gaps = defaultdict(list)
            for region, reason in sorted(self._gaps.get(target, {}).items()):
                gaps[reason].append(region)
            said = "; ".join(f"{', '.join(regions)}: {reason}" for reason, regions in gaps.items())
            lacking = CoverageStatus.PARTIAL if target in self._answered else CoverageStatus.SKIPPED
            found.append(
                Coverage(
                    target, lacking if gaps else CoverageStatus.CHECKED, said or None, NOT_MENDABLE
                )
            )
        return found

    def _answers(
        self, target_of: Callable[[str], Target], asked: Mapping[_Place, Future[T]]
    ) -> list[tuple[_Place, T]]:
        answers = []
        for (account, region), answer in asked.items():
            try:
                answers.append(((account, region), answer.result()))
                self._answered.add(target_of(account).name)
            except AwsError as error:
                self._gaps[target_of(account).name][region] = str(error)
        return answers


def _trail_place(finding: Finding) -> _Place | None:
    service = service_for(finding)
    region = finding.region
    if service in GLOBAL_SERVICES:
        region = partition_of(finding.arn or finding.region).home_of(service)
    if finding.kind is Kind.UNAPPLIED or not finding.account or not region:
        return None
    return finding.account, region


def _with_known_actor(finding: Finding, earlier: Finding | None) -> Finding:
    """The same change has the same cause, also once CloudTrail has forgotten it."""
    if not earlier or not earlier.actor or earlier.resolved_at:
        return finding
    was, is_now = ([(c.path, c.live, c.secret_hash) for c in f.changes] for f in (earlier, finding))
    same = was == is_now or finding.kind is Kind.UNMANAGED
    return replace(finding, actor=earlier.actor) if same else finding


def _with_rules(finding: Finding, rules: Mapping[tuple[str | None, ...], set[str]]) -> Finding:
    region = None if service_for(finding) in GLOBAL_SERVICES else finding.region
    about = (finding.account, region, terraform_type(finding.resource_type))
    failed = {r for key in (finding.resource_id, finding.arn) for r in rules.get((*about, key), ())}
    return replace(finding, noncompliant=tuple(sorted(failed))) if failed else finding
