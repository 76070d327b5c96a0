"""Harms that only a write can do, and that the grading of drift therefore does not know.

Whether a revert widens access or removes a protection is for `verdict.py` to say. The functions
here take one field of a change, as `by_field` gives them, going from `live` to `declared`.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from trueup.model.drift.assessment import ACCESS_STAKES, WORLD_STAKES, Direction, Stake, Verdict
from trueup.model.drift.finding import Change
from trueup.model.paths import join_path, split_path
from trueup.model.secrets.text import ANY_MASK
from trueup.policy.assess import assess
from trueup.policy.edit import Edit, gravest

_ONLY_GOES_UP = re.compile(
    r"(^|_)(version|runtime|allocated_storage|volume_size|storage_capacity|disk_size"
    r"|shard_count)$|^size$"
)
_NOT_SOFTWARE = ("launch_template", "mixed_instances_policy", "default_version")
_CAPACITY = re.compile(
    r"(^|_)(capacity|capacity_units|request_units|units_per_second|replicas|concurrent_executions"
    r"|(min|max|desired)_(size|count|vcpus)|(node|instance|replica|worker)_count)$"
    r"|^(num|number_of)_\w*(nodes|clusters|groups|workers)$|^replicas_per_node_group$"
)
_CODE_DIGESTS = ("code_sha256", "source_code_hash")
_DEPLOYED = re.compile(
    r"(^|\.)(task_definition|image|image_uri|image_id|image_identifier|ami|function_version"
    r"|s3_object_version|version_label|deployment_id|release_version|layers"
    r"|launch_template(_specification)?\.version|default_version)$"
)
_CONTROLLER = re.compile(r"elbv2\.k8s\.aws/targetGroupBinding=|kubernetes\.io/rule/nlb/")
_SWITCHES = (
    "enabled",
    "is_enabled",
    "active",
    "state",
    "status",
    "desired_status",
    "desired_state",
)
_STOPPED = ("false", "disabled", "inactive", "stopped", "suspended", "paused", "terminated")
_STOPS_WHEN_TRUE = re.compile(r"^(is_)?(disabled|paused|stopped|suspend|suspended)$|_suspended$")
_ABOUT_ACCESS = re.compile(r"_(rule|policy|acl|firewall|public_access_block)$|_iam_")
# Types whose mere existence lets someone in.
_GRANT = re.compile(
    r"(_iam_\w*policy_attachment|_permission|_grant|_membership|_iam_(member|binding)|_access_key"
    r"|_(role|account)_assignment|_role_binding(_v1)?|_collaborator|_login_profile|_ssh_key"
    r"|_access_entry|_(access_policy|principal)_association)$"
)
_FREE_FORM = ("tags", "tags_all", "labels", "environment")


def goes_down(change: Change) -> bool:
    """Whether a revert would lower a version, a storage size or a retention period."""
    names = _names(change)
    if not names or names[0] in _NOT_SOFTWARE or not _ONLY_GOES_UP.search(names[-1]):
        return False
    live, declared = _numbers(change.live), _numbers(change.declared)
    # The code may give a prefix, such as 15 for 15.4.
    return bool(declared) and declared < live[: len(declared)]


def cuts_capacity(change: Change) -> bool:
    names = _names(change)
    if names == ["billing_mode"]:
        return bool(change.live == "PAY_PER_REQUEST")
    if not names or not _CAPACITY.search(names[-1]) or goes_down(change):
        return False
    live, declared = _amount(change.live), _amount(change.declared)
    # A negative amount stands for no limit.
    return live is not None and declared is not None and declared >= 0 and not 0 <= live <= declared


def rolls_back(change: Change) -> bool:
    """Whether a revert would put older code in the place of what has been deployed since."""
    deployed = _DEPLOYED.search(".".join(_names(change))) and change.live
    return is_function_code(change) or bool(deployed)


def restarts(change: Change) -> bool:
    """Whether a revert would set running again what someone has stopped."""
    names = _names(change)
    if not names:
        return False
    live = str(change.live).lower()
    declared = str(change.declared).lower()
    if names == ["suspended_processes"]:
        return bool(change.live) and live != declared
    if _CAPACITY.search(names[-1]):
        return _amount(change.live) == 0 and _amount(change.declared) != 0
    if _STOPS_WHEN_TRUE.search(names[-1]):
        return live == "true" and declared != "true"
    is_a_switch = len(names) == 1 and names[0] in _SWITCHES
    return is_a_switch and live in _STOPPED and declared not in _STOPPED


def is_an_amount(change: Change) -> bool:
    """Whether it is a change to one number, such as the days for which something is kept."""
    return _amount(change.declared) is not None


def holds_a_mask(value: Any) -> bool:
    return bool(ANY_MASK.search(str(value)))


def verdict_on_creation(resource_type: str, values: Mapping[str, Any]) -> Verdict:
    """Grade making a deleted resource again, as drift from nothing to these values.

    A rule, policy or grant gives access to something that already exists. Any other resource comes
    back empty, so it counts only if it is open to the world.
    """
    is_about_access = bool(_ABOUT_ACCESS.search(resource_type) or _GRANT.search(resource_type))
    counted = ACCESS_STAKES if is_about_access else WORLD_STAKES
    if "lifecycle" in resource_type:
        counted = (Stake.EXPIRY,)
    assessed = (assess(resource_type, values, edit) for edit in _from_nothing(values))
    found = [one for one in assessed if one and one.stake in counted and one.is_worse is not None]
    if worse := gravest(one.stake for one in found if one.is_worse):
        return Verdict(Direction.WORSE, worse)
    if _GRANT.search(resource_type) and not found:
        return Verdict(Direction.WORSE, Stake.PRIVILEGE)
    better = gravest(one.stake for one in found if not one.is_guess)
    if better and is_about_access:
        return Verdict(Direction.BETTER, better)
    return Verdict(Direction.UNKNOWN)


def _from_nothing(values: Mapping[str, Any]) -> Iterator[Edit]:
    for name, value in values.items():
        if name == "policy_arn":
            yield Edit(("policy_arns",), None, value, is_element=True)
        elif isinstance(value, list):
            yield from (Edit((name,), None, item, is_element=True) for item in value)
        elif not name.endswith(("role", "role_arn")):  # what it belongs to, or runs as
            yield Edit((name,), None, value)


def is_function_code(change: Change) -> bool:
    """Whether only a digest of the change is in sight: the code itself is in the cloud."""
    return change.attribute in _CODE_DIGESTS


def is_controllers_rule(change: Change) -> bool:
    """Whether it is a rule that a Kubernetes controller added, and that no code declares."""
    rule = change.live if change.element and change.declared is None else None
    return isinstance(rule, dict) and bool(_CONTROLLER.match(str(rule.get("description"))))


def by_field(change: Change) -> Iterator[Change]:
    """The change itself, or one for each field where a whole block differs."""
    if not (isinstance(change.live, dict) and isinstance(change.declared, dict)):
        yield change
        return
    for name in {**change.live, **change.declared}:
        live = change.live.get(name)
        declared = change.declared.get(name)
        if live != declared:
            path = join_path((*split_path(change.path), name))
            yield from by_field(replace(change, path=path, declared=declared, live=live))


def _names(change: Change) -> list[str]:
    """The path without its indexes, or nothing where names and values say nothing."""
    if change.masked or change.attribute in _FREE_FORM:
        return []
    return [step for step in split_path(change.path) if isinstance(step, str)]


def _numbers(value: Any) -> list[int]:
    return [] if value is None else [int(n) for n in re.findall(r"\d{1,18}", str(value))]


def _amount(value: Any) -> float | None:
    return float(value) if re.fullmatch(r"-?\d{1,18}(\.\d+)?", str(value)) else None
