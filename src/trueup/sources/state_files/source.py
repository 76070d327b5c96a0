"""Bare state files as a source. With no code, only what hangs on their resources is checked."""

from collections.abc import Iterator
from dataclasses import replace

from trueup.aws.client import AwsError
from trueup.model.target import TargetKind
from trueup.model.workspace import AwsAccess, Claim
from trueup.ownership.claims import Claims
from trueup.project import Project
from trueup.sources.children.unplanned import with_children
from trueup.sources.observation import Observation, store_knowledge
from trueup.sources.retire import retire_unseen
from trueup.sources.source import RunningScan, Source, SourceScan
from trueup.sources.state_files.observe import observe_states
from trueup.sources.terraform.discovery.workspaces import Discovery
from trueup.sources.unread import unread_owners


class StateFileSource(Source):
    def has_targets(self, project: Project, discovery: Discovery) -> bool:
        return bool(project.config.states)

    def start(self, scan: RunningScan) -> SourceScan:
        return StateFileScan(scan)


class StateFileScan(SourceScan):
    def __init__(self, scan: RunningScan) -> None:
        self._scan = scan
        self._observations: list[Observation] = []
        self._owned: dict[str, Claims] = {}

    def read(self) -> None:
        scan = self._scan
        if not scan.options.wants_any(TargetKind.STATE_FILE):
            return
        for observation, held in observe_states(scan.project, scan.cloud, scan.options.wants):
            if held is None:
                scan.unread += unread_owners(scan.project, [observation.coverage.target])
            else:
                self._owned[observation.coverage.target] = self._placed(held)
            store_knowledge(scan.project, observation, scan.at)
            self._observations.append(observation)
        seen = {observation.coverage.target for observation in self._observations}
        self._observations += retire_unseen(scan, TargetKind.STATE_FILE, seen)

    def judge(self) -> Iterator[Observation]:
        for observation in self._observations:
            held = self._owned.pop(observation.coverage.target, None)
            yield with_children(self._scan, observation, held) if held else observation

    def _placed(self, held: Claims) -> Claims:
        """A bucket's or a zone's name is unique in the world, and its ARN has no account."""
        if not any(_is_unplaced(claim) for claim in held.claims):
            return held
        try:
            own = self._scan.cloud.account_of(AwsAccess())
        except AwsError:
            return held
        claims = [replace(c, account=own) if _is_unplaced(c) else c for c in held.claims]
        return held._replace(claims=claims)


def _is_unplaced(claim: Claim) -> bool:
    is_global = claim.resource_type in ("aws_s3_bucket", "aws_route53_zone")
    return is_global and claim.account is None and claim.arn is not None
