"""The values from which a service's module builds an `ApiFamily`: `Read`, `Call` and `Link`."""

from dataclasses import dataclass
from typing import Any

from botocore import xform_name

# Terraform takes these as maps, whose keys are the user's own.
_MAPS = (
    "additional_version_weights",
    "attribute_mapping",
    "encryption_context_equals",
    "encryption_context_subset",
    "header_parameters",
    "input_paths",
    "labels",
    "provider_details",
    "query_string_parameters",
    "request_models",
    "request_parameters",
    "required_claims",
    "stage_variables",
    "tags",
    "variables",
)


@dataclass(frozen=True, slots=True)
class Read:
    """A call that is given the parent, each field so far that it takes, and `given`."""

    name: str  # as the API spells it
    items: str = "@"  # over the answer, joined with the item so far
    given: str | None = None
    action: str | None = None  # where IAM's name is not the call's
    is_optional: bool = False  # an item stays if this gives nothing for it
    when: str | None = None  # over the child, for a read before a removal that only some need


@dataclass(frozen=True, slots=True)
class Call:
    """A write that is given the parent, each field of the child that it takes, and `given`."""

    name: str
    given: str | None = None
    action: str | None = None  # names with spaces between them, where IAM wants others
    first: Read | None = None  # gives arguments that go out of date, such as a version
    is_bare: bool = False  # it is given `given` alone, since any other field would be changed


@dataclass(frozen=True, slots=True)
class FollowUp:
    """A write that finishes a restoration, where the first call cannot set everything."""

    name: str
    each: str  # over the child: the arguments of each call to make
    from_made: str  # over the first call's answer: the arguments that name the new child
    action: str | None = None


@dataclass(frozen=True, slots=True)
class Link:
    """How a family names its parent. `own` and `declared` must give the same name."""

    field: str  # in the API's calls
    argument: str  # of the child's Terraform resource, or empty
    own: str = "id"  # over the parent's `id` and `arn`
    spelled: str | None = None  # over a declaration, where `argument` may be spelled otherwise
    reference: str = "id"  # the parent's attribute that adopted code refers to

    @property
    def declared(self) -> str:
        return self.spelled or self.argument


def by_arn(field: str, argument: str) -> Link:
    return Link(field, argument, own="arn || match(id, '^arn:.*')", reference="arn")


def fields(names: str = "", **others: str) -> dict[str, str]:
    """Terraform attributes with their expressions. `names` are fields that keep their names."""
    return {xform_name(name): name for name in names.split()} | others


def to_terraform_blocks(values: dict[str, Any]) -> dict[str, Any]:
    """Spell the API's structures as Terraform's nested blocks."""
    return {xform_name(name): _nested(xform_name(name), value) for name, value in values.items()}


def _nested(name: str, value: Any) -> Any:
    if isinstance(value, dict) and name not in _MAPS:
        is_blank = value and all(inner is None for inner in value.values())
        return None if is_blank else [to_terraform_blocks(value)]
    if isinstance(value, list):
        return [to_terraform_blocks(item) if isinstance(item, dict) else item for item in value]
    return value
