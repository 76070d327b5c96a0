"""When code that no state holds yet answers for a live child.

An `aws_ecr_repository_policy` that awaits its apply names the same child as the public policy that
someone put there by hand. It must not silence that policy. So such a claim carries hashes of the
values that it declares, and holds a live child only while the two agree.
"""

import json
from collections.abc import Mapping
from typing import Any

from trueup.aws.children.keys import EVERY_KEY
from trueup.aws.services import FAMILIES
from trueup.diff.normalise import canonical, document
from trueup.model.drift.finding import Child
from trueup.model.estate.workspace import ChildClaim
from trueup.model.secrets.hashing import keyed_hash

AGREED = ""  # there is nothing left to compare
_NOT_PART_OF_A_CHILD = ("id", "region", "tags", "tags_all", "timeouts")
_PARENT = "(the parent)"


def declared_values(declared: Child, resource_type: str, values: Mapping[str, Any]) -> str | None:
    """What goes into `ChildClaim.unapplied`. None if the values could not be compared."""
    family = FAMILIES.get(declared.family)
    if family is None:
        return None
    if family.key_is_value:
        return None if declared.key == EVERY_KEY else AGREED
    return json.dumps(_hashes(values)) if resource_type == family.resource_type else None


def agrees(claim: ChildClaim, live: Child | None) -> bool:
    if not claim.unapplied:
        return True
    family = FAMILIES.get(claim.family)
    if live is None or family is None or not family.can_declare(live):
        return False
    try:
        written = family.arguments(live, _PARENT)
    except (AttributeError, LookupError, TypeError, ValueError):
        return False  # a stored child's value may be masked, and then has another shape
    # The claim was found by its parent, which the two sides may spell differently.
    links = {name for name, value in written.items() if value in (_PARENT, [_PARENT])}
    sides = (json.loads(claim.unapplied), _hashes(written))
    declared, found = ({k: v for k, v in side.items() if k not in links} for side in sides)
    return declared == found


def _hashes(values: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: keyed_hash(_in_one_order(value))
        for name, value in values.items()
        if name not in _NOT_PART_OF_A_CHILD and canonical(value) is not None
    }


def _in_one_order(value: Any) -> Any:
    """AWS gives a policy's statements and a record's values back in any order."""
    value = document(value) or value
    if isinstance(value, dict):
        kept = {name: item for name, item in value.items() if item not in (None, "", [], {})}
        return {name: _in_one_order(item) for name, item in kept.items()}
    if isinstance(value, list):
        return sorted(json.dumps(_in_one_order(item), sort_keys=True) for item in value)
    return value
