"""Choose what an import takes: the findings that were asked for, and all that belongs to them.

A part is taken only if no other code holds it, and if it passes the checks that it would have to
pass had it been asked for by itself.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from trueup.aws.children.reads import ChildReader
from trueup.aws.imports.parts import Part, PartFinder, import_id_of, name_as_parent
from trueup.aws.services import FAMILIES
from trueup.guards import ownership as guards
from trueup.model.drift.finding import Finding, Kind, Status, finding_id
from trueup.model.remedies.imports import Import
from trueup.model.remedies.refusal import Objection, Stop
from trueup.model.secrets.text import mask_text
from trueup.model.text import join_truncated
from trueup.ownership.owners import Ownership
from trueup.project import Project
from trueup.remedy.request import RemedyRequest
from trueup.scan.run import current_ownership
from trueup.sources.cloud import cloud_for
from trueup.sources.inventory.findings import unmanaged_finding
from trueup.store.drift import findings
from trueup.triage.decide import missing_sign_off


@dataclass(slots=True)
class Selection:
    imports: list[Import] = field(default_factory=list)  # each parent before its parts
    left_out: list[tuple[Import, Objection]] = field(default_factory=list)
    reported: set[str] = field(default_factory=set)  # the ids of those that are stored findings

    def under(self, chosen: Sequence[Finding]) -> list[Import]:
        """The imports in the trees of these findings."""
        ids = {finding.id for finding in chosen}
        found: dict[str | None, Import] = {}
        for item in self.imports:
            if item.parent in found or (item.parent is None and item.id in ids):
                found[item.id] = item
        return list(found.values())

    def leave_out(self, objections: Mapping[str, Objection]) -> None:
        """Take out the imports with these ids."""
        self.left_out += [(i, objections[i.id]) for i in self.imports if i.id in objections]
        self.imports = [item for item in self.imports if item.id not in objections]

    def findings(self) -> list[Finding]:
        """The stored findings that the imports resolve."""
        return [item.finding for item in self.imports if item.id in self.reported]

    def left_out_lines(self) -> list[str]:
        """For the parts. Those that were left out for one reason stand together."""
        by_reason = defaultdict(list)
        for item, objection in self.left_out:
            if not item.is_chosen:
                by_reason[objection.message].append(item.label)
        lines = ["Left out:"] if by_reason else []
        for reason, labels in by_reason.items():
            lines += [f"  ✗ {join_truncated(labels, 5)}", f"    {reason}"]
        return [mask_text(line) for line in lines]


def with_parts(project: Project, chosen: Sequence[Finding], request: RemedyRequest) -> Selection:
    with current_ownership(project) as ownership:
        return _Selector(project, ownership, request).select(chosen)


class _Selector:
    def __init__(self, project: Project, ownership: Ownership, request: RemedyRequest) -> None:
        self._project = project
        self._ownership = ownership
        self._request = request
        self._finder = PartFinder(ChildReader(cloud_for(project)))
        self._selection = Selection()
        self._taken: dict[tuple[str | None, ...], Import] = {}

    def select(self, chosen: Sequence[Finding]) -> Selection:
        for finding in chosen:
            self._selection.reported.add(finding.id)
            self._choose(finding)
        waiting = list(self._taken.values())
        for item in waiting:
            waiting += self._take_parts(item)
        parts = defaultdict(list)
        for item in self._taken.values():
            parts[item.parent].append(item)

        def tree(parent: str | None) -> Iterator[Import]:
            for item in parts[parent]:
                place = (str(item.finding.account), item.finding.region)
                described = self._finder.described(item.resource_type, item.import_id, *place)
                yield replace(item, described=described)
                yield from tree(item.id)

        self._selection.imports = list(tree(None))
        return self._selection

    def _choose(self, finding: Finding) -> None:
        if finding.child is None:
            import_id = import_id_of(finding.resource_type, str(finding.resource_id), finding.arn)
            part = Part(finding.resource_type, import_id)
        elif finding.child.family in FAMILIES:
            part = self._finder.child_part(finding.child)
        else:
            problem = f"declare it as {finding.child.family}, with an `import` block"
            part = Part(finding.child.family, finding.child.key, problem=problem)
        item = Import(finding, part.resource_type, part.import_id, is_chosen=True)
        if part.problem:
            self._selection.left_out.append((item, Objection(Stop.UNFIXABLE, part.problem)))
        elif objection := self._objection(finding):
            self._selection.left_out.append((item, objection))
        else:
            self._taken[_key(item)] = item

    def _take_parts(self, parent: Import) -> Iterator[Import]:
        """Gives those that are new."""
        about = parent.finding
        if about.child is None and about.resource_type == parent.resource_type:
            name, arn = str(about.resource_id), about.arn
        else:
            name, arn = name_as_parent(parent.resource_type, parent.import_id), None
        place = (str(about.account), about.region)
        for part in self._finder.parts_of(parent.resource_type, name, arn, *place):
            import_id = parent.import_id if part.import_id == name else part.import_id
            item = Import(_finding_for(part, about), part.resource_type, import_id, parent.id)
            if known := self._taken.get(_key(item)):
                if known.parent is None and part.item:  # chosen too, and now it has its place
                    del self._taken[_key(item)]
                    self._taken[_key(item)] = replace(known, parent=parent.id)
                continue
            item, objection = self._checked(item, part)
            if objection:
                self._selection.left_out.append((item, objection))
            else:
                self._taken[_key(item)] = item
                yield item

    def _checked(self, item: Import, part: Part) -> tuple[Import, Objection | None]:
        """The import, with its stored finding if it has one, and why it may not be taken."""
        if part.problem:
            return item, Objection(Stop.UNFIXABLE, part.problem)
        about = item.finding
        if part.id:  # a state knows a setting by its own type and id
            about = replace(about, resource_type=part.resource_type, resource_id=part.id, arn=None)
        verdict = self._ownership.holder_of(about)
        if holder := verdict.holder:
            return item, Objection(Stop.STALE, f"{holder.address} in {holder.target} declares it")
        if not part.is_reported:
            unread = (f"{owner.reason}, and may declare it" for owner in verdict.unread)
            return item, next((Objection(Stop.BUSY, why) for why in unread), None)
        with self._project.store.read() as connection:
            stored = findings.by_ids(connection, [item.id]).get(item.id)
            if stored is None or stored.status is Status.RESOLVED:
                return item, Objection(Stop.STALE, "the last scan did not report it as unmanaged")
            missing = missing_sign_off(connection, self._project, stored, self._request.who)
        self._selection.reported.add(stored.id)
        item = replace(item, finding=stored)
        if stored.status is Status.EXPECTED:
            return item, Objection(Stop.POLICY, "the allowlist leaves it to another system")
        return item, Objection(Stop.SIGN_OFF, missing) if missing else self._objection(stored)

    def _objection(self, finding: Finding) -> Objection | None:
        objections = guards.against_import(self._ownership, finding)
        return next((o for o in objections if o.guard not in self._request.overrides), None)


def _key(item: Import) -> tuple[str | None, ...]:
    region = None if item.resource_type.startswith("aws_iam_") else item.finding.region
    return item.finding.account, region, item.resource_type, item.import_id


def _finding_for(part: Part, parent: Finding) -> Finding:
    if part.item:
        return unmanaged_finding(part.item, parent.workspace)
    name = finding_id(parent.account, parent.region, part.resource_type, part.import_id)
    child = part.child and replace(part.child, label=mask_text(part.child.label))
    kind = Kind.ATTACHED if child else Kind.UNMANAGED
    return replace(parent, id=name, kind=kind, child=child, changes=(), signs=())
