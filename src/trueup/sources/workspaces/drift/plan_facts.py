"""Facts about a whole plan, worked out once and used to classify each of its resources."""

import re
from functools import cached_property
from itertools import chain

from trueup.diff.compare import Difference
from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Change
from trueup.model.patterns import fits_type
from trueup.providers import provider_of
from trueup.sources.workspaces.drift import upgrades
from trueup.sources.workspaces.drift.evidence import WorkspaceEvidence
from trueup.terraform.plan.document import PlannedResource

_REFERENCE = re.compile(r"'([\w-]+\.[\w-]+)'")


class PlanFacts:
    def __init__(self, evidence: WorkspaceEvidence) -> None:
        self._evidence = evidence
        self._plan = evidence.plan
        self._busy = {r.config_address for r in self._plan.resources if r.action != "no-op"}
        self._busy_names = {".".join(address.split(".")[-2:]) for address in self._busy}
        self._upgraded = upgrades.upgraded_in(self._plan)
        self._taken_for_drift = upgrades.taken_for_drift(chain(*evidence.earlier.values()))

    def awaits_new_code(self, resource: PlannedResource) -> bool:
        """Whether the resource depends on, or its code refers to, a block that the plan acts on.

        A resource that does not exist yet is in no state's list of dependencies.
        """
        if not self._busy.isdisjoint(resource.depends_on):
            return True
        written = repr((self._plan.blocks.get(resource.config_address) or {}).get("expressions"))
        return not self._busy_names.isdisjoint(_REFERENCE.findall(written))

    def is_added_by_upgrade(self, resource: PlannedResource, difference: Difference) -> bool:
        provider = provider_of(resource.type)
        if difference.recorded is None and difference.attribute in provider.upgrade_markers:
            return True
        if stored_state := self._evidence.stored_state:
            return upgrades.is_new_to_the_state(stored_state, resource, difference)
        change = self._evidence.change(resource, difference, planned=False)
        return provider.prefix in self._upgraded and upgrades.is_a_harmless_first_value(change)

    def was_added_by_upgrade(self, resource: PlannedResource, stored: Change) -> bool:
        was_upgraded = provider_of(resource.type).prefix in self._taken_for_drift
        return was_upgraded and upgrades.is_a_harmless_first_value(stored)

    def would_block_public_access(self, missing: PlannedResource) -> bool:
        """Whether a resource that does not exist would keep the public from one that does."""
        types = provider_of(missing.type).protections.get(Stake.PUBLIC_BLOCK)
        named = (value for value in (missing.declared or {}).values() if isinstance(value, str))
        return bool(types and fits_type(types, missing.type) and self._live_ids.intersection(named))

    @cached_property
    def _live_ids(self) -> set[str | None]:
        return {resource.id for resource in self._plan.resources if resource.live}
