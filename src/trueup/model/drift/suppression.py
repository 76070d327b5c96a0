"""A suppression: these values are accepted, by whom, why and until when.

Exceptions, baseline entries, acknowledgements, break-glass changes and incident entries are all
this record. `is_on` says which findings one is about, and the matcher in `triage` which of their
changes it covers. The kind decides only the status that a covered change gets, and how it ends.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Self

from trueup.model.drift.decision import changes_by_key, is_access, resource_of
from trueup.model.drift.finding import Finding, SeenValue
from trueup.model.estate.cloud_object import object_of
from trueup.model.estate.workspace import Claim
from trueup.model.secrets.text import with_bare_masks


class SuppressionKind(StrEnum):
    EXCEPTION = "exception"
    BASELINE = "baseline"
    BREAK_GLASS = "break-glass"
    INCIDENT = "incident"
    ACKNOWLEDGEMENT = "acknowledgement"


@dataclass(frozen=True, slots=True, kw_only=True)
class Suppression:
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    kind: SuppressionKind
    who: str
    reason: str
    created_at: datetime
    until: datetime | None = None
    ended_at: datetime | None = None
    incident: str | None = None

    subject: str  # a finding's id, or a resource's address, id or ARN
    workspace: str = ""  # in which to look for the subject; empty for all
    resources: tuple[Claim, ...] = ()  # the cloud objects that the subject named
    attribute: str = ""  # of an exception; empty for the resource's very existence

    # By the key of each change. Empty while it waits for a change that no scan has seen.
    covered: Mapping[str, SeenValue] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)  # each value in words, by its hash
    value: str | None = None  # what the change that it waits for was said to set
    ruled_out: tuple[str, ...] = ()  # the hashes of drift that is not that change

    def is_live(self, at: datetime) -> bool:
        return self.ended_at is None and (self.until is None or self.until > at)

    @property
    def excepted(self) -> dict[str, SeenValue]:
        """What an exception is for, without the unmanaged resource that it covers along with it."""
        return {
            key: seen
            for key, seen in self.covered.items()
            if not is_access(seen.path) and (seen.path or not self.attribute)
        }

    def is_on(self, finding: Finding) -> bool:
        """Whether the finding is about its object, and not another that has taken the address."""
        if self.resources:
            return any(self._holds(claim, finding) for claim in self.resources)
        names = (finding.id, finding.address, finding.resource_id, finding.arn)
        return self.subject in names and self.workspace in ("", finding.workspace)

    def concerns(self, finding: Finding) -> bool:
        """Whether the finding has a covered attribute, or may have while none is known."""
        if not self.is_on(finding):
            return False
        return not self.covered or any(key in self.covered for key in changes_by_key(finding))

    def moved_to(self, workspace: str, subject: str) -> Self:
        """An exception, after its resource has been renamed."""
        resources = tuple(
            replace(claim, target=workspace, address=claim.address and subject)
            for claim in self.resources
        )
        return replace(self, workspace=workspace, subject=subject, resources=resources)

    def _holds(self, claim: Claim, finding: Finding) -> bool:
        # An incident must find its change wherever that has gone, or it could close too soon.
        is_an_incident = self.kind is SuppressionKind.INCIDENT
        if is_an_incident and self.subject == finding.id:
            return True
        is_in_place = self.subject == finding.id or place_of(claim) == place_of(finding)
        held, drifted = object_of(claim), object_of(finding)
        if not held or not drifted:
            return is_in_place
        # Outside an account, as in two clusters, one id can name two things.
        is_unique = bool(held.account and drifted.account)
        return held.is_same(drifted) and (is_in_place or is_unique or is_an_incident)


def place_of(about: Claim | Finding) -> tuple[str, str]:
    """A workspace and a resource in it, spelled as in every store and in the baseline file."""
    if isinstance(about, Claim):
        return about.target, with_bare_masks(about.address or about.resource_id or "")
    return about.workspace, with_bare_masks(resource_of(about))
