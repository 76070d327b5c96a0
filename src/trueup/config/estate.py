"""The sections of trueup.yaml for accounts, inventories, stacks and repositories."""

import re
from datetime import timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from trueup.config.base import AccountId, Duration, Many, Section, Text


def _region(value: Any) -> str:
    name = str(value).strip().lower()
    if not re.fullmatch(r"[a-z]{2,4}(-[a-z]+)+-\d+", name):
        raise ValueError(f"{value!r} is not a region; write one to an item, like eu-west-1")
    return name


def _role(value: Any) -> str:
    role = str(value).strip()
    pattern = r"(arn:aws[a-z-]*:iam::\d{12}:role/)?[\w+=,.@/-]+"
    if not re.fullmatch(pattern, role.replace("{account_id}", "0" * 12), re.ASCII):
        raise ValueError(f"{value!r} is not a role's name or ARN; only {{account_id}} is filled in")
    return role


Region = Annotated[str, BeforeValidator(_region)]
Role = Annotated[str, BeforeValidator(_role)]


class AccountAccess(Section):
    profile: Text | None = None
    """The AWS profile to start from. By default, the usual credential chain."""
    role: Role | None = None
    """The role to read with: a name or an ARN, in which `{account_id}` is filled in."""
    write_role: Role | None = None
    """The role for trueup's own writes. By default, the one that reads."""
    external_id: Text | None = Field(default=None, repr=False)
    """The external id that the role's trust policy asks for."""
    regions: Many[Region] = ()
    """Instead of the top-level `regions`."""


class AccountEntry(AccountAccess):
    id: AccountId | None = None
    """The credentials must lead to this account. It may be left out beside a `profile`."""

    @model_validator(mode="before")
    @classmethod
    def _bare_id(cls, data: Any) -> Any:
        return {"id": data} if isinstance(data, str | int) else data

    @model_validator(mode="after")
    def _identified(self) -> Self:
        if not self.id and (self.role or self.write_role or not self.profile):
            raise ValueError(
                "give the account's `id`; only a `profile` with no role can do without"
            )
        return self


class Organization(AccountAccess):
    units: Many[Annotated[str, Field(pattern=r"^(ou|r)-[a-z0-9-]+$")]] = ()
    """Only the accounts at or below these organizational units."""
    exclude: Many[AccountId] = ()
    """Accounts to leave out."""

    @model_validator(mode="after")
    def _has_role(self) -> Self:
        if not self.role:
            raise ValueError("add `role`, the role to assume in each account")
        return self


class AccountLimits(Section):
    concurrency: int = Field(default=8, ge=1, le=64)
    """Listings and stack checks at once in one account. Reads from states get twice as many."""
    calls_per_second: float = Field(default=100, ge=1, le=10_000)
    """For trueup's own calls to one account, and again for resources read from states."""


class Aggregator(Section):
    name: Text
    """The aggregator's name."""
    account: AccountId
    """The account that holds it."""
    region: Region
    """The region that holds it."""


class InventorySettings(Section):
    enabled: bool = True
    """Whether to look for unmanaged resources."""
    exclude_types: Many[str] = ()
    """Terraform types not to list. `*` is a wildcard."""
    config_aggregator: Aggregator | None = None
    """An AWS Config aggregator from which to list more types."""
    resource_explorer_view: str | None = Field(
        default=None, pattern=r"^arn:aws[a-z-]*:resource-explorer-2:[a-z0-9-]+:\d{12}:view/.+$"
    )
    """The ARN of a Resource Explorer view from which to list more types."""


class CloudFormationSettings(Section):
    detect_drift: bool = True
    """If false, stacks are read only to learn what they own."""
    exclude: Many[Text] = ()
    """Stacks not to check for drift, with their nested stacks, and StackSets. `*` is a wildcard."""
    timeout: Duration = timedelta(minutes=10)
    """How long to wait for one stack's drift detection, or for a revert."""


class PulumiSettings(Section):
    exclude: Many[Text] = ()
    """Stacks not to refresh, as `stack` or `folder:stack`. `*` is a wildcard."""


class AttributionSettings(Section):
    enabled: bool = True
    """Whether to ask CloudTrail who made each change."""
    lookback: Duration = Field(default=timedelta(days=14), le=timedelta(days=90))
    """How far back to read: 90 days at most."""
    max_events: int = Field(default=2000, ge=50, le=100_000)
    """The newest writes to read in each account and region. CloudTrail gives 100 a second."""
    pipeline: Many[Text] = ()
    """Identities such as `role/deploy-*` or `user/ci`."""
    break_glass: Many[Text] = ()
    """Emergency identities. Their changes are never reverted automatically."""
    automation: Many[Text] = ()
    """Other programs that make changes."""
    people: Many[Text] = ()
    """Identities that only people use."""


class Repository(Section):
    """One repository by its `url`, or all those of a `github` organisation or a `gitlab` group."""

    url: str | None = Field(default=None, pattern=r"^[^\s-]\S*$")
    """Anything that git can fetch over HTTPS or SSH, or a path relative to this file."""
    ref: Text = Field(default="HEAD", pattern=r"^\w[\w./+@-]*$")
    """With `url`: a branch, a tag or a full commit id."""
    name: str | None = Field(default=None, pattern=r"^\w[\w.-]*$")
    """What its workspaces' names start with. By default, the repository's own name."""
    github: Text | None = None
    """An organisation, such as acme. The token comes from GITHUB_TOKEN."""
    gitlab: Text | None = None
    """A group with its subgroups, such as acme/platform. The token comes from GITLAB_TOKEN."""
    include: Many[Text] = ()
    """Only those of its repositories that have one of these names. `*` is a wildcard."""
    exclude: Many[Text] = ()
    """Names of its repositories to leave out. `*` is a wildcard."""
    topic: Text | None = None
    """Only those of its repositories that have this topic."""

    @field_validator("url")
    @classmethod
    def _holds_no_password(cls, url: str | None) -> str | None:
        if url and re.match(r"(?i)https?://[^/]*@", url):
            raise ValueError("take the credentials out of the URL and use a git credential helper")
        return url

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if [self.url, self.github, self.gitlab].count(None) != 2:
            raise ValueError("give exactly one of `url`, `github` and `gitlab`")
        if self.url and (self.include or self.exclude or self.topic):
            raise ValueError("`include`, `exclude` and `topic` go with `github` or `gitlab`")
        if not self.url and self.ref != "HEAD":
            raise ValueError("`ref` goes with `url`; list that repository in an entry of its own")
        form = r"\w[\w.-]*" if self.github else r"\w[\w.-]*(/\w[\w.-]*)*"
        if not self.url and not re.fullmatch(form, self.group):
            raise ValueError(f"`{self.system}` takes a name such as acme, and no URL or repository")
        return self

    @property
    def system(self) -> str:
        return "github" if self.github else "gitlab"

    @property
    def group(self) -> str:
        return self.github or self.gitlab or ""

    @property
    def prefix(self) -> str:
        """For an entry with a `url`."""
        last = re.split(r"[/:]", (self.url or "").rstrip("/"))[-1]
        return self.name or last.removesuffix(".git")


class EstateSettings(Section):
    accounts: Many[AccountEntry] = ()
    """Accounts to cover, besides those that the workspaces use."""
    organization: Organization | None = None
    """Cover the active accounts of an AWS organisation."""
    regions: Many[Region] = ()
    """Regions to cover in those accounts, besides those that the workspaces use."""
    account_limits: AccountLimits = AccountLimits()
    """How hard trueup may press one account."""
    inventory: InventorySettings = InventorySettings()
    """What is listed to find unmanaged resources."""
    states: Many[str] = ()
    """States to scan without code: globs relative to this file, `s3://` or `hcp://` URLs."""
    cloudformation: CloudFormationSettings = CloudFormationSettings()
    """How stacks are checked."""
    pulumi: PulumiSettings = PulumiSettings()
    """How Pulumi stacks are checked."""
    attribution: AttributionSettings = AttributionSettings()
    """Who did it, and which identities are what."""
    accepted_gaps: Many[Text] = ()
    """What may stay unchecked without failing a scan, as a scan prints it. `*` is a wildcard."""
    config_rules: bool = True
    """Whether findings show the AWS Config rules that their resource fails."""
    repositories: Many[Repository] = ()
    """Git repositories to fetch and scan, one by one or as a whole organisation or group."""

    @property
    def named_places(self) -> tuple[str, ...]:
        """The regions and role ARNs that these settings name. They show the partitions in use."""
        ways = [way for way in (*self.accounts, self.organization) if way]
        roles = (way.role for way in ways if way.role and way.role.startswith("arn:"))
        return (*self.regions, *(region for way in ways for region in way.regions), *roles)

    @field_validator("accounts")
    @classmethod
    def _distinct_ids(cls, entries: tuple[AccountEntry, ...]) -> tuple[AccountEntry, ...]:
        ids = [entry.id for entry in entries if entry.id]
        if len(set(ids)) < len(ids):
            raise ValueError("an account is listed twice; keep one entry")
        return entries

    @field_validator("repositories")
    @classmethod
    def _distinct_names(cls, entries: tuple[Repository, ...]) -> tuple[Repository, ...]:
        prefixes = [entry.prefix for entry in entries if entry.url]
        if len(set(prefixes)) < len(prefixes) or set(prefixes) & {"", ".", ".."}:
            raise ValueError("give each repository a `name` of its own")
        return entries
