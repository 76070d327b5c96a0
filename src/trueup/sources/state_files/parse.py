"""What a Terraform state file holds, for when its code is not at hand."""

import json
from collections.abc import Iterator
from typing import Any

from trueup.model.errors import TrueupError
from trueup.ownership.claims import Claims, StateResource, claims_of, inline_claims

LARGEST_STATE = 512 * 2**20


def read_state(target: str, content: bytes) -> Claims:
    try:
        state = json.loads(content)
    except (ValueError, RecursionError):
        raise TrueupError("it is not JSON, or is cut short") from None
    if isinstance(state, dict) and "encrypted_data" in state:
        raise TrueupError("it is encrypted; scan its code, or give what `tofu state pull` prints")
    if not isinstance(state, dict) or state.get("version") != 4:
        raise TrueupError("it is not a state of version 4, as `terraform state pull` prints")
    try:
        held = list(_instances(state))
        return claims_of(target, held)._replace(inline=inline_claims(target, held))
    except (KeyError, TypeError, AttributeError):
        raise TrueupError("its resources are not in the form that a state has") from None


def _instances(state: dict[str, Any]) -> Iterator[StateResource]:
    for resource in state.get("resources") or ():
        if resource["mode"] != "managed":
            continue
        parts = (resource.get("module"), resource["type"], resource["name"])
        for instance in resource.get("instances") or ():
            address = ".".join(filter(None, parts))
            if "index_key" in instance:
                address += f"[{json.dumps(instance['index_key'], ensure_ascii=False)}]"
            yield StateResource(address, resource["type"], instance.get("attributes") or {})
