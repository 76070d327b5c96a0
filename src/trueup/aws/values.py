"""Pure helpers that read policies and account ids out of AWS's values, and normalise them."""

import json
import re
from typing import Any

from trueup.diff.normalise import as_list, document


def statements_of(value: Any) -> list[dict[str, Any]]:
    """Of a policy's text, a parsed policy, or a child that holds either as its `policy`."""
    policy = value.get("policy", value) if isinstance(value, dict) else value
    parsed = document(policy) or policy
    statements = as_list(parsed.get("Statement")) if isinstance(parsed, dict) else []
    return [statement for statement in statements if isinstance(statement, dict)]


def accounts_in(value: Any) -> set[str]:
    """The account ids that a value names, by themselves or inside ARNs and paths."""
    return set(re.findall(r'(?<=["/:])\d{12}(?=["/:\\])', json.dumps(value)))


def canonical_value(value: Any) -> Any:
    """The same for the same settings, however AWS orders a list or spaces a document."""
    value = document(value) or value
    if isinstance(value, dict):
        return {name: canonical_value(inner) for name, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return sorted(
            map(canonical_value, value), key=lambda item: json.dumps(item, sort_keys=True)
        )
    return value
