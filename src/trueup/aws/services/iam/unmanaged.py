"""For an identity or policy that no code manages: what it may do, and whether AWS made it."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from trueup.aws.expressions import pick, tail
from trueup.aws.rows.additions import Origin
from trueup.aws.rows.children import ReadApi, Values, first
from trueup.aws.services.iam.children import read_identities, read_roles
from trueup.aws.values import accounts_in, statements_of
from trueup.diff.normalise import as_list
from trueup.model.estate.cloud_object import InventoryItem

ADMINISTRATOR_POLICIES = ("AdministratorAccess", "IAMFullAccess", "PowerUserAccess")
ORGANIZATION_ROLE = r"^(OrganizationAccountAccessRole|AWSControlTowerExecution|stacksets-exec-.+)$"
# Any one of these, on every resource, lets its holder give itself all the rest.
_ESCALATING = (
    *(
        f"iam:{verb}{noun}policy"
        for verb in ("attach", "put")
        for noun in ("role", "user", "group")
    ),
    "iam:createpolicyversion",
    "iam:updateassumerolepolicy",
)


def _read_documents(api: ReadApi) -> dict[str, Values]:
    """The account's own managed policies, by ARN."""
    answers = api.pages("iam", "get_account_authorization_details", Filter=["LocalManagedPolicy"])
    return {
        policy["Arn"]: pick("PolicyVersionList[?IsDefaultVersion] | [0].Document", policy)
        for page in answers
        for policy in page.get("Policies", ())
    }


def _administering(documents: Iterable[Values | None]) -> list[Values]:
    def is_allowed(action: str, statement: Values) -> bool:
        patterns = as_list(statement.get("NotAction") or statement.get("Action"))
        is_listed = any(fnmatchcase(action, str(pattern).lower()) for pattern in patterns)
        return is_listed != ("NotAction" in statement)

    return [
        statement
        for document in documents
        for statement in statements_of(document)
        if statement.get("Effect") == "Allow"
        and ("*" in as_list(statement.get("Resource")) or "NotResource" in statement)
        and any(is_allowed(action, statement) for action in _ESCALATING)
    ]


def _documents_of(api: ReadApi, detail: Values) -> list[Values | None]:
    inline = pick("[RolePolicyList, UserPolicyList, GroupPolicyList][].PolicyDocument", detail)
    own = [arn for arn in _attached(detail) if ":aws:policy/" not in arn]
    return [*inline, *(api.once_for_account(_read_documents).get(arn) for arn in own)]


def _attached(detail: Values) -> list[str]:
    return [policy["PolicyArn"] for policy in detail.get("AttachedManagedPolicies", ())]


def _is_administrators(api: ReadApi, group: str) -> bool:
    detail = api.once_for_account(read_identities).details.get(("group", group), {})
    is_by_name = any(tail(arn) in ADMINISTRATOR_POLICIES for arn in _attached(detail))
    return is_by_name or bool(_administering(_documents_of(api, detail)))


def rights(api: ReadApi, listed: Values) -> Values:
    """Of a role, a user or a group, whose listing shows no boundary and no policy's text."""
    if "RoleName" in listed:
        detail = api.once_for_account(read_roles).get(listed["RoleName"], {})
    else:
        holder = "user" if "UserName" in listed else "group"
        name = listed[f"{holder.title()}Name"]
        detail = api.once_for_account(read_identities).details.get((holder, name), {})
    return {
        "Boundary": pick("PermissionsBoundary.PermissionsBoundaryArn", detail),
        "Administering": _administering(_documents_of(api, detail)),
        "AdministratorGroups": [
            group for group in detail.get("GroupList", ()) if _is_administrators(api, group)
        ],
    }


def policy_document(api: ReadApi, listed: Values) -> Values:
    document = api.once_for_account(_read_documents).get(listed["Arn"])
    return {"Document": document, "Administering": _administering([document])}


def _management_account(api: ReadApi) -> str:
    return str(
        first(api, "organizations", "describe_organization")["Organization"]["MasterAccountId"]
    )


def role_origin(api_in: Callable[[str | None], ReadApi], role: InventoryItem) -> Origin | None:
    """Anyone can name a role as Organizations does. Its own trust the management account alone."""
    if not pick(f"match(RoleName, '{ORGANIZATION_ROLE}')", role.raw):
        return None
    management = api_in(None).once_for_account(_management_account)
    statements = statements_of(role.raw.get("AssumeRolePolicyDocument"))
    principals = [s.get("Principal") for s in statements if s.get("Effect") == "Allow"]
    if principals and all(_is_only(management, principal) for principal in principals):
        return Origin("AWS Organizations, for the management account", is_proven=True)
    return None


def _is_only(account: str, principal: object) -> bool:
    if not isinstance(principal, dict) or list(principal) != ["AWS"]:
        return False
    return all(accounts_in(named) == {account} for named in as_list(principal["AWS"]))


def _trusted_by_identity_center(api: ReadApi) -> set[str]:
    """No user can make or edit a role under this path."""
    return {
        provider
        for role in api.once_for_account(read_roles).values()
        if role["Path"].startswith("/aws-reserved/sso.amazonaws.com/")
        for statement in statements_of(role.get("AssumeRolePolicyDocument"))
        for provider in as_list(pick("Principal.Federated", statement))
    }


def saml_origin(api_in: Callable[[str | None], ReadApi], provider: InventoryItem) -> Origin | None:
    if provider.arn in api_in(None).once_for_account(_trusted_by_identity_center):
        return Origin("IAM Identity Center", is_proven=True)
    return None
