"""Ask `PlanEffects.on` what applying a plan would do to one change of a finding."""

from collections.abc import Iterable
from dataclasses import replace

from trueup.aws.children.keys import EVERY_KEY, SHOWN, claim_of, declared_children, live_children
from trueup.aws.services import FAMILIES
from trueup.diff.normalise import as_list, has_unknown, same, without_empty
from trueup.diff.secrets import strings_in
from trueup.model.drift.change_kinds import is_reordering
from trueup.model.drift.decision import value_hash
from trueup.model.drift.finding import Change, Child, Finding, Kind
from trueup.model.estate.cloud_object import ObjectIndex, may_be_equal, object_of
from trueup.model.paths import split_path, value_at
from trueup.model.remedies.gate import Effect
from trueup.sources.workspaces.gate import overwrites
from trueup.terraform.plan.changes import planned
from trueup.terraform.plan.document import Plan, PlannedResource
from trueup.terraform.plan.sides import shaped

_WRITES = ("create", "update", "replace")


def without_destroys(plan: Plan) -> Plan:
    """The plan as if it left alone what it destroys, so that the drift on that is judged too."""
    resources = [
        replace(resource, actions=("no-op",), declared=resource.live)
        if resource.action == "delete" and not resource.deposed
        else resource
        for resource in plan.resources
    ]
    return Plan(resources, plan.document)


def child_writers(plan: Plan) -> list[tuple[Child, PlannedResource]]:
    """The children that the plan writes through standalone resources, on any parent."""
    return [
        (child, resource)
        for resource in plan.resources
        if resource.action in _WRITES and resource.declared
        for child in declared_children(resource.type, resource.declared)
    ]


def new_resources_by_name(plan: Plan) -> dict[str, list[PlannedResource]]:
    """The resources that the plan makes, under each id that their arguments give."""
    found: dict[str, list[PlannedResource]] = {}
    for resource in plan.resources:
        if resource.action in ("create", "replace"):
            for name in overwrites.names_in_arguments(resource):
                found.setdefault(name, []).append(resource)
    return found


class PlanEffects:
    def __init__(self, plan: Plan, judged: Iterable[Finding]) -> None:
        """`judged` are the findings that the plan itself shows."""
        self._plan = plan
        self._by_object = ObjectIndex((r.cloud_object, r) for r in plan.by_address.values())
        self._overwritten = {
            (finding.address, value_hash(change))
            for finding in judged
            if finding.kind in (Kind.CHANGED, Kind.UNAPPLIED) and finding.action
            for change in finding.changes
            if change.planned
        }
        self._writers: dict[tuple[str, str, str], list[PlannedResource]] = {}
        for child, resource in child_writers(plan):
            self._writers.setdefault((child.family, child.parent, child.key), []).append(resource)
        self._naming = new_resources_by_name(plan)

    def resource_of(self, finding: Finding) -> PlannedResource | None:
        cloud_object = object_of(finding)
        if cloud_object is None or finding.kind is Kind.DELETED:
            return self._plan.by_address.get(finding.address or "")
        return next(iter(self._by_object.find(cloud_object)), None)

    def on(self, finding: Finding, change: Change) -> Effect | None:
        """None if the change outlives the apply, or is no longer live."""
        resource = self.resource_of(finding)
        if finding.child:
            return self._on_child(finding, finding.child, resource)
        if finding.kind is Kind.UNMANAGED:
            return self._on_unmanaged(finding, resource)
        if self._is_set_by_another(finding, change, resource):
            return Effect.OVERWRITES
        if resource is None:
            return None
        if finding.kind is Kind.DELETED:
            return Effect.RECREATES if resource.action == "create" else None
        if (resource.address, value_hash(change)) in self._overwritten:
            is_removed = change.element and change.declared is None
            return Effect.REMOVES if is_removed else Effect.OVERWRITES
        if _is_destroyed(resource) and _is_lost(resource, change):
            return Effect.DESTROYS
        return None

    def _on_unmanaged(self, finding: Finding, imported: PlannedResource | None) -> Effect | None:
        if imported is None:
            is_replaced = any(
                overwrites.overwrites_unmanaged(w, finding) for w in self._on(finding)
            )
            return Effect.OVERWRITES if is_replaced else None
        if not imported.importing:
            return None
        if imported.action == "replace":
            return Effect.DESTROYS
        # An import may fill in defaults and tags, which takes nothing away.
        is_changed = any(
            without_empty(difference.live) and not has_unknown(difference.declared)
            for difference, _ in planned(self._plan, imported)
        )
        return Effect.OVERWRITES if is_changed else None

    def _is_set_by_another(
        self, finding: Finding, change: Change, resource: PlannedResource | None
    ) -> bool:
        if finding.kind is Kind.DELETED or not change.path:
            return False
        live = resource.live if resource else None
        return any(
            overwrites.overwrites_attribute(self._plan, writer, finding, change, live)
            for writer in self._on(finding)
            if writer is not resource
        )

    def _on(self, finding: Finding) -> list[PlannedResource]:
        """The new resources that name the finding's resource."""
        naming = self._naming.get(finding.resource_id or "", ())
        return [writer for writer in naming if _may_reach(writer, finding)]

    def _on_child(
        self, finding: Finding, child: Child, parent: PlannedResource | None
    ) -> Effect | None:
        if parent and parent.live is None:
            return None
        is_shown = parent is not None and child.attribute in SHOWN.get(parent.type, {})
        if parent and is_shown and not _holds(parent, parent.live, child):
            return None
        declarers = self._writers_of(finding, child, *overwrites.keys_of(child))
        exclusive = self._writers_of(finding, child, EVERY_KEY)
        if child.family in FAMILIES and FAMILIES[child.family].one_per_parent:
            declarers, exclusive = [*declarers, *exclusive], []
        if any(overwrites.overwrites_child(self._plan, writer, child) for writer in declarers):
            return Effect.OVERWRITES
        if declarers or (parent and parent.action == "replace" and self._keeps(parent, child)):
            return None
        if parent and _is_destroyed(parent):
            return Effect.DESTROYS
        if parent and is_shown and parent.action == "update" and not self._keeps(parent, child):
            return Effect.REMOVES
        is_left_out = any(child.key not in strings_in(writer.declared) for writer in exclusive)
        return Effect.REMOVES if is_left_out else None

    def _writers_of(self, finding: Finding, child: Child, *keys: str) -> list[PlannedResource]:
        parents = {child.parent, claim_of(child)[0]}
        return [
            writer
            for parent in parents
            for key in keys
            for writer in self._writers.get((child.family, parent, key), ())
            if _may_reach(writer, finding)
        ]

    def _keeps(self, parent: PlannedResource, child: Child) -> bool:
        if parent.action == "update" and (parent.unknown or {}).get(child.attribute) is True:
            block = self._plan.blocks.get(parent.config_address) or {}
            return child.attribute not in (block.get("expressions") or {})
        return _holds(parent, {"id": parent.id} | (parent.declared or {}), child)


def _may_reach(writer: PlannedResource, finding: Finding) -> bool:
    is_in_its_account = may_be_equal(writer.account, finding.account)
    return is_in_its_account and may_be_equal(writer.region, finding.region)


def _is_destroyed(resource: PlannedResource) -> bool:
    return resource.live is not None and resource.action in ("delete", "replace")


def _holds(parent: PlannedResource, values: dict[str, object] | None, child: Child) -> bool:
    children = live_children(parent.type, values or {})
    return any((other.family, other.key) == (child.family, child.key) for other in children)


def _is_lost(resource: PlannedResource, change: Change) -> bool:
    """Whether the live value is there before the apply and not after. A masked one may be."""
    if change.masked:
        return True
    before, after = (
        _has(value_at(shaped(resource, side), split_path(change.path)), change)
        for side in (resource.live, resource.declared)
    )
    return before and not (after and resource.declared is not None)


def _has(value: object, change: Change) -> bool:
    if is_reordering(change):
        return bool(value == change.live)
    if not change.element:
        return same(value, change.live)
    if change.live is None:
        return not any(same(element, change.declared) for element in as_list(value))
    return any(same(element, change.live) for element in as_list(value))
