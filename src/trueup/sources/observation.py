"""The result of scanning one target: its findings, its coverage and what was really read.

Each `Source` returns one `Observation` for each target, and `scan/run.py` attributes, grades and
records it. A finding that is absent is resolved only if `proof` shows that its resource was read.
Use `failure` for a target that could not be read at all.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from trueup.config.schema import Config
from trueup.diff.user_rules import without_noise
from trueup.model.drift.finding import Finding, Tool
from trueup.model.drift.proof import Proof
from trueup.model.drift.scan import CodeWarning, Coverage, CoverageStatus, Dropped, ManagedShare
from trueup.model.secrets.known import NONE_KNOWN, KnownSecrets


@dataclass(frozen=True, slots=True)
class Observation:
    coverage: Coverage
    tool: Tool
    findings: Sequence[Finding] = ()  # masked
    dropped: Sequence[Dropped] = ()
    warnings: Sequence[CodeWarning] = ()
    shares: Sequence[ManagedShare] = ()
    # What the next scan is to know: JSON without secrets, by topic. It is stored with the findings.
    scan_state: Mapping[str, Any] = field(default_factory=dict)
    proof: Proof = field(default_factory=Proof)
    renames: Mapping[str, str] = field(default_factory=dict)  # new addresses, by the last scan's
    inherited: Collection[str] = ()  # ids of other targets' findings on its new objects
    secrets: KnownSecrets = field(default=NONE_KNOWN, repr=False)  # to keep out of its findings
    is_target: bool = True  # if not, its coverage is reported and the store keeps nothing of it


def failure(target: str, tool: Tool, reason: str) -> Observation:
    return Observation(Coverage(target, CoverageStatus.FAILED, reason), tool)


def passed_over(coverage: Coverage) -> Observation:
    return Observation(coverage, Tool.INVENTORY, is_target=False)


def drop_noise(observation: Observation, config: Config) -> Observation:
    """Leave out the changes that trueup.yaml calls noise."""
    findings, dropped = without_noise(list(observation.findings), config.noise)
    return replace(observation, findings=findings, dropped=[*observation.dropped, *dropped])
