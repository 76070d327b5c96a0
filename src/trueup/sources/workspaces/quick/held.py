"""The resources that a state holds, with what a quick scan must know of each."""

import json
from dataclasses import dataclass, field

from trueup.aws.services import PARENT_TYPES
from trueup.ownership.claims import read_state
from trueup.terraform.engine.offline_plan import state_instances


@dataclass(slots=True)
class HeldResource:
    type: str
    id: str
    arn: str | None = None
    account: str | None = None
    region: str | None = None
    # The types and ids of the resources on which it declares a child, such as a rule's group.
    parents: list[tuple[str, str]] = field(default_factory=list)
    depends_on: frozenset[str] = frozenset()  # blocks, at any distance

    @property
    def names(self) -> set[str]:
        """Those by which a call that changes it would name it."""
        return {self.id, self.arn or "", *(name for _, name in self.parents)} - {""}


def held_in(state: bytes) -> dict[str, HeldResource]:
    """By address."""
    claims, children, *_ = read_state("", state)
    held = {
        c.address: HeldResource(c.resource_type, c.resource_id or "", c.arn, c.account, c.region)
        for c in claims
    }
    for child in children:
        parent = (PARENT_TYPES.get(child.family, ""), child.parent)
        if parent not in held[child.address].parents:
            held[child.address].parents.append(parent)
    for address, _, instance in state_instances(json.loads(state)):
        held[address].depends_on = frozenset(instance.get("dependencies") or ())
    return held
