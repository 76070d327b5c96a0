"""The inputs for comparing one workspace: its plans, its code and what earlier scans saw.

The planner and the gate each build one `WorkspaceEvidence` and pass it to
`resources.compute_findings`. `code` and `probe` are None where there is only a saved plan. A scan
from a state builds one too, whose plan declares what is live.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from trueup.diff.compare import Difference
from trueup.diff.mask import mask_tags
from trueup.diff.noise import is_read_only
from trueup.model.drift.finding import Change, Finding, Kind, Tool
from trueup.model.estate.workspace import IGNORE_ALL, ResourceCode
from trueup.model.paths import split_path, value_at
from trueup.policy.routine import Surroundings, routine_reason
from trueup.sources.references import References
from trueup.sources.workspaces.drift.declared_digests import DeclaredDigests
from trueup.sources.workspaces.drift.upgrades import StoredState
from trueup.terraform.plan.document import Plan, PlannedResource, Values
from trueup.terraform.plan.sides import assessed_change, shaped

_TAG_MAPS = {"tags", "tags_all"}


@dataclass(frozen=True, slots=True)
class WorkspaceEvidence:
    target: str
    tool: Tool
    plan: Plan
    root: Path = Path()
    code: Mapping[str, ResourceCode] | None = None  # None for a saved plan
    # The offline plan with ignores lifted, and with `doubts` put into its state.
    probe: Plan | None = None
    doubts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    baseline: DeclaredDigests = field(default_factory=dict)
    earlier: Mapping[str, Sequence[Finding]] = field(default_factory=dict)  # unresolved, by address
    read_only: Callable[[str, tuple[str, ...]], bool] = is_read_only
    stored_state: StoredState | None = None  # None for a saved plan
    references: References | None = None  # likewise
    environment: str | None = None
    owner: str | None = None
    # Only for a scan from a state: by address, the attributes whose children seem to be inline.
    inline: Mapping[str, Collection[str]] | None = None
    is_a_set: Callable[[str, tuple[str, ...]], bool] = lambda *_: False  # by type and path

    @property
    def is_from_state(self) -> bool:
        """Whether no engine has planned it, so that the state has to stand in for the code."""
        return self.inline is not None

    def intended(self, resource: PlannedResource) -> Values:
        return (resource.recorded if self.is_from_state else resource.declared) or {}

    def block(self, resource: PlannedResource) -> ResourceCode | None:
        return None if self.code is None else self.code.get(resource.config_address)

    def sets(self, resource: PlannedResource, names: Sequence[str]) -> bool | None:
        """Whether the code sets the attribute; None where only the engine can tell."""
        if self.inline is not None:
            return names[0] in self.inline.get(resource.address, ())
        if block := self.block(resource):
            if names[0] not in block.lines:
                return False
            in_block = len(names) > 1 and isinstance(resource.values.get(names[0]), list)
            return None if in_block or names[0] in block.nullable else True
        written = self.plan.blocks.get(resource.config_address)
        return None if written is None else _written(written.get("expressions") or {}, names)

    def ignore_over(self, resource: PlannedResource, names: Sequence[str]) -> str | None:
        """The `ignore_changes` entry that covers the attribute."""
        block = self.block(resource)
        if block is None:
            return None
        for entry in block.ignores:
            steps = split_path(entry.replace("tags_all", "tags", 1))
            ignored = [step for step in steps if isinstance(step, str)]
            if entry == IGNORE_ALL or all(a == b for a, b in zip(ignored, names, strict=False)):
                return entry
        return None

    def change(self, resource: PlannedResource, difference: Difference, **facts: Any) -> Change:
        is_planned = facts.get("planned", True)
        change = assessed_change(resource, difference, self.plan.secrets, is_planned)
        change = replace(change, **facts)
        if self.references and resource.type == "aws_ecs_service" and difference.planned:
            change = self.references.with_deployment(resource.account, resource.region, change)
        around = Surroundings(resource.type, self.intended(resource), self.plan.declared_of_type)
        return replace(change, routine=routine_reason(around, change))

    def _tags(self, resource: PlannedResource) -> Any:
        """The declared tags say whose it is, even if someone has just removed or changed them."""
        sides = (resource.values, self.intended(resource))
        if resource.type.startswith("aws_") and not resource.values.keys() & _TAG_MAPS:
            return self.plan.default_tags(resource)
        tagged = ({name: side[name] for name in _TAG_MAPS if name in side} for side in sides)
        live, declared = (
            _labels(side) or shaped(resource, tags).get("tags")
            for side, tags in zip(sides, tagged, strict=True)
        )
        if isinstance(live, dict) and isinstance(declared, dict):
            return live | {key: value for key, value in declared.items() if value}
        return live or declared

    def about(self, resource: PlannedResource, attribute: str = "") -> Finding:
        block = self.block(resource)
        return Finding(
            id="",
            kind=Kind.CHANGED,
            summary="",
            workspace=self.target,
            address=resource.address,
            resource_type=resource.type,
            tool=self.tool,
            resource_id=resource.safe_id,
            arn=resource.safe_arn,
            account=resource.account,
            region=resource.region,
            tags=mask_tags(self._tags(resource), resource.marks, self.plan.secrets),
            location=block.location(self.root, attribute) if block else None,
            action=None if resource.action == "no-op" else resource.action,
            environment=self.environment,
            owner=self.owner,
        )


def _labels(values: Mapping[str, Any]) -> Any:
    """Google Cloud and Kubernetes have labels where others have tags."""
    places = (("effective_labels",), ("labels",), ("metadata", 0, "labels"))
    found = (value_at(values, steps) for steps in places)
    return next((labels for labels in found if labels and isinstance(labels, dict)), None)


def _written(body: dict[str, Any], names: Sequence[str]) -> bool:
    """Look a path up in a plan's `expressions`, where a list holds nested blocks."""
    found = body.get(names[0])
    if isinstance(found, list) and names[1:]:
        return any(_written(block, names[1:]) for block in found)
    return found is not None and found != {"constant_value": None}
