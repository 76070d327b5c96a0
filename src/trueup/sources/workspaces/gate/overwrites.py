"""Whether a resource that a plan writes takes the place of something that it does not manage.

A plan shows such a resource as new, with nothing before it. It may still write over a child that
was added by hand, an attribute of its parent, or an unmanaged resource of the same name. Where the
values cannot be compared, the answer is that it does.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from trueup.aws.rows.api_family import ApiFamily
from trueup.aws.rows.children import ChildFamily
from trueup.aws.services import FAMILIES, row_for
from trueup.diff.normalise import UNKNOWN, as_list, canonical, document, same, with_unknown
from trueup.model.drift.finding import Change, Child, Finding
from trueup.model.paths import Steps, block_names, split_path
from trueup.model.secrets.text import ANY_MASK
from trueup.terraform.plan.document import Plan, PlannedResource, Values

_FAILS_ON_A_DUPLICATE = ("Create", "Add", "Authorize", "Associate")
_SETS_AN_ATTRIBUTE = re.compile(r"_(policy|configuration|versioning|logging|acl)$")
_NAMES_ANOTHER = re.compile(r"(^|_)(id|arn|url|name|bucket|identifier)$")
# Types that AWS makes with a Put call, and the argument that names one.
_REPLACED_BY_NAME = {
    "aws_cloudwatch_composite_alarm": "alarm_name",
    "aws_cloudwatch_dashboard": "dashboard_name",
    "aws_cloudwatch_event_rule": "name",
    "aws_cloudwatch_metric_alarm": "alarm_name",
    "aws_ssm_parameter": "name",
}
# The provider refuses to write over one of these unless an argument allows it.
_ALLOWED_BY = {"aws_route53_record": "allow_overwrite", "aws_ssm_parameter": "overwrite"}


def _versioning(values: Values) -> Any:
    given = next(_values_at(values, ("versioning_configuration", 0)), None)
    if given is None or given.get("status") is UNKNOWN:
        return UNKNOWN
    is_on = {name: value == "Enabled" for name, value in given.items()}
    return {"enabled": is_on.get("status"), "mfa_delete": is_on.get("mfa_delete")}


# From a standalone resource's arguments to its parent's attribute, where the two are not alike.
_AS_ATTRIBUTE: dict[str, Callable[[Values], Any]] = {
    "versioning": _versioning,
    "acceleration_status": lambda values: values.get("status"),
    "request_payer": lambda values: values.get("payer"),
    "object_lock_enabled": lambda values: True,
    "object_lock_configuration": lambda values: values,
    "server_side_encryption_configuration": lambda values: values,
    "logging": lambda values: values,
}


def names_in_arguments(resource: PlannedResource) -> set[str]:
    """The ids by which a resource may name its parent, or what it would replace."""
    values = resource.declared or {}
    named = {v for name, v in values.items() if isinstance(v, str) and _NAMES_ANOTHER.search(name)}
    return named | {name.rpartition("/")[2] for name in named if name.startswith("arn:")}


def keys_of(child: Child) -> set[str]:
    """The keys under which a plan may declare it. A record's name may leave its zone out."""
    zone = child.value.get("Zone") if child.family == "dns_record" else None
    return {child.key, child.key.replace(f".{zone} ", " ", 1)} if zone else {child.key}


def overwrites_child(plan: Plan, writer: PlannedResource, child: Child) -> bool:
    """`writer` declares a child with the same parent and key."""
    family = FAMILIES[child.family]
    if writer.action != "update" and _would_fail(writer, family):
        return False
    if ANY_MASK.search(str(child.value)) or not family.can_declare(child):
        return True
    live = family.arguments(child, child.parent)
    written = _written(plan, writer)
    names = set(live)
    if isinstance(family, ApiFamily):
        given = plan.blocks.get(writer.config_address, {}).get("expressions") or {}
        names |= given.keys() & _arguments_of(family, child)
        names -= {*family.key, family.parent.argument}
    else:  # its key is all that it says, but for a policy's text
        names &= {"policy"}
    return any(_leaves(live.get(name)) != _leaves(written.get(name)) for name in names)


def _would_fail(writer: PlannedResource, family: ChildFamily) -> bool:
    if writer.type in _ALLOWED_BY:
        return not _is_allowed(writer)
    call = family.restore if isinstance(family, ApiFamily) else None
    return bool(call and not family.one_per_parent and call.name.startswith(_FAILS_ON_A_DUPLICATE))


def _is_allowed(writer: PlannedResource) -> bool:
    return writer.type not in _ALLOWED_BY or bool(writer.values.get(_ALLOWED_BY[writer.type]))


def _arguments_of(family: ApiFamily, child: Child) -> set[str]:
    """All that the family can say of a child, whether this one has it or not."""
    about = {**child.value, "parent": child.parent, "key": child.key}
    return set(family.written(about) if callable(family.written) else family.written)


def _written(plan: Plan, writer: PlannedResource) -> Values:
    """Its arguments. One that only the provider leaves unknown is taken to be unset."""
    given = plan.blocks.get(writer.config_address, {}).get("expressions") or {}
    declared = writer.declared or {}
    with_unknowns = with_unknown(declared, writer.unknown or {})
    return declared | {
        name: value for name, value in with_unknowns.items() if "references" in str(given.get(name))
    }


def _leaves(value: Any, names: tuple[str, ...] = ()) -> set[tuple[tuple[str, ...], Hashable]]:
    """Each value that is set, by its names. A block and a list of one block come out alike."""
    if isinstance(value, dict):
        return {leaf for key, inner in value.items() for leaf in _leaves(inner, (*names, key))}
    if isinstance(value, list):
        return {leaf for inner in value for leaf in _leaves(inner, names)}
    if not value or value == "default":
        return set()
    return {(names, canonical(value) if document(value) else str(value).removesuffix("."))}


def overwrites_attribute(
    plan: Plan, writer: PlannedResource, finding: Finding, change: Change, live: Values | None
) -> bool:
    """`writer` is new, and names the finding's resource. `live` is that one, if the plan has it."""
    attribute = change.attribute
    values = _written(plan, writer)
    if writer.type == finding.resource_type and _SETS_AN_ATTRIBUTE.search(writer.type):
        written = values.get(attribute)
    elif not _sets(writer.type, finding.resource_type, attribute):
        return False
    elif attribute in _AS_ATTRIBUTE:
        written = _AS_ATTRIBUTE[attribute](values)
    else:
        written = values.get(attribute, UNKNOWN)
    if live is not None and not (change.masked or _keeps(live.get(attribute), change)):
        return False  # it has been put right since the scan
    if written is UNKNOWN or not _keeps(written, change):
        return True
    return live is not None and _loses_its_statement(live.get(attribute), written, change)


def _loses_its_statement(live: Any, written: Any, change: Change) -> bool:
    """A principal that was added to a statement is not kept if the rest of that is rewritten."""
    _, *steps = split_path(change.path)
    if steps[:1] != ["Statement"] or len(steps) < 3:
        return False
    before, after = (list(_values_at(side, ("Statement", 0))) for side in (live, written))
    return any(
        _keeps({"Statement": [statement]}, change) and not any(same(statement, s) for s in after)
        for statement in before
    )


def _sets(standalone: str, parent: str, attribute: str) -> bool:
    """Whether a type stands for the whole of this attribute, and not for one more element."""
    row = row_for(parent)
    if standalone in row.echoes.get(attribute, ()):
        return bool(_SETS_AN_ATTRIBUTE.search(standalone))
    for family in row.children:
        if family.resource_type == standalone:
            return family.one_per_parent and attribute in (family.mirrored_in, *family.shown_in)
    # With no row, providers name such a type after its parent and the attribute.
    ending = standalone.removeprefix(f"{parent}_")
    return ending == attribute or (ending == "policy" and attribute == "access_policies")


def _keeps(written: Any, change: Change) -> bool:
    found = list(_values_at(written, split_path(change.path)[1:]))
    if not change.element:
        return any(same(value, change.live) for value in found or [None])
    elements = [element for value in found for element in as_list(value)]
    if change.live is None:
        missing = change.declared if change.planned else change.recorded
        return not any(same(element, missing) for element in elements)
    return any(same(element, change.live) for element in elements)


def _values_at(value: Any, steps: Steps) -> Iterator[Any]:
    """Follow a path, also into a policy. An index may differ between the two, so it takes any."""
    if not steps:
        yield value
        return
    step = steps[0]
    for block in as_list(document(value) or value):
        if not isinstance(block, dict):
            continue
        if isinstance(step, int) or step in (block.get("Sid"), *block_names(block)):
            yield from _values_at(block, steps[1:])
        elif step in block:
            yield from _values_at(block[step], steps[1:])


def overwrites_unmanaged(writer: PlannedResource, finding: Finding) -> bool:
    """`writer` is new. A scan keeps none of an unmanaged resource's values to compare."""
    name = writer.values.get(_REPLACED_BY_NAME.get(writer.type, ""))
    is_the_same = (writer.type, name) == (finding.resource_type, finding.resource_id)
    return is_the_same and _is_allowed(writer)
