"""The children that a parent carries in its state, and those that a resource declares.

`live_children` and `declared_children` give both sides the same keys. A live child is declared if
one of its `declarations_of` is among the claims. Nothing here calls AWS.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from trueup.aws.rows.additions import Addition
from trueup.aws.rows.children import EVERY_KEY as EVERY_KEY
from trueup.aws.rows.children import UNRESOLVED, Declaration, Translation, Values
from trueup.aws.services import FAMILIES, TYPES, families_of, spelling, terraform_type
from trueup.diff.compare import ElementKeys
from trueup.diff.normalise import as_list, without_empty
from trueup.model.drift.finding import Change, Child

# For each parent, the attributes that show its children, and their family.
SHOWN = {
    name: {attribute: family.name for family in row.children for attribute in family.shown_in}
    for name, row in TYPES.items()
    if any(family.shown_in for family in row.children)
}
# For each parent, the attributes that mirror children which are read from AWS, and their family.
MIRRORED = {
    name: {family.mirrored_in: family.name for family in row.children if family.mirrored_in}
    for row in TYPES.values()
    for name in (row.name, *row.also_known_as)
}


def _declarations() -> dict[str, dict[str, Declaration]]:
    by_type: dict[str, dict[str, Declaration]] = defaultdict(dict)
    for family in FAMILIES.values():
        for resource_type, declaration in family.declarations().items():
            by_type[resource_type][family.name] = declaration
        for addition in family.additions:
            for resource_type in addition.declared_by:
                by_type[resource_type][family.name] = partial(_caused, addition, resource_type)
    return dict(by_type)


def _caused(addition: Addition, resource_type: str, values: Values) -> Iterator[tuple[str, str]]:
    for subject in filter(None, addition.declared_by[resource_type](values)):
        yield addition.claimed_as(subject), EVERY_KEY


def _translations() -> dict[str, list[Translation]]:
    by_type: dict[str, list[Translation]] = defaultdict(list)
    for family in FAMILIES.values():
        for resource_type, translation in family.translations().items():
            by_type[resource_type].append(translation)
    return dict(by_type)


_DECLARATIONS = _declarations()
TRANSLATIONS = _translations()
# The Cloud Control providers, awscc and aws-native, have CloudFormation's types and properties.
_BY_SPELLING = {spelling(name): name for name in TRANSLATIONS}


def element_keys(resource_type: str) -> ElementKeys:
    """Say how to tell apart the elements of each attribute that shows children."""
    return {
        attribute: key
        for attribute, family in SHOWN.get(resource_type, {}).items()
        if (key := FAMILIES[family].element_key)
    }


def with_single_rules(resource_type: str, values: Values, parent: str) -> Values:
    """Rewrite a parent's attributes so that each element is one child."""
    if resource_type not in SHOWN:
        return values
    return values | {
        attribute: FAMILIES[family].split(parent, values[attribute])
        for attribute, family in SHOWN[resource_type].items()
        if attribute in values
    }


def child_of(family: str, parent: str, attribute: str, item: Any) -> Child:
    """Make a child of one element of the parent's attribute. Rules must already be single."""
    return FAMILIES[family].child(parent, attribute, item)


def child_added_by(resource_type: str, change: Change) -> Child | None:
    """The child that an extra element of the parent's attribute is. Its `parent` is left empty."""
    family = SHOWN.get(resource_type, {}).get(change.path)
    if family and change.element and change.declared is None and change.live:
        return child_of(family, "", change.path, change.live)
    return None


def live_children(resource_type: str, attributes: Values) -> list[Child]:
    """List the children that a parent's attributes show, apart from AWS's defaults."""
    parent = str(attributes.get("id"))
    values = with_single_rules(resource_type, attributes, parent)
    return [
        child_of(family, parent, attribute, item)
        for attribute, family in SHOWN.get(resource_type, {}).items()
        for item in as_list(values.get(attribute))
        if without_empty(item) and not FAMILIES[family].is_default(item)
    ]


def claim_of(child: Child) -> tuple[str, str]:
    """The parent and key by which code would declare a live child."""
    family = FAMILIES.get(child.family)
    if family is None:
        return child.parent, child.key
    for addition in family.additions:
        if addition.declared_by and child.value and addition.has_shape(child):
            return addition.claimed_as(addition.subject(child)), child.key
    return family.claim(child)


def declarations_of(child: Child) -> set[tuple[str, str]]:
    """Each parent and key under which a declaration answers for a live child."""
    parent, key = claim_of(child)
    return {(name, one) for name in (parent, child.parent) for one in (key, EVERY_KEY)}


def inline_children(resource_type: str, attributes: Values) -> list[Child]:
    """List what a parent's own attributes declare, where they are all that is known of its code."""
    resource_id = str(attributes.get("id"))
    arn = attributes.get("arn")
    hidden = {name for name, value in attributes.items() if value == UNRESOLVED}
    known = {name: value for name, value in attributes.items() if name not in hidden}
    return live_children(terraform_type(resource_type), known) + [
        Child(family.name, parent, EVERY_KEY, "", None, "")
        for family in families_of(resource_type)
        if family.is_set_inline(attributes) or hidden.intersection(family.shown_in)
        if (parent := family.parent_name(resource_id, arn))
    ]


def declared_children(resource_type: str, attributes: Values) -> list[Child]:
    """List what a standalone resource declares. Only `family`, `parent` and `key` are set."""
    if like := _cloudformation_type(resource_type):
        with suppress(KeyError, TypeError, ValueError):
            return translated_children(like, attributes)
    return [
        Child(family, str(parent), EVERY_KEY if UNRESOLVED in key else key, "", None, "")
        for family, declared in _DECLARATIONS.get(resource_type, {}).items()
        for parent, key in declared(attributes)
        if parent
    ]


def translated_children(cloudformation_type: str, given: Values) -> list[Child]:
    """List what a CloudFormation resource declares, from its properties in snake case."""
    return [
        child
        for translate in TRANSLATIONS.get(cloudformation_type, ())
        for made in translate(given)
        for child in declared_children(*made)
    ]


def _cloudformation_type(resource_type: str) -> str | None:
    is_cloud_control = resource_type.startswith(("awscc_", "aws-native:"))
    return _BY_SPELLING.get(spelling(resource_type)) if is_cloud_control else None


@cache
def families_declared_by(resource_type: str) -> set[str]:
    """The families in which a resource of this type can declare another's children."""
    like = _cloudformation_type(resource_type) or resource_type
    translated = {name for name, family in FAMILIES.items() if like in family.translations()}
    # One that only causes an addition is left out, or unread code would hide every sibling of it.
    declared = (FAMILIES[name] for name in _DECLARATIONS.get(resource_type, ()))
    return translated | {one.name for one in declared if resource_type in one.declarations()}
