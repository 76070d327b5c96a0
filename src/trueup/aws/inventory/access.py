"""What bears on access to a resource that no code manages, and which of it is an exposure.

The values become the `access.*` changes of its finding, so that an acceptance covers them and no
others. They come from the listing's `access` expressions and from the type's kinds of child.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from trueup.aws.expressions import pick
from trueup.aws.rows.children import ChildFamily
from trueup.aws.rows.listing import Listing
from trueup.aws.services import LISTINGS, families_of
from trueup.aws.values import accounts_in, canonical_value, statements_of
from trueup.diff.normalise import as_list
from trueup.model.drift.assessment import Stake
from trueup.model.drift.finding import Child, Risk, Severity
from trueup.model.estate.cloud_object import FoundExposure
from trueup.policy.edit import Edit
from trueup.policy.statements import assess_statements

_POLICIES = ("policy", "assume_role_policy")


@cache
def access_families(resource_type: str) -> tuple[ChildFamily, ...]:
    """The kinds of child to read, apart from those that the listing shows already."""
    return tuple(
        family
        for family in families_of(resource_type)
        if family.bears_on_access and family.access_name not in LISTINGS[resource_type].access
    )


def access_in(listing: Listing, raw: Any) -> dict[str, Any]:
    """A value that is not set is kept as an empty one, so that its loss is a change."""
    values = {
        name: canonical_value(pick(expression, raw)) for name, expression in listing.access.items()
    }
    return {name: [] if value is None else value for name, value in values.items()}


def shown(family: ChildFamily, children: Sequence[Child]) -> Any:
    values = [child.value for child in children]
    if family.one_per_parent and values and statements_of(values[0]):
        (only,) = values
        return canonical_value(only.get("policy", only) if isinstance(only, dict) else only)
    return canonical_value([_without_description(value) for value in values])


def _without_description(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {name: inner for name, inner in value.items() if name.lower() != "description"}


def exposed_children(
    family: ChildFamily, children: Sequence[Child], account: str
) -> Iterator[FoundExposure]:
    name = family.access_name
    noun = family.name.replace("_", " ")
    if public := [child for child in children if child.risk is Risk.PUBLIC]:
        words = f"its {noun} lets anyone in"
        yield FoundExposure(name, shown(family, public), words, Severity.CRITICAL)
    granting = [child for child in children if child.risk in (Risk.ACCESS, Risk.DATA_OUT)]
    if foreign := [child for child in granting if accounts_in(child.value) - {account}]:
        words = f"its {noun} is for another account"
        yield FoundExposure(name, shown(family, foreign), words, Severity.HIGH)
    if family.exposes and children:
        yield FoundExposure(name, shown(family, children), family.exposes, Severity.HIGH)


def exposures_of(
    access: Mapping[str, Any], account: str, known: Sequence[FoundExposure]
) -> list[FoundExposure]:
    """Whom its own policy or trust policy lets in, where `known` does not say so already."""
    found = []
    for name in _POLICIES:
        said = [
            _same(value) for one in known if one.attribute == name for value in as_list(one.value)
        ]
        allows = [
            statement
            for statement in statements_of(access.get(name))
            if statement.get("Effect") == "Allow" and _same(statement) not in said
        ]
        if public := [statement for statement in allows if _is_public(statement)]:
            found.append(
                FoundExposure(name, public, "its policy lets anyone in", Severity.CRITICAL)
            )
        others = [s for s in allows if s not in public and _accounts_let_in(s) - {account}]
        if others:
            found.append(FoundExposure(name, others, "lets another account in", Severity.HIGH))
    return found


def _same(statement: Any) -> Any:
    return canonical_value(json.dumps({"Statement": [statement]}))


def _is_public(statement: Mapping[str, Any]) -> bool:
    found = assess_statements(Edit(("policy",), None, {"Statement": [statement]}))
    return bool(found and found.is_worse and found.stake is Stake.ANY_PRINCIPAL)


def _accounts_let_in(statement: Mapping[str, Any]) -> set[str]:
    if "Principal" not in statement:
        return set()
    # An external id is the other party's to choose, and may look like an account.
    tests = (statement.get("Condition") or {}).values()
    callers = [v for test in tests for key, v in test.items() if key.lower() != "sts:externalid"]
    return accounts_in([statement["Principal"], callers])
