"""The baseline file's entries. Each converts to and from the `Suppression` that the store holds."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from trueup.model.drift.decision import changes_by_key, value_hash
from trueup.model.drift.finding import Category, Change, Finding, Kind, SeenValue, Severity, Status
from trueup.model.drift.suppression import Suppression, SuppressionKind
from trueup.model.estate.workspace import Claim
from trueup.model.secrets.text import has_name_hash, mask_address, mask_name, with_bare_masks


@dataclass(frozen=True, slots=True, kw_only=True)
class BaselineEntry:
    """A baseline suppression as the file holds it: digests of values, and never a value."""

    id: str
    workspace: str
    address: str | None = None
    resource_type: str
    resource_id: str | None = None
    account: str | None = None
    region: str | None = None
    kind: Kind
    severity: Severity
    category: Category
    who: str
    reason: str
    at: datetime
    covered: Mapping[str, SeenValue]

    @classmethod
    def of(cls, suppression: Suppression, finding: Finding | None) -> Self:
        """Without its finding, which the store may have forgotten, the values give its grade."""
        (claim,) = suppression.resources
        worst = max(
            suppression.covered.values(), key=lambda seen: (seen.severity or Severity.LOW).rank
        )
        kind = Kind.CHANGED if claim.address else Kind.UNMANAGED
        return cls(
            id=suppression.subject,
            workspace=claim.target,
            address=claim.address or None,
            resource_type=claim.resource_type,
            resource_id=claim.resource_id,
            account=claim.account,
            region=claim.region,
            kind=finding.kind if finding else kind,
            severity=worst.severity or Severity.LOW,
            category=worst.category or Category.OTHER,
            who=suppression.who,
            reason=suppression.reason,
            at=suppression.created_at,
            covered=suppression.covered,
        )

    def as_suppression(self) -> Suppression:
        # An earlier version wrote a secret in an address as it was, and a masked id with a hash.
        address = mask_address(self.address or "")
        name = self.resource_id
        if name and not has_name_hash(name):
            name = with_bare_masks(name)
        claim = Claim(
            self.workspace, address, self.resource_type, name, None, self.account, self.region
        )
        return Suppression(
            kind=SuppressionKind.BASELINE,
            who=self.who,
            reason=self.reason,
            created_at=self.at,
            subject=self.id,
            resources=(claim,),
            covered=self.covered,
        )

    def with_public_names(self) -> Self:
        """Without the hashes that tell masked names apart, which belong to one store."""
        return replace(
            self,
            address=self.address and with_bare_masks(mask_address(self.address)),
            resource_id=self.resource_id and with_bare_masks(mask_name(self.resource_id)),
            covered={
                key: replace(seen, path=with_bare_masks(mask_name(seen.path)))
                for key, seen in self.covered.items()
            },
        )

    def as_finding(self) -> Finding:
        """A stand-in to list and filter, where the store has never seen the finding."""
        return Finding(
            self.id,
            self.kind,
            self.workspace,
            self.address,
            self.resource_type,
            summary="",
            resource_id=self.resource_id,
            account=self.account,
            region=self.region,
            status=Status.BASELINED,
            severity=self.severity,
            category=self.category,
        )


def public_values(finding: Finding) -> dict[str, tuple[str, str]]:
    """By each change's key, the key and hash that the baseline file knows it by.

    They are made from what a report shows, so nothing in them comes from a secret.
    """
    shown = changes_by_key(replace(finding, changes=tuple(map(_as_shown, finding.changes))))
    pairs = zip(changes_by_key(finding), shown.items(), strict=True)
    return {key: (public_key, value_hash(change)) for key, (public_key, change) in pairs}


def public_entry(entry: BaselineEntry, finding: Finding) -> BaselineEntry:
    """An entry that has the finding's own keys and hashes, as the baseline file holds it."""
    public = public_values(finding)
    covered = {
        public[key][0]: replace(seen, value_hash=public[key][1], opened_at=None, value_since=None)
        for key, seen in entry.covered.items()
    }
    return replace(entry, covered=covered).with_public_names()


def _as_shown(change: Change) -> Change:
    if not change.masked and not change.former_hashes:
        return change
    parts = json.dumps([change.path, change.declared, change.recorded, change.live], default=str)
    path, declared, recorded, live = json.loads(with_bare_masks(parts))
    return Change(path, declared, recorded, live, change.element)
