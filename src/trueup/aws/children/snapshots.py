"""All that AWS says of a child just before it is removed, and what an undo could not put back.

`take_snapshots` reads afresh, so a removal never works from a finding's stored, masked value.
After an undo, `differences` holds a second reading against the first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from jmespath.exceptions import JMESPathError

from trueup.aws.children.reads import ChildReader
from trueup.aws.client import AwsError
from trueup.aws.pagination import is_unserved
from trueup.aws.rows.children import ChildFamily, Values
from trueup.aws.rows.undo import fields_not_in, without_fields
from trueup.aws.services import FAMILIES
from trueup.aws.values import canonical_value, statements_of
from trueup.model.drift.finding import Child, Finding
from trueup.model.text import join_truncated


@dataclass(frozen=True, slots=True)
class Snapshot:
    child: Child  # its value has all that `restoration` takes, and may hold secrets
    ids: dict[str, str]  # by field, those that an undo would not bring back
    losses: tuple[str, ...]  # why an undo would not be whole, where `can_restore` cannot tell
    unserved: tuple[str, ...] = ()  # reads that the endpoint lacks
    denies: bool = False  # it applies a policy with a deny, which its own value does not show


def take_snapshots(
    reader: ChildReader, child: Child, account: str, region: str | None
) -> list[Snapshot]:
    """One for each live child with this one's key. Equal grants, for one, share a key."""
    family = FAMILIES[child.family]
    api = reader.api(account, region, family.absent_codes)
    try:
        return [
            _snapshot(reader, family, live, answer, account, region)
            for live, answer in family.answers(api, child.parent)
            if live.key == child.key
        ]
    except (JMESPathError, AttributeError, LookupError, TypeError, ValueError):
        # The error's own text would quote the answer, which may hold secrets.
        raise AwsError("AWS gave an answer of an unknown shape") from None


def _snapshot(
    reader: ChildReader,
    family: ChildFamily,
    child: Child,
    answer: Values,
    account: str,
    region: str | None,
) -> Snapshot:
    losses = []
    unserved = []
    for read in family.further_reads(child, answer):
        try:
            answer = answer | read(reader.api(account, region))
        except AwsError as error:
            if is_unserved(error):
                unserved.append(str(error))
            else:
                losses.append(f"not all of it could be read ({error})")
    ids = {name: str(answer[name]) for name in family.new_ids.split() if answer.get(name)}
    settings = without_fields(answer, _not_written(family))
    whole = family.in_full(child, settings)
    losses += _losses(family, whole, settings)
    for dependent, parent in family.dependents_of(child):
        if labels := [one.label for one in reader.children(dependent, parent, account, region)]:
            losses.append(f"its {join_truncated(labels)} would go with it")
    policies = family.policies_of(reader.api(account, region), child)
    denies = any(s.get("Effect") == "Deny" for policy in policies for s in statements_of(policy))
    return Snapshot(whole, ids, tuple(losses), tuple(unserved), denies)


def _not_written(family: ChildFamily) -> list[str]:
    return [*family.read_only.split(), *family.new_ids.split()]


def _losses(family: ChildFamily, whole: Child, settings: Values) -> Iterator[str]:
    if family.can_restore(whole) and not family.is_switched_off:
        call = family.restoration(whole)
        if lost := fields_not_in(settings, [one.arguments for one in (call, *call.then)]):
            yield f"`undo` could not put back its {join_truncated(lost, 8)}"


def differences(family: ChildFamily, saved: Any, live: Any) -> dict[str, tuple[Any, Any]]:
    """By field, the saved and the live value where they differ. A whole text has the name ""."""
    before, after = (_comparable(family, value) for value in (saved, live))
    return {
        name: (before.get(name), after.get(name))
        for name in sorted(before.keys() | after.keys())
        if before.get(name) != after.get(name)
    }


def _comparable(family: ChildFamily, value: Any) -> Values:
    fields = value if isinstance(value, dict) and "Statement" not in value else {"": value}
    steady = canonical_value(without_fields(fields, _not_written(family)))
    return {name: inner for name, inner in steady.items() if inner not in ("", [], False)}


def closest(family: ChildFamily, saved: Any, live: Sequence[Snapshot]) -> Snapshot | None:
    return min(live, key=lambda one: len(differences(family, saved, one.child.value)), default=None)


def makers_of_statements(finding: Finding) -> list[str]:
    """The makers whose statement is live, and is not in the code.

    The next apply removes that statement, so the difference is real. But a revert would cut off the
    service, and the right fix is to adopt the statement.
    """
    return list(
        dict.fromkeys(
            addition.maker
            for change in finding.changes
            if change.attribute == "policy"
            for family in FAMILIES.values()
            if family.access_name == "policy"
            for addition in family.additions
            if addition.has_sign(_as_policy(change.live))
            and not addition.has_sign(_as_policy(change.declared))
        )
    )


def _as_policy(value: Any) -> Child:
    """A change holds a whole policy, or one statement of it."""
    return Child("", "", "", "policy", {"Statement": statements_of(value) or [value]}, "")
