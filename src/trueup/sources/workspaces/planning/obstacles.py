"""Note what a scan can already tell of a revert or an adoption that would be refused."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from trueup.diff.normalise import UNKNOWN, has_unknown
from trueup.model.drift.assessment import Direction
from trueup.model.drift.finding import Change, Kind, Obstacles
from trueup.model.errors import TrueupError
from trueup.sources.children.parents import Candidate
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.sources.workspaces.drift.write_only import write_only_values
from trueup.sources.workspaces.revert.held_back import can_be_ignored, is_unreported
from trueup.sources.workspaces.revert.steps import creation, planned_changes
from trueup.sources.workspaces.revert.unrecorded_content import unrecorded_content
from trueup.sources.workspaces.revert.written_values import WrittenValues
from trueup.terraform.editing.adoption import Adoption
from trueup.terraform.editing.editor import CodeEditor
from trueup.terraform.plan.document import PlannedResource

_DRIFT = (Kind.CHANGED, Kind.DELETED, Kind.HIDDEN)
_RESOURCE_REFERENCE = re.compile(r"'([\w-]+\.[\w-]+)'")
_MOST_RESOURCES = 500  # in one workspace; the rest get no forecast, so that a scan stays linear


def with_obstacles(
    candidates: Sequence[Candidate],
    evidence: WorkspaceEvidence,
    editor: CodeEditor,
    applied: Mapping[str, str],
) -> list[Candidate]:
    drift: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        if candidate.kind in _DRIFT:
            drift.setdefault(str(candidate.about.address), []).append(candidate)
    forecast = _Forecast(evidence, editor, applied, drift)
    found = {address: forecast.of(address) for address in list(drift)[:_MOST_RESOURCES]}
    return [
        replace(c, about=replace(c.about, obstacles=found[c.about.address]))
        if c.kind in _DRIFT and c.about.address in found
        else c
        for c in candidates
    ]


class _Forecast:
    def __init__(
        self,
        evidence: WorkspaceEvidence,
        editor: CodeEditor,
        applied: Mapping[str, str],
        drift: Mapping[str, Sequence[Candidate]],
    ) -> None:
        self._evidence = evidence
        self._plan = evidence.plan
        self._editor = editor
        self._written = WrittenValues(evidence.plan, evidence.code or {}, applied)
        self._drift = drift
        self._missing = {r.config_address for r in self._plan.resources if r.action == "create"}

    def of(self, address: str) -> Obstacles:
        resource = self._plan.by_address[address]
        paths = {c.change.path if c.change else "" for c in self._drift[address]}
        return Obstacles(
            revert=tuple(sorted(paths)) if self._stops_a_revert(resource) else (),
            adopt=tuple(sorted(set(self._without_a_draft(resource)))),
            ignore=self._why_not_ignored(resource),
        )

    def _why_not_ignored(self, resource: PlannedResource) -> str | None:
        try:
            return self._editor.why_shared(self._editor.resource(resource.config_address)[0])
        except TrueupError:
            return None  # an exemption will find out, and say where

    def _changes(self, address: str) -> list[Change]:
        return [c.change for c in self._drift.get(address, ()) if c.change]

    def _without_a_draft(self, resource: PlannedResource) -> Iterator[str]:
        probe = self._evidence.probe
        signs = {row.sign for row in write_only_values(self._evidence, resource)}
        for candidate in self._drift[resource.address]:
            change = candidate.change
            if change and change.path in signs:  # the value behind it cannot be read
                yield change.path
                continue
            plan = probe if probe and candidate.kind is Kind.HIDDEN else self._plan
            try:
                seen = plan.by_address.get(resource.address, resource)
                adoption = Adoption(self._editor, plan, seen, [change] if change else [])
                for delta in adoption.deltas:
                    adoption.drafts(delta)
            except (TrueupError, LookupError, TypeError, ValueError, AttributeError):
                # Code of a shape that nobody foresaw must not fail a scan.
                yield change.path if change else ""

    def _as_reverted(self, resource: PlannedResource) -> PlannedResource:
        """A revert of `hidden` drift lifts the ignore, so its plan is like the probe's."""
        probe = self._evidence.probe
        is_hidden = any(c.kind is Kind.HIDDEN for c in self._drift[resource.address])
        lifted = probe.by_address.get(resource.address) if probe and is_hidden else None
        # The probe starts from a refreshed state, and the revert from the real one.
        return replace(lifted, recorded=resource.recorded) if lifted else resource

    def _stops_a_revert(self, resource: PlannedResource) -> bool:
        block = self._evidence.block(resource)
        if block is None:
            return False
        if resource.previous_address or (resource.action == "create" and block.provisioners):
            return True
        if resource.action == "create" and creation(resource).direction is Direction.WORSE:
            return True
        drifted = {change.path for change in self._changes(resource.address)}
        has_unapplied_code = any(
            change.path not in drifted
            and not has_unknown(difference.declared)
            and not is_unreported(resource, block, difference)
            and not self._evidence.ignore_over(resource, difference.names)
            for difference, change in planned_changes(self._plan, resource, block)
        )
        attributes = {change.attribute for change in self._changes(resource.address)}
        writes_something_new = any(
            value.written not in (*value.applied, UNKNOWN)
            for value in self._written.of(self._as_reverted(resource))
            if resource.action == "create" or value.path in attributes
        )
        return bool(
            has_unapplied_code
            or writes_something_new
            or unrecorded_content(self._plan, resource, self._editor.workspace.directory)
            or self._takes_in_others(resource)
        )

    def _takes_in_others(self, resource: PlannedResource) -> bool:
        return self._names_a_missing_parent(resource) or any(
            not can_be_ignored(self._plan, other, block, self._changes)
            for name in resource.depends_on
            for other in self._plan.instances.get(name, ())
            if (block := self._evidence.block(other))
        )

    def _names_a_missing_parent(self, resource: PlannedResource) -> bool:
        """The state lists no dependencies for what is deleted, so its own block has to say."""
        written = repr(self._plan.blocks.get(resource.config_address, {}).get("expressions"))
        module = resource.config_address.split(".")[:-2]
        named = (".".join([*module, name]) for name in _RESOURCE_REFERENCE.findall(written))
        return resource.action == "create" and not self._missing.isdisjoint(named)
