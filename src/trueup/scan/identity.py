"""Give each finding the id that the store has for it, so that it follows its cloud object.

A source makes an id from a target and an address. After a rename that would be a new finding, and
where another object takes the address it would be someone else's.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from trueup.aws.children.keys import child_added_by
from trueup.diff.normalise import same
from trueup.model.drift.finding import Finding, Kind, Status, Tool, expected_half_id, finding_id
from trueup.model.estate.cloud_object import ObjectIndex, may_be_equal, object_of
from trueup.project import Project
from trueup.sources.observation import Observation
from trueup.store.database import Connection
from trueup.store.drift import findings


def with_stored_ids(project: Project, observations: Sequence[Observation]) -> list[Observation]:
    if not any(observation.findings for observation in observations):
        return list(observations)
    taken: set[str] = set()
    with project.store.read() as connection:
        matchers = {
            position: _Matcher(connection, observation, taken)
            for position, observation in enumerate(observations)
            if any(finding.address for finding in observation.findings)
        }
        for step in (
            _Matcher.match_in_place,
            _Matcher.match_moved,
            _Matcher.match_guessed_kinds,
            _Matcher.name_the_rest,
        ):
            for matcher in matchers.values():
                step(matcher)
    return [
        replace(seen, findings=matchers[position].findings) if position in matchers else seen
        for position, seen in enumerate(observations)
    ]


class _Matcher:
    """Matches one target's findings. Each stored id is given out once in a scan."""

    def __init__(self, connection: Connection, observation: Observation, taken: set[str]) -> None:
        self._connection = connection
        self._observation = observation
        self._taken = taken
        self.findings = list(observation.findings)
        self._unmatched = dict(enumerate(observation.findings))
        self._holders = findings.by_ids(connection, [f.id for f in observation.findings])
        self._stored = self._stored_candidates()

    def match_in_place(self) -> None:
        renames = self._observation.renames
        by_place: dict[Hashable, list[Finding]] = {}
        for stored in self._stored:
            if stored.workspace == self._observation.coverage.target:
                address = renames.get(stored.address or "", stored.address)
                by_place.setdefault((address, _subject(stored)), []).append(stored)
        for position, finding in list(self._unmatched.items()):
            here = by_place.get((finding.address, _subject(finding)), [])
            self._take_first(position, (s for s in here if _is_about_the_same(s, finding)))

    def match_moved(self) -> None:
        by_object = ObjectIndex((object_of(stored), stored) for stored in self._stored)
        for position, finding in list(self._unmatched.items()):
            if finding.kind is not Kind.UNAPPLIED:
                alike = by_object.find(object_of(finding))
                self._take_first(position, (s for s in alike if _subject(s) == _subject(finding)))

    def match_guessed_kinds(self) -> None:
        """From a state alone, `changed`, `hidden` and `attached` cannot always be told apart."""
        guessed = (s for s in self._stored if s.tool is Tool.INVENTORY and s.resolved_at is None)
        by_object = ObjectIndex((object_of(stored), stored) for stored in guessed)
        for position, finding in list(self._unmatched.items()):
            if finding.kind is not Kind.UNAPPLIED and finding.tool is not Tool.INVENTORY:
                alike = by_object.find(object_of(finding))
                self._take_first(position, (s for s in alike if _share_a_change(s, finding)))

    def name_the_rest(self) -> None:
        """An id is used again only for drift that has come back to the same address."""
        for position, finding in list(self._unmatched.items()):
            name = finding.id
            holder = self._holders.get(name)
            while name in self._taken or (holder and not _has_ended_at(holder, finding)):
                name = finding_id(name, finding.account, finding.resource_id)
                holder = findings.by_ids(self._connection, [name]).get(name)
            self._name(position, name)

    def _take_first(self, position: int, candidates: Iterator[Finding]) -> None:
        stored = next((stored for stored in candidates if stored.id not in self._taken), None)
        if stored:
            self._name(position, stored.id)

    def _name(self, position: int, name: str) -> None:
        finding = self._unmatched.pop(position)
        self._taken.add(name)
        if finding.id != name:
            self.findings[position] = replace(finding, id=name)

    def _stored_candidates(self) -> list[Finding]:
        """The target's own findings and those that it inherits, the unresolved ones first."""
        observation = self._observation
        target = observation.coverage.target
        wanted = findings.unresolved_ids(self._connection, [target]) | set(observation.inherited)
        objects = [f.resource_id for f in observation.findings if f.resource_id]
        wanted |= findings.ids_about_objects(self._connection, target, objects)
        found = self._holders | findings.by_ids(self._connection, wanted - self._holders.keys())
        halves = {expected_half_id(name) for name in found}
        candidates = (
            stored
            for stored in found.values()
            if stored.id not in halves
            and (stored.workspace == target or stored.id in observation.inherited)
        )
        return sorted(candidates, key=lambda stored: stored.status is Status.RESOLVED)


def _subject(finding: Finding) -> Hashable:
    """What tells the findings on one resource apart."""
    child = finding.child
    return finding.kind, child and child.family, child and child.key


def _is_about_the_same(stored: Finding, seen: Finding) -> bool:
    """For two findings at one address. What is deleted or unapplied is known by its address."""
    cloud_object = object_of(stored)
    if cloud_object is None or stored.kind in (Kind.DELETED, Kind.UNAPPLIED):
        return may_be_equal(stored.account, seen.account)
    return cloud_object.is_same(object_of(seen))


def _share_a_change(stored: Finding, seen: Finding) -> bool:
    added = filter(None, (child_added_by(seen.resource_type, change) for change in seen.changes))
    if stored.child and (stored.child.family, stored.child.key) in [
        (child.family, child.key) for child in added
    ]:
        return True
    return any(
        old.path == new.path and same(old.live, new.live)
        for old in stored.changes
        for new in seen.changes
    )


def _has_ended_at(holder: Finding, seen: Finding) -> bool:
    same_place = (holder.workspace, holder.address) == (seen.workspace, seen.address)
    same_account = may_be_equal(holder.account, seen.account)
    return holder.status is Status.RESOLVED and same_place and same_account
