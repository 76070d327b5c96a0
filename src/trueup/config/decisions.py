"""The sections of trueup.yaml for triage, approvals and fixes. `config.schema` joins them."""

from datetime import timedelta
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from trueup.config.base import Duration, Many, Section, Text, Word


def _service_url(url: str) -> str:
    parts = urlsplit(url)
    local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
    if not parts.hostname or not (parts.scheme == "https" or local):
        raise ValueError("should start with https://, since a token is sent to it")
    if parts.username:
        raise ValueError("should hold no credentials; trueup takes them from the environment")
    return url.rstrip("/")


ServiceUrl = Annotated[str, AfterValidator(_service_url)]


class TriageSettings(Section):
    owner_tags: Many[str] = ("owner", "team")
    """Tags that name a resource's owner, in any letter case."""
    security_due: Duration = timedelta(days=1)
    """How long network, identity and encryption drift may stay open."""
    due: Duration = timedelta(days=7)
    """How long other drift may stay open."""
    security_team: Many[Text] = ()
    """If set, one of these people must sign off before security drift is kept."""
    break_glass_due: Duration = timedelta(days=2)
    """How long a break-glass change may wait for its code change."""
    longest_exception: Duration = timedelta(days=90)
    """How long an exception may last."""


class RemedyLimits(Section):
    max_per_run: int = Field(default=10, ge=1)
    """Resources changed by one command, or by one round of automatic fixes."""
    max_per_account: int = Field(default=20, ge=1)
    """Reverts in one account within an hour."""
    max_repeats: int = Field(default=3, ge=1)
    """Reverts of one finding within a week."""
    approval_ttl: Duration = timedelta(days=1)
    """How long a request for approval lasts, approved or not."""


class TicketSettings(Section):
    system: Word[Literal["jira", "servicenow"]]
    """Where tickets go."""
    url: ServiceUrl
    """Credentials come from TRUEUP_TICKET_USER and TRUEUP_TICKET_TOKEN."""
    project: str | None = Field(default=None, pattern=r"^[A-Za-z][A-Za-z0-9_]*$")
    """Jira's project key."""
    issue_type: str = "Task"
    """Jira's type for new issues."""
    approved: Many[str] = ("Approved",)
    """The Jira statuses that count as approval."""
    rejected: Many[str] = ("Rejected", "Declined", "Canceled", "Cancelled")
    """The Jira statuses that count as refusal."""

    @model_validator(mode="after")
    def _jira_has_a_project(self) -> Self:
        if self.system == "jira" and not self.project:
            raise ValueError("Jira needs `project`, the key of the project for its issues")
        return self


class ForgeSettings(Section):
    """For github.com and gitlab.com, all of this follows from the git remote."""

    system: Word[Literal["github", "gitlab"]] | None = None
    """Where pull requests go."""
    api_url: ServiceUrl | None = None
    """The token comes from GITHUB_TOKEN or GITLAB_TOKEN."""
    repository: str | None = Field(default=None, pattern=r"^[\w.-]+(/[\w.-]+)+$")
    """Such as acme/infrastructure."""
    remote: str = Field(default="origin", pattern=r"^\w[\w.-]*$")
    """The git remote to push to."""
    base: Text | None = Field(default=None, pattern=r"^\w[\w./-]*$")
    """The branch that pull requests target. By default the remote's own default."""


class DecisionSettings(Section):
    triage: TriageSettings = TriageSettings()
    """Owners, due times and sign-off."""
    remedies: RemedyLimits = RemedyLimits()
    """Limits on reverts."""
    tickets: TicketSettings | None = None
    """Jira or ServiceNow."""
    forge: ForgeSettings = ForgeSettings()
