"""Settings for guardrails, recovery readiness and the dashboard."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from trueup.config.base import Duration, Many, Section, Text, Word, matches_any
from trueup.config.decisions import ServiceUrl
from trueup.model.drift.finding import Finding

_MARKER_TEXT = r"[\w .:/=+@-]"


def role_arn(written: str) -> str:
    """A role's name, `role/name`, `user/name` or ARN, as a pattern for `aws:PrincipalArn`."""
    found = re.fullmatch(
        r"(?:arn:(aws[a-z-]*):iam::(\d{12}|\*|\{account_id\}):)?"
        r"(?:(role|user)/)?([\w+=,.@/*-]{1,576})",
        written.strip(),
        re.ASCII,
    )
    if not found:
        raise ValueError(f"{written!r} is not a role's name or ARN")
    partition, account, kind, name = found.groups()
    if not re.search(r"\w", name):
        raise ValueError(f"{written!r} would exempt every role; name one")
    if name.startswith("AWSReservedSSO_"):  # Identity Center's roles always have this path
        name = f"aws-reserved/sso.amazonaws.com/*{name}"
    account = account if account and account.isdigit() else "*"
    return f"arn:{partition or 'aws'}:iam::{account}:{kind or 'role'}/{name}"


RoleArn = Annotated[str, AfterValidator(role_arn)]


class GuardrailSettings(Section):
    marker_key: str = Field(default="ManagedBy", pattern=rf"^{_MARKER_TEXT}{{1,128}}$")
    """The tag that marks a resource as managed."""
    marker_values: Many[Annotated[Text, Field(pattern=rf"^{_MARKER_TEXT}{{1,256}}$")]] = Field(
        default=("terraform", "opentofu", "tofu", "terragrunt", "cloudformation", "pulumi"),
        min_length=1,
    )
    """Its values, in any letter case."""
    pipeline_roles: Many[RoleArn] = ()
    """By default, `attribution.pipeline`."""
    break_glass_roles: Many[RoleArn] = ()
    """By default, `attribution.break_glass`."""
    remediator_roles: Many[RoleArn] = ()
    """By default, each `write_role` and `service.remedy_role`, or else trueup-remediator."""
    tag_worker_roles: Many[RoleArn] = (role_arn("trueup-tags"),)
    """The roles that may repair tags."""


class RecoverySettings(Section):
    workspaces: Many[str] = ()
    """The targets that disaster recovery depends on. `*` is a wildcard."""
    due: Duration = Field(default=timedelta(days=7), le=timedelta(days=7))
    """How long drift in them may stay open: a week at most."""

    def covers(self, target: str) -> bool:
        return matches_any(self.workspaces, target)

    def capped(self, finding: Finding, due: datetime) -> datetime:
        if finding.opened_at and self.covers(finding.workspace):
            return min(due, finding.opened_at + self.due)
        return due


class OidcSettings(Section):
    issuer: ServiceUrl
    """The provider's URL."""
    client_id: Text
    """The client's secret, if it has one, comes from TRUEUP_OIDC_SECRET."""
    scopes: Many[str] = ("openid", "profile", "email")
    """Add the one that gives groups, if the provider needs it."""
    name_claim: str = "email"
    """What the audit trail calls the person. It must be one that they cannot edit."""
    groups_claim: str = "groups"
    """The claim that lists a person's groups."""
    roles: dict[Word[Literal["viewer", "operator", "approver", "admin"]], Many[Text]] = Field(
        min_length=1
    )
    """The groups that get each role. A person in none of them cannot sign in."""


class DashboardSettings(Section):
    url: ServiceUrl | None = None
    """Where browsers reach the dashboard. With https, its cookies are sent over TLS only."""
    session: Duration = Field(default=timedelta(hours=12), ge=timedelta(minutes=1))
    """How long a sign-in lasts."""
    oidc: OidcSettings | None = None
    """Single sign-on."""

    @model_validator(mode="after")
    def _oidc_has_a_way_back(self) -> Self:
        if self.oidc and not self.url:
            raise ValueError("add `url`, to which the OIDC provider sends people back")
        return self


class GovernanceSettings(Section):
    guardrails: GuardrailSettings = GuardrailSettings()
    """What the generated policies protect, and whom they exempt."""
    recovery: RecoverySettings = RecoverySettings()
    """What `trueup recovery` checks."""
    dashboard: DashboardSettings = DashboardSettings()
    """The dashboard's address and sign-in."""
