"""The policies of roles, users and groups, and the members of groups."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from trueup.aws.expressions import pick
from trueup.aws.rows.children import (
    UNRESOLVED,
    ApiCall,
    ChildFamily,
    Declaration,
    ReadApi,
    Translation,
    Values,
    declared_by_attributes,
    first,
    policy_text,
    split_list_parameter,
)
from trueup.diff.normalise import as_list
from trueup.model.drift.finding import Child

_READ_ACTIONS = ("iam:GetAccountAuthorizationDetails",)
_POLICY_ACTIONS = ("iam:GetPolicy", "iam:GetPolicyVersion")


@dataclass(slots=True)
class _Identities:
    details: dict[tuple[str, str], Values] = field(default_factory=dict)  # by holder and name
    members: dict[str, list[str]] = field(default_factory=dict)  # by group


def read_identities(api: ReadApi) -> _Identities:
    found = _Identities()
    for page in api.pages("iam", "get_account_authorization_details", Filter=["User", "Group"]):
        for group in page.get("GroupDetailList", ()):
            found.details["group", group["GroupName"]] = group
        for user in page.get("UserDetailList", ()):
            found.details["user", user["UserName"]] = user
            for name in user.get("GroupList", ()):
                found.members.setdefault(name, []).append(user["UserName"])
    return found


def read_roles(api: ReadApi) -> dict[str, Values]:
    """Apart from the others, since only roles with no plan need it and an account has many."""
    answers = api.pages("iam", "get_account_authorization_details", Filter=["Role"])
    return {role["RoleName"]: role for page in answers for role in page.get("RoleDetailList", ())}


def _managed_policy(api: ReadApi, arn: str) -> Any:
    version = pick("Policy.DefaultVersionId", first(api, "iam", "get_policy", PolicyArn=arn))
    if version is None:
        return None
    answer = first(api, "iam", "get_policy_version", PolicyArn=arn, VersionId=version)
    return pick("PolicyVersion.Document", answer)


def policies_of_group(api: ReadApi, name: str) -> list[Any]:
    group = api.once_for_account(read_identities).details.get(("group", name), {})
    inline = [policy["PolicyDocument"] for policy in group.get("GroupPolicyList", ())]
    arns = (policy["PolicyArn"] for policy in group.get("AttachedManagedPolicies", ()))
    return inline + [_managed_policy(api, arn) for arn in arns]


class _HeldPolicy(ChildFamily):
    """A policy of a role, a user or a group. Only a role's state shows its policies."""

    attribute: str
    in_bulk_read = True

    def __init__(self, holder: str) -> None:
        self.holder = holder
        self.noun = holder.title()
        self.read_actions = _READ_ACTIONS
        if holder == "role":
            self.shown_in = (self.attribute,)

    @property
    def access_name(self) -> str:
        return self.attribute

    def _detail(self, api: ReadApi, parent: str) -> Values:
        if self.holder == "role":
            return api.once_for_account(read_roles).get(parent, {})
        return api.once_for_account(read_identities).details.get((self.holder, parent), {})

    def _holders(self, given: Values) -> list[str]:
        """The names of this kind of holder in a CloudFormation policy."""
        names = [
            *split_list_parameter(given.get(f"{self.holder}s")),
            given.get(f"{self.holder}_name"),
        ]
        return [name for name in names if name]

    def _call(self, verb: str, child: Child, **arguments: str) -> ApiCall:
        named = {f"{self.noun}Name": child.parent, **arguments}
        return ApiCall("iam", f"{verb}_{self.holder}_policy", named)


class PolicyAttachment(_HeldPolicy):
    attribute = "managed_policy_arns"
    key_is_value = True

    def __init__(self, holder: str) -> None:
        super().__init__(holder)
        self.name = f"{holder}_policy_attachment"
        self.resource_type = f"aws_iam_{self.name}"
        self.read_actions += _POLICY_ACTIONS
        self.added_by = f"Attach{self.noun}Policy"
        self.write_actions = (f"iam:Detach{self.noun}Policy", f"iam:Attach{self.noun}Policy")

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        return Child(self.name, parent, item, attribute, item, f"policy {item.rpartition('/')[2]}")

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        policies = self._detail(api, parent).get("AttachedManagedPolicies", ())
        return [self.child(parent, self.attribute, policy["PolicyArn"]) for policy in policies]

    def declarations(self) -> Mapping[str, Declaration]:
        return {
            self.resource_type: declared_by_attributes(self.holder, "policy_arn"),
            f"aws_iam_{self.holder}_policy_attachments_exclusive": declared_by_attributes(
                f"{self.holder}_name"
            ),
            "aws_iam_policy_attachment": declared_by_attributes(f"{self.holder}s", "policy_arn"),
        }

    def translations(self) -> Mapping[str, Translation]:
        return {
            "AWS::IAM::ManagedPolicy": self._translated,
            f"AWS::IAM::{self.noun}": self._of_holder,
        }

    def _of_holder(self, given: Values) -> Iterator[tuple[str, Values]]:
        arns = split_list_parameter(given.get("managed_policy_arns"))
        yield self.resource_type, {self.holder: given["id"], "policy_arn": arns}

    def _translated(self, given: Values) -> Iterator[tuple[str, Values]]:
        for name in self._holders(given):
            yield self.resource_type, {self.holder: name, "policy_arn": given["id"]}

    def policies_of(self, api: ReadApi, child: Child) -> list[Any]:
        # The guards read the account's own policies for every revert, in `attached_policies.py`.
        return [_managed_policy(api, child.key)] if ":aws:policy/" in child.key else []

    def removal(self, child: Child) -> ApiCall:
        return self._call("detach", child, PolicyArn=child.value)

    def restoration(self, child: Child) -> ApiCall:
        return self._call("attach", child, PolicyArn=child.value)

    def import_id(self, child: Child) -> str:
        return f"{child.parent}/{child.key}"

    def arguments(self, child: Child, parent: Any) -> Values:
        return {self.holder: parent, "policy_arn": child.value}


class InlinePolicy(_HeldPolicy):
    attribute = "inline_policy"

    def __init__(self, holder: str) -> None:
        super().__init__(holder)
        self.name = f"{holder}_policy"
        self.resource_type = f"aws_iam_{self.name}"
        self.added_by = f"Put{self.noun}Policy"
        self.write_actions = (f"iam:Delete{self.noun}Policy", f"iam:Put{self.noun}Policy")

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        key = item["name"]
        return Child(self.name, parent, key, attribute, item, f"inline policy {key}")

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        items = (
            {"name": policy["PolicyName"], "policy": json.dumps(policy["PolicyDocument"])}
            for policy in self._detail(api, parent).get(f"{self.noun}PolicyList", ())
        )
        return [self.child(parent, self.attribute, item) for item in items]

    def declarations(self) -> Mapping[str, Declaration]:
        return {
            self.resource_type: declared_by_attributes(self.holder, "name"),
            f"aws_iam_{self.holder}_policies_exclusive": declared_by_attributes(
                f"{self.holder}_name"
            ),
        }

    def translations(self) -> Mapping[str, Translation]:
        standalone = ("AWS::IAM::Policy", f"AWS::IAM::{self.noun}Policy")
        own = {f"AWS::IAM::{self.noun}": self._of_holder}
        return dict.fromkeys(standalone, self._translated) | own

    def _of_holder(self, given: Values) -> Iterator[tuple[str, Values]]:
        for policy in as_list(given.get("inline_policy")):
            name = policy["name"] if isinstance(policy, dict) else UNRESOLVED
            yield self.resource_type, {self.holder: given["id"], "name": name}

    def _translated(self, given: Values) -> Iterator[tuple[str, Values]]:
        for name in self._holders(given):
            yield self.resource_type, {self.holder: name, "name": given["name"]}

    def removal(self, child: Child) -> ApiCall:
        return self._call("delete", child, PolicyName=child.value["name"])

    def restoration(self, child: Child) -> ApiCall:
        text = policy_text(child.value["policy"])
        return self._call("put", child, PolicyName=child.value["name"], PolicyDocument=text)

    def import_id(self, child: Child) -> str:
        return f"{child.parent}:{child.key}"

    def arguments(self, child: Child, parent: Any) -> Values:
        text = policy_text(child.value["policy"])
        return {self.holder: parent, "name": child.value["name"], "policy": text}


class GroupMember(ChildFamily):
    name = "group_member"
    resource_type = "aws_iam_user_group_membership"
    in_bulk_read = True
    key_is_value = True
    added_by = "AddUserToGroup"
    read_actions = _READ_ACTIONS + _POLICY_ACTIONS
    write_actions = ("iam:RemoveUserFromGroup", "iam:AddUserToGroup")

    def child(self, parent: str, attribute: str, item: Any) -> Child:
        return Child(self.name, parent, item, attribute, item, f"member {item}")

    def read(self, api: ReadApi, parent: str) -> list[Child]:
        users = api.once_for_account(read_identities).members.get(parent, ())
        return [self.child(parent, "users", user) for user in users]

    def declarations(self) -> Mapping[str, Declaration]:
        return {
            self.resource_type: declared_by_attributes("groups", "user"),
            "aws_iam_group_membership": declared_by_attributes("group", "users"),
        }

    def translations(self) -> Mapping[str, Translation]:
        return {"AWS::IAM::UserToGroupAddition": self._of_group, "AWS::IAM::User": self._of_user}

    def _of_group(self, given: Values) -> Iterator[tuple[str, Values]]:
        users = split_list_parameter(given["users"])
        yield "aws_iam_group_membership", {"group": given["group_name"], "users": users}

    def _of_user(self, given: Values) -> Iterator[tuple[str, Values]]:
        yield (
            self.resource_type,
            {"user": given["id"], "groups": split_list_parameter(given.get("groups"))},
        )

    def policies_of(self, api: ReadApi, child: Child) -> list[Any]:
        return policies_of_group(api, child.parent)

    def removal(self, child: Child) -> ApiCall:
        arguments = {"GroupName": child.parent, "UserName": child.value}
        return ApiCall("iam", "remove_user_from_group", arguments)

    def restoration(self, child: Child) -> ApiCall:
        arguments = {"GroupName": child.parent, "UserName": child.value}
        return ApiCall("iam", "add_user_to_group", arguments)

    def import_id(self, child: Child) -> str:
        return f"{child.key}/{child.parent}"

    def arguments(self, child: Child, parent: Any) -> Values:
        return {"user": child.value, "groups": [parent]}
